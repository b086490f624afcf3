"""Rejectors, and what rows show of them."""

import numpy as np

from reject_geometry._common.facts import counted, facts

from .._core.wording import percent
from .._rejectors.curves import ErrorRejectCurve, RiskCoverageCurve
from .._rejectors.cutoffs import Cutoffs
from .._rejectors.rejector import Rejector
from .._rejectors.risk import Losses, Risks
from .._rejectors.segmented import BySegment
from .blocks import OBSERVED, Document, Grid, interval, share, shows

_NO_PROMISE = "which promises nothing without a certificate"
_SHARES = (0.1, 0.25, 0.5, 0.75, 0.9, 1)  # of the rows, at which a curve is listed


@shows
def of_rejector(rejector: Rejector) -> Document:
    return Document(f"A rule, {_NO_PROMISE}", f"Family {rejector.family!r}: {rejector.rule}")


@shows
def of_cutoffs(cutoffs: Cutoffs) -> Document:
    return Document(f"Two cut-offs, {_NO_PROMISE}", cutoffs.rule)


@shows
def of_by_segment(rejector: BySegment) -> Document:
    rows = [(str(label), part.rule) for label, part in rejector.segments.items()]
    return Document(
        f"A rule for each of {counted(len(rows), 'segment')}, {_NO_PROMISE}",
        "In any other segment, every row is rejected.",
        [Grid(("Segment", "Rule"), rows, text_columns=2)],
    )


@shows
def of_risks(risks: Risks) -> Document:
    meanings = {
        "coverage": "the share of rows that get an answer",
        "classifier_risk": "the error rate if no row is rejected",
        "risk": "the mean cost with rejects",
        "reject_risk": "the difference, negative where rejecting pays",
        "local_risk": "the share of rows that are wrong and rejected",
    }
    lead = (
        f"The mean cost is {risks.risk:.4g} with {share(risks.coverage)} of the rows accepted, "
        f"and {risks.classifier_risk:.4g} with all."
    )
    return Document(OBSERVED, lead, [facts(risks, meanings)])


@shows
def of_losses(losses: Losses) -> Document:
    meanings = {
        "classifier": "the loss if no row is rejected",
        "total": "the loss with rejects",
        "reject": "the difference",
    }
    return Document(
        f"The losses of {counted(len(losses.total), 'row')}", "", [facts(losses, meanings)]
    )


@shows
def of_risk_coverage_curve(curve: RiskCoverageCurve) -> Document:
    rows = [
        (
            repr(float(curve.thresholds[i])),
            share(curve.coverage[i]),
            share(curve.risk[i]),
            interval(curve.lower[i], curve.upper[i]),
        )
        for i in _first_reaching(curve.coverage)
    ]
    band = f"{percent(curve.confidence)} band"
    lead = (
        f"The {band} holds the true error rate at all thresholds at once. The area under the "
        f"observed curve (AURC) is {curve.aurc:.3g}, an estimate."
    )
    assumption = "The rows are independent, and the classifier and its scores never saw them."
    return Document(
        f"Errors among accepted rows, on {counted(curve.n, 'row')}",
        lead,
        [Grid(("Threshold", "Accepted, observed", "Wrong, observed", band), rows)],
        [assumption],
        proviso=assumption,
    )


@shows
def of_error_reject_curve(curve: ErrorRejectCurve) -> Document:
    order = np.argsort(-curve.reject_rate, kind="stable")
    rows = [
        (repr(float(curve.thresholds[i])), share(curve.reject_rate[i]), share(curve.error_rate[i]))
        for i in order[_first_reaching(1 - curve.reject_rate[order])]
    ]
    return Document(
        f"Errors against rejects, on {counted(curve.n, 'row')}",
        "Both are shares of all rows. They are observed, not promised.",
        [Grid(("Threshold", "Rejected", "Accepted and wrong"), rows)],
    )


def _first_reaching(coverage: np.ndarray) -> list[int]:
    """A few positions along a rising coverage."""
    return np.unique(np.searchsorted(coverage, _SHARES).clip(max=len(coverage) - 1)).tolist()
