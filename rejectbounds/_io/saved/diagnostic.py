"""The fields of a saved diagnostic test. Their names are the format, as in `fields`."""

import numpy as np

from reject_geometry._common.checks import one_of

from ..._claims import CUTOFF_CLAIMS as CLAIMS
from ..._core.budget import Share
from ..._core.checks.units import Spread
from ..._diagnostic.certificate import DiagnosticCertificate, DiagnosticResult
from ..._rejectors.cutoffs import DIRECTIONS, Marker
from .document import Content
from .fields import (
    OF_SHARE,
    as_label,
    as_numbers,
    of_findings,
    of_segments,
    picked,
    to_findings,
    to_segments,
)

_AS_THEY_ARE = (
    "certified",
    "direction",
    "fixed",
    "prevalence",
    "indeterminate",
    "confidence",
    "data_hash",
    "grouped",
)
_OF_CLAIM = ("name", "value", "certified", "clause", "estimate", "limit", "method", "segment")


def of_test(test: DiagnosticCertificate) -> Content:
    return {
        "statement": test.statement,  # for people, like the rule; neither is read back
        "rule": test.rule,
        **picked(test, _AS_THEY_ARE),
        "cutoffs": as_numbers(test.cutoffs),
        "positive": as_label(test.positive),
        "negative": None if test.negative is None else as_label(test.negative),
        "marker": {
            "column": test.marker.column,
            "usual_range": as_numbers(test.marker.usual_range),
            "spreads": [picked(it, ("n", "quantiles")) for it in test.marker.spreads],
        },
        "claims": [picked(result, _OF_CLAIM) for result in test.claims],
        "budget": [picked(share, OF_SHARE) for share in test.budget],
        "hints": test.hints,
        "assumptions": test.assumptions,
        "counts": test.counts.tolist(),
        "segments": of_segments(test.segments, of_test),
        "fresh_seed": test.fresh_seed,
        "overruled": of_findings(test.overruled),
        "fingerprints": test._fingerprints,
    }


def to_test(content: Content) -> DiagnosticCertificate:
    one_of("direction", content["direction"], DIRECTIONS)
    low, high = map(float, content["cutoffs"])
    counts = np.array(content["counts"], np.intp).reshape(3, 2)
    return DiagnosticCertificate(
        **{name: content[name] for name in _AS_THEY_ARE},
        cutoffs=(low, high),
        positive=content["positive"],
        negative=content["negative"],
        marker=_marker(content["marker"], int(counts.sum())),
        claims=tuple(map(_claim, content["claims"])),
        budget=tuple(Share(**{name: it[name] for name in OF_SHARE}) for it in content["budget"]),
        hints=tuple(content["hints"]),
        assumptions=tuple(content["assumptions"]),
        counts=counts,
        segments=to_segments(content["segments"], to_test),
        fresh_seed=content.get("fresh_seed"),
        overruled=to_findings(content),
        _fingerprints=tuple(map(int, content.get("fingerprints", ()))),
    )


def _marker(saved: Content, n: int) -> Marker:
    least, greatest = map(float, saved["usual_range"])
    # Older files hold only the range of both classes together.
    spreads = saved.get("spreads", [{"n": n, "quantiles": (least, greatest)}] * 2)
    return Marker(
        saved["column"],
        (least, greatest),
        tuple(Spread(int(it["n"]), tuple(map(float, it["quantiles"]))) for it in spreads),
    )


def _claim(saved: Content) -> DiagnosticResult:
    if saved["name"] not in CLAIMS:
        raise ValueError(f"this release does not know the claim {saved['name']!r}")
    return DiagnosticResult(**{name: saved[name] for name in _OF_CLAIM})
