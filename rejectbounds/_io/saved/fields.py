"""The fields of a saved file. Their names are the format: files must open in every later release.

Version 2 added a certificate's score kind, claims, budget, hints, losses, groups and segments.
Version 3 added what the checks need, the findings that were overruled, and a fresh seed.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ..._certify.certificate import RIGHT_OR_WRONG, Certificate, DecisionTable
from ..._claims import CLAIMS
from ..._claims._result import ClaimResult
from ..._core.budget import Share
from ..._core.checks import Finding
from ..._core.kinds import KINDS, OneProbability, ScoreKind
from ..._core.labels import Label, as_classes
from ..._rejectors.rejector import Rejector
from ..._rejectors.segmented import SegmentedRejector
from .document import Content

_AS_THEY_ARE = (
    "certified",
    "bound",
    "problem",
    "reject_cost",
    "max_reject",
    "planned_coverage",
    "confidence",
    "n_certifying",
    "method",
)
_MAYBE_BY_CLASS = ("max_error", "lowest_cap")
_OF_KIND = ("name", "columns", "scale", "predictions", "half_precision", "measure", "owners")
_OF_KIND_IF_SAVED = ("lower_is_surer", "given_order", "looks_seen")
_OF_CLAIM = (
    "name",
    "value",
    "certified",
    "bound",
    "predicted",
    "lowest_cap",
    "segment",
    "estimate",
)
_OF_FINDING = ("check", "cause", "remedy", "facts")
OF_SHARE = ("purpose", "level", "share")


def of_certificate(certificate: Certificate) -> Content:
    rejector = certificate.rejector
    return {
        "statement": certificate.statement,  # for people, like the rule; neither is read back
        "rule": rejector.rule,
        **picked(certificate, _AS_THEY_ARE),
        **{name: _as_pairs(getattr(certificate, name)) for name in _MAYBE_BY_CLASS},
        "assumptions": certificate.assumptions,
        "family": rejector.family,
        "classes": [as_label(label) for label in rejector.classes],
        "thresholds": as_numbers(rejector.thresholds),
        "score_kind": picked(rejector.score_kind, _OF_KIND + _OF_KIND_IF_SAVED),
        "claims": [picked(result, (*_OF_CLAIM, "loss_range")) for result in certificate.claims],
        "budget": [picked(share, OF_SHARE) for share in certificate.budget],
        "hints": certificate.hints,
        "counts": certificate.table.counts.tolist(),
        "frontiers": certificate._frontiers,
        "fingerprints": certificate._fingerprints,
        **picked(certificate, ("judged_by", "loss_range", "costs", "n_groups", "scores_compared")),
        **picked(certificate, ("rejects_novel", "fresh_seed", "group_coverage", "group_loss")),
        "overruled": of_findings(certificate.overruled),
        "segments": of_segments(certificate.segments, of_certificate),
    }


def to_certificate(content: Content) -> Certificate:
    judged_by = content.get("judged_by", "labels")
    classes = as_classes(content["classes"]) if content["classes"] else ()
    truths = classes if judged_by == "labels" else RIGHT_OR_WRONG
    counts = np.array(content["counts"], np.intp).reshape(len(truths), len(truths) + 1)
    thresholds = tuple(map(float, content["thresholds"]))
    rejector = Rejector(content["family"], thresholds, classes, _score_kind(content))
    if segments := to_segments(content.get("segments"), to_certificate):
        rejector = SegmentedRejector.of({label: it.rejector for label, it in segments.items()})
    loss_range = content.get("loss_range")
    costs = content.get("costs")
    return Certificate(
        **{name: content[name] for name in _AS_THEY_ARE},
        **{name: _from_pairs(content[name]) for name in _MAYBE_BY_CLASS},
        assumptions=tuple(content["assumptions"]),
        rejector=rejector,
        table=DecisionTable(truths, counts),
        _frontiers=tuple(tuple(map(tuple, corners)) for corners in content["frontiers"]),
        _fingerprints=tuple(map(int, content.get("fingerprints", ()))),
        claims=tuple(map(_claim, content.get("claims", ()))),
        budget=tuple(Share(*map(it.__getitem__, OF_SHARE)) for it in content.get("budget", ())),
        hints=tuple(content.get("hints", ())),
        judged_by=judged_by,
        loss_range=loss_range and tuple(loss_range),
        costs=costs and tuple(map(tuple, costs)),
        n_groups=content.get("n_groups"),
        segments=segments,
        scores_compared=tuple(content.get("scores_compared", ())),
        rejects_novel=_rejects_novel(content),
        **{name: content.get(name) for name in ("fresh_seed", "group_coverage", "group_loss")},
        overruled=to_findings(content),
    )


def _rejects_novel(content: Content) -> bool:
    in_version_2 = "Every row that the model flags as novel is rejected too."
    was_marked = content["certified"] and in_version_2 in content["assumptions"]
    return content.get("rejects_novel", was_marked)


def of_findings(findings: Iterable[Finding]) -> list[Content]:
    return [picked(finding, _OF_FINDING) for finding in findings]


def to_findings(content: Content) -> tuple[Finding, ...]:
    return tuple(Finding(*map(it.__getitem__, _OF_FINDING)) for it in content.get("overruled", ()))


def of_segments(segments: dict[Label, Any] | None, encode: Callable[[Any], Content]) -> Any:
    return segments and [[as_label(label), encode(part)] for label, part in segments.items()]


def to_segments(pairs: Any, decode: Callable[[Content], Any]) -> dict[Label, Any] | None:
    return pairs and {label: decode(part) for label, part in pairs}


def _claim(saved: Content) -> ClaimResult:
    if saved["name"] not in CLAIMS:
        raise ValueError(f"this release does not know the claim {saved['name']!r}")
    return ClaimResult(
        **{name: saved[name] for name in _OF_CLAIM}, loss_range=tuple(saved["loss_range"])
    )


def _score_kind(content: Content) -> ScoreKind:
    if "score_kind" in content:
        saved = content["score_kind"]
        names = (*_OF_KIND, *saved.keys() & _OF_KIND_IF_SAVED)
        return KINDS[saved["name"]](**{name: _frozen(saved[name]) for name in names})
    # Version 1 knows at most the columns that the command read.
    probabilities = tuple((content.get("columns") or {}).get("probabilities") or ())
    kind = OneProbability if len(probabilities) == 1 else ScoreKind
    return kind(columns=probabilities or None)


def picked(result: Any, names: tuple[str, ...]) -> Content:
    return {name: _plain(getattr(result, name)) for name in names}


def as_numbers(values: Iterable[float]) -> list[float | str]:
    """JSON has no infinities, and `float` reads their names back."""
    return [value if math.isfinite(value) else str(value) for value in map(float, values)]


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def as_label(label: Label) -> Label:
    if not isinstance(value := _plain(label), str | int | float):
        raise ValueError(
            f"labels must be text, ints, floats or booleans to be saved, got {label!r}"
        )
    return value


def _as_pairs(value: Any) -> Any:
    """The keys of a JSON object would turn every label into text."""
    return [[as_label(c), cap] for c, cap in value.items()] if isinstance(value, dict) else value


def _from_pairs(value: Any) -> Any:
    return dict(value) if isinstance(value, list) else value
