"""`plan_from_pilot`: read a pilot as `certify` reads its rows, and size the study."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from reject_geometry._common.checks import checked_confidence, number_between, one_of
from reject_geometry._common.progress import progress

from .._certify.certify import _checked_family
from .._certify.selection import Settings
from .._claims._request import Request, requested
from .._claims._result import ClaimResult, clauses_of
from .._core.checks import Overrule, overruled, reviewing, stop
from .._core.columns import check_same_rows
from .._core.dealer import Lottery
from .._core.labels import Label
from .._core.outcomes import sample_of
from .._core.partition import Segments, group_codes
from .._core.sample import Sample
from .._rejectors.families import FAMILIES
from .comparison import Comparison
from .pilot import NEW_ROWS_WARNING, PilotPlan, from_counts
from .prospect import Shares, check_aim, checked_prospect, checked_segments
from .quantal import MOST_RESAMPLED
from .resampled_plan import ResampledPlan
from .resampling import Resampling


@progress("Planning")
def plan_from_pilot(
    y_true: ArrayLike | None = None,
    scores: ArrayLike | None = None,
    *,
    max_error: Shares | None = None,
    coverage: float | None = None,
    power: float = 0.9,
    confidence: float = 0.95,
    reject_cost: float | None = None,
    max_risk: float | None = None,
    max_reject: float | None = None,
    dropout: float = 0.0,
    focused: bool = False,
    d_p: int = 1,
    method: str = "vapnik",
    pilot_confidence: float = 0.8,
    y_pred: ArrayLike | None = None,
    classes: ArrayLike | None = None,
    correct: ArrayLike | None = None,
    loss: ArrayLike | None = None,
    loss_range: tuple[float, float] | None = None,
    max_loss: float | None = None,
    costs: ArrayLike | None = None,
    segments: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    family: str = "threshold",
    overrule: Overrule = (),
    **other_claims: float | None,
) -> PilotPlan:
    """Estimate the rows needed from a pilot's scores, allowing for its sampling error.

    For losses, costs and richer families the size is found by certifying resamples of the pilot,
    which takes a few seconds and is right to about a fifth.

    Parameters
    ----------
    y_true, scores, y_pred, classes : array-like
        The pilot's rows, as in `certify`.
    max_error, power, confidence, reject_cost, max_risk, max_reject, dropout, focused, d_p, method
        As in `plan_validation`.
    coverage : float, optional
        The coverage wanted; by default, whichever needs the fewest rows.
    pilot_confidence : float
        The pilot's coverage and error are replaced by their one-sided exact limits at this
        confidence.
    correct, loss, loss_range, max_loss, costs, family
        As in `certify`. With ``reject_cost``, ``max_risk`` is in the same units.
    segments : array-like, optional
        Each row's segment. The study is taken to have the pilot's mix, and must certify them all.
    groups : array-like, optional
        Each row's patient. One row of each is drawn, and the sizes count patients.
    overrule : str or sequence of str
        As in `certify`.
    **other_claims : float
        As in `plan_validation`.

    Returns
    -------
    PilotPlan
        An estimate, which allows for any ties among the pilot's scores.

    Raises
    ------
    ValueError
        For faulty rows, and for claims that have no plan together.

    Examples
    --------
    >>> import numpy as np
    >>> score = np.linspace(1, 0, 500)
    >>> wrong = (np.arange(500) % 100 == 50) | (score < 0.1)
    >>> pilot = plan_from_pilot(wrong, score, y_pred=[False] * 500, max_error=0.05, coverage=0.8)
    >>> pilot.optimistic_n < pilot.n
    True
    """
    asked = {"max_error": max_error, "max_reject": max_reject, "reject_cost": reject_cost}
    asked |= {"max_loss": max_loss} | other_claims
    check_aim(asked, max_risk, focused)
    one_of("family", family, [*FAMILIES, "auto"])
    if coverage is not None:
        coverage = number_between("coverage", coverage, 1e-6, 1, ends=True)
    check_same_rows(
        y_true=y_true, scores=scores, correct=correct, loss=loss, segments=segments, groups=groups
    )
    sample = sample_of(
        y_true,
        scores,
        y_pred=y_pred,
        classes=classes,
        correct=correct,
        loss=loss,
        loss_range=loss_range,
        costs=costs,
        expected=max_error if isinstance(max_error, Mapping) else (),
    )
    request = requested(asked, () if y_true is None else sample.rows.classes, sample.loss_range)
    family = _checked_family(family, request, sample)
    with reviewing(overrule):
        stop(sample.copies() if groups is None else None)
        findings = overruled()
    pilots = _parts(sample, request, segments, groups)
    n_pilot = sum(map(len, pilots.values()))
    shares = None if segments is None else {it: len(pilots[it]) / n_pilot for it in pilots}
    grouped = groups is not None

    if request.is_by_class or (sample.graded is None and family == "threshold"):
        if focused and None not in pilots:
            raise ValueError(
                "focused needs one coverage for all classes or segments, and a pilot gives none"
            )
        prospect = checked_prospect(
            asked,
            confidence=confidence,
            power=power,
            max_risk=max_risk,
            dropout=dropout,
            focused=focused,
            segment_share=shares,
            grouped=grouped,
        )
        comparison = Comparison.of(d_p, method)
        found = from_counts(prospect, pilots, coverage, pilot_confidence, comparison)
        return replace(found, overruled=findings)

    if focused:
        raise ValueError(f"focused has a plan only with family='threshold', got {family!r}")
    if shares is not None:
        checked_segments(shares, request)
    resampling = Resampling(
        request=request,
        settings=Settings(family, None, Lottery(0)),
        confidence=checked_confidence(confidence),
        power=number_between("power", power, 0.5, 0.95, ends=True),  # few trials tell no more
        max_risk=_checked_risk(max_risk, request),
        coverage=coverage,
    )
    dropout = number_between("dropout", dropout, 0, 0.9, ends=True)
    pilot_confidence = number_between("pilot_confidence", pilot_confidence, 0.5, 0.9999, ends=True)
    optimistic, n = resampling.sizes(pilots, pilot_confidence)
    plan = None
    if n is not None:
        plan = ResampledPlan(
            n=n,
            n_enrolled=math.ceil(n / (1 - dropout) - 1e-9),
            target_power=resampling.power,
            certify_arguments=_certify_arguments(resampling, sample, grouped),
            clauses=_clauses(resampling, list(pilots)),
            segment_share=shares,
            coverage=coverage,
            max_risk=resampling.max_risk,
            dropout=dropout,
            grouped=grouped,
        )
    found = PilotPlan(plan, optimistic, n_pilot, pilot_confidence, NEW_ROWS_WARNING, grouped)
    return replace(found, limit=MOST_RESAMPLED, overruled=findings)


def _parts(
    sample: Sample, request: Request, segments: ArrayLike | None, groups: ArrayLike | None
) -> dict[Label | None, Sample]:
    """The independent rows of each segment or capped class, or under None all of them."""
    of_segments = None if segments is None else Segments.of(segments, len(sample))
    if groups is not None:
        codes = group_codes(groups, len(sample))
        lottery = replace(sample, groups=codes).lottery(0)
        sample = replace(sample, drawn=lottery.one_of_each_group(codes))
    if of_segments is None:
        return {label: sample.independent().part(label) for label in request.parts}
    parts = {label: sample.take(rows).independent() for label, rows in of_segments.rows().items()}
    if empty := [label for label, part in parts.items() if not len(part)]:
        raise ValueError(
            f"no patient's drawn row is in the segment {empty[0]!r}: use a larger pilot"
        )
    return parts


def _checked_risk(max_risk: float | None, request: Request) -> float | None:
    if max_risk is None:
        return None
    (claim,) = request.parts[None]
    max_risk = number_between("max_risk", max_risk, claim.loss_range[0], math.inf, ends=False)
    if max_risk >= claim.value:
        raise ValueError(
            f"max_risk={max_risk} needs no study: rejecting every case costs {claim.value}"
        )
    return max_risk


def _certify_arguments(resampling: Resampling, sample: Sample, grouped: bool) -> dict[str, Any]:
    arguments = resampling.request.keywords | {"confidence": resampling.confidence}
    if sample.costs is not None:
        classes = sample.rows.classes
        rows = (dict(zip(classes, row, strict=True)) for row in sample.costs)
        arguments["costs"] = dict(zip(classes, rows, strict=True))
    elif sample.loss_range is not None:
        arguments["loss_range"] = sample.loss_range
    if resampling.settings.family != "threshold":
        arguments["family"] = resampling.settings.family
    if grouped:
        arguments["group_method"] = "one_row"
    return arguments


def _clauses(resampling: Resampling, segments: list[Label | None]) -> tuple[str, ...]:
    aims = []
    for claim in resampling.request.parts[None]:
        bound = claim.value if resampling.max_risk is None else resampling.max_risk
        aim = ClaimResult(claim.name, claim.value, True, bound, loss_range=claim.loss_range)
        aims += [replace(aim, segment=segment) for segment in segments]
    return tuple(clauses_of(aims))
