"""From a chosen rule to its certificate."""

from dataclasses import replace
from typing import Any

import numpy as np

from reject_geometry._common.arrays import Floats, Ints, Mask

from .._claims._request import Request
from .._claims._result import ClaimResult
from .._core.labels import Label
from .._core.sample import Sample
from .._rejectors.evidence import OneThreshold
from .._rejectors.rejector import Rejector
from .._rejectors.segmented import SegmentedRejector
from .certificate import Certificate, DecisionTable, summary_fields
from .hints import hints
from .selection import Choice, Settings

BY_MEANS = "tests of the groups' mean losses, at thresholds fixed on other groups"


def certificate_of(
    request: Request,
    choice: Choice,
    sample: Sample,
    *,
    settings: Settings,
    confidence: float,
    by_means: bool = False,
) -> Certificate:
    rejector = Rejector(choice.family, choice.thresholds, sample.rows.classes, sample.kind)
    accepted = rejector._accepts(sample.rows)
    failed = [result.name for result in choice.results if not result.certified]
    found_no_threshold = accepted.all() or not accepted.any()
    can_be_pilot = "max_error" in failed and sample.groups is None
    return Certificate(
        **summary_fields(request, choice.results),
        planned_coverage=settings.planned_coverage,
        confidence=confidence,
        rejector=rejector,
        n_certifying=choice.n_certifying,
        table=DecisionTable._of(sample, accepted),
        method=BY_MEANS if by_means else _method(request, choice, sample),
        assumptions=sample.assumptions,
        _frontiers=_frontiers(request, sample) if can_be_pilot else (),
        claims=tuple(_with_estimate(result, sample, accepted) for result in choice.results),
        hints=hints(sample) if failed or found_no_threshold else (),
        judged_by=_judged_by(sample),
        loss_range=sample.loss_range,
        costs=sample.costs,
        n_groups=None if sample.groups is None else sample.n_groups,
        **_group_means(sample, accepted),
    )


def by_segment(
    segments: dict[Label, Certificate], sample: Sample, rows_of: dict[Label, Ints]
) -> Certificate:
    """The segments' certificates as one."""
    of_groups = {}
    if sample.groups is not None:
        accepted = np.zeros(len(sample), bool)
        for label, rows in rows_of.items():
            accepted[rows] = segments[label].rejector._accepts(sample.rows.take(rows))
        of_groups = _group_means(sample, accepted)
    parts = list(segments.values())
    claims = [replace(it, segment=label) for label, part in segments.items() for it in part.claims]
    hints_by_segment = [
        f"In {label!r}: {hint}" for label, part in segments.items() for hint in part.hints
    ]
    return replace(
        parts[0],
        certified=any(part.certified for part in parts),
        bound=max([part.bound for part in parts if part.certified] or [parts[0].bound]),
        rejector=SegmentedRejector.of({label: part.rejector for label, part in segments.items()}),
        lowest_cap=None,
        n_certifying=sum(part.n_certifying for part in parts),
        table=replace(parts[0].table, counts=sum(part.table.counts for part in parts)),  # type: ignore[arg-type]
        method=f"{parts[0].method}; the segments hold jointly, by Šidák's correction",
        _frontiers=(),
        claims=tuple(claims),
        hints=tuple(hints_by_segment),
        n_groups=None if sample.groups is None else sample.n_groups,
        segments={label: replace(part, _frontiers=()) for label, part in segments.items()},
        **of_groups,
    )


def _with_estimate(result: ClaimResult, sample: Sample, accepted: Mask) -> ClaimResult:
    losses = sample.wrong if sample.graded is None else sample.graded
    weights = _weights(sample)
    if result.predicted is not None:
        is_of_class = sample.rows.predicted == sample.rows.classes.index(result.predicted)
        losses, accepted = losses.compress(is_of_class), accepted.compress(is_of_class)
        weights = None if weights is None else weights.compress(is_of_class)
    values = result._claim.losses(losses, accepted)  # type: ignore[arg-type]
    if weights is not None:
        weights = weights.compress(result._claim.counted(accepted))
    if not len(values) or (weights is not None and not weights.any()):
        return result
    return replace(result, estimate=float(np.average(values, weights=weights)))


def _group_means(sample: Sample, accepted: Mask) -> dict[str, Any]:
    weights = _weights(sample)
    if weights is None or not weights.any():
        return {}
    of_accepted = weights * accepted
    loss = float(np.average(sample.loss, weights=of_accepted)) if of_accepted.any() else None
    return {"group_coverage": float(np.average(accepted, weights=weights)), "group_loss": loss}


def _weights(sample: Sample) -> Floats | None:
    """What makes each group count alike, as it does in the promise."""
    if sample.groups is None:
        return None
    if sample.drawn is not None:  # a segment may hold only some of a group's rows
        return sample.drawn.astype(float)
    return 1 / np.bincount(sample.groups)[sample.groups]


def _judged_by(sample: Sample) -> str:
    if sample.truth is not None:
        return "labels"
    return "correct" if sample.graded is None else "loss"


def _method(request: Request, choice: Choice, sample: Sample) -> str:
    methods = dict.fromkeys(claim.method for claims in request.parts.values() for claim in claims)
    drawn = "" if sample.groups is None else ", on one row drawn from each group"
    return ", and ".join(methods) + drawn + choice.route


def _frontiers(request: Request, sample: Sample) -> tuple[tuple[tuple[int, int], ...], ...]:
    frontiers = []
    for part in map(sample.part, request.parts):
        accepted, errors = OneThreshold(part).ties_kept.frontier()
        frontiers.append(tuple(zip(accepted.tolist(), errors.tolist(), strict=True)))
    return tuple(frontiers)
