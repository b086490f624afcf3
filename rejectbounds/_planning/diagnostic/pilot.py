"""`diagnostic.plan_from_pilot`: a plan whose assumptions are estimated from earlier patients."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from reject_geometry._common.arrays import Floats, Ints, Mask
from reject_geometry._common.checks import one_of, open_fraction
from reject_geometry._common.progress import progress

from ..._claims._cutoff_claim import CutoffClaim
from ..._claims._cutoff_request import Claims, as_learned, ends_pushed, requested
from ..._core.checks import Overrule, overruled, reviewing
from ..._core.columns import check_same_rows
from ..._core.dealer import SplitSeed
from ..._core.labels import Label
from ..._core.wording import percent
from ..._diagnostic.certify import _checked_cutoffs, diagnoses, independent_rows
from ..._rejectors.cohort import Cohort
from ..._rejectors.cutoffs import (
    DIRECTIONS,
    INDETERMINATE,
    NEGATIVE,
    POSITIVE,
    Cutoffs,
    as_marker,
    table_of,
)
from ..._stats import binomial
from .assumed import CASES, CONTROLS, Assumed
from .plan import DiagnosticPlan
from .planner import POWER, plan

ROOM = 0.5  # a rule is sought that uses this much of what each claim allows
_CUTS_OF_EACH_CLASS = 40


@progress("Planning")
def plan_from_pilot(
    y_true: ArrayLike,
    marker: ArrayLike,
    *,
    positive: Label | None = None,
    min_sensitivity: float | None = None,
    min_specificity: float | None = None,
    min_npv: float | None = None,
    min_ppv: float | None = None,
    max_reject: float | None = None,
    prevalence: float | None = None,
    case_control: bool = False,
    controls_per_case: float | None = None,
    cutoffs: tuple[float, float] | None = None,
    indeterminate: str = "included",
    direction: str | None = None,
    dropout: float = 0.0,
    power: float = POWER,
    confidence: float = 0.95,
    pilot_confidence: float = 0.8,
    groups: ArrayLike | None = None,
    rng: SplitSeed = "auto",
    overrule: Overrule = (),
) -> DiagnosticPlan:
    """Plan a study from a pilot's patients. Its power is an estimate, and no guarantee.

    Without ``cutoffs``, the assumed rule is the pilot's narrowest that uses at most half of what
    each claim allows, or else the one that comes closest. The study must use new patients.

    Parameters
    ----------
    y_true, marker, positive
        The pilot, as in `diagnostic.certify`.
    min_sensitivity, min_specificity, min_npv, min_ppv, max_reject : float, optional
        The claims of the study.
    prevalence : float, optional
        As in `diagnostic.plan`. A cohort whose claims need one takes the pilot's by default.
    case_control, controls_per_case, indeterminate, dropout, power, confidence
        As in `diagnostic.plan`.
    cutoffs : (low, high), optional
        The rule that the study will fix in advance.
    direction : {"rising", "falling"}, optional
        By default as in the pilot.
    pilot_confidence : float
        Each class's shares of wrong and of indeterminate results are taken at their one-sided
        upper limits with this confidence.
    groups : array-like, optional
        Each row's patient. One row of each is drawn, here and in the study.
    rng, overrule
        As in `diagnostic.certify`.

    Returns
    -------
    DiagnosticPlan
        With ``is_estimate`` true.

    Raises
    ------
    ValueError
        For faulty rows, and if no rule beats the claims at the pilot's limits.
    FindingError
        As in `diagnostic.certify`.
    """
    asked = {
        "min_sensitivity": min_sensitivity,
        "min_specificity": min_specificity,
        "min_npv": min_npv,
        "min_ppv": min_ppv,
        "max_reject": max_reject,
    }
    level = 1 - open_fraction("pilot_confidence", pilot_confidence)
    check_same_rows(y_true=y_true, marker=marker, groups=groups)
    values = as_marker(marker)
    is_case, positive, _ = diagnoses(y_true, positive, len(values))
    with reviewing(overrule):
        drawn, lottery = independent_rows(values, is_case, groups, rng)
        findings = overruled()
    values, is_case = values[drawn], is_case[drawn]
    if is_case.all() or not is_case.any():
        raise ValueError("a pilot needs patients with the disease and patients without it")
    cohort = Cohort(np.sort(values[is_case]), np.sort(values[~is_case]))
    if direction is None:
        direction = "rising" if cohort.area_under_curve() >= 0.5 else "falling"
    sign = DIRECTIONS[one_of("direction", direction, DIRECTIONS)]
    claims = requested(asked, indeterminate, prevalence, fixed=cutoffs is not None)
    if prevalence is None and not all(claim.one_class for claim in claims):
        if case_control:
            raise ValueError("these claims need the prevalence of the disease")
        prevalence = float(is_case.mean())
        claims = tuple(replace(claim, prevalence=prevalence) for claim in claims)

    if cutoffs is None:
        claims = as_learned(claims)
        pairs, counts = _candidates(cohort if sign > 0 else cohort.mirrored, claims)
        pairs = np.sort(sign * pairs)
    else:
        cutoffs = _checked_cutoffs(cutoffs)
        pairs = np.array([cutoffs])
        counts = table_of(is_case, Cutoffs(*cutoffs, direction, fixed=True).results(values))[None]
    has_zone = (pairs[:, 0] < pairs[:, 1]) | counts[:, INDETERMINATE].any(axis=1)
    rules = _at_limits(counts, has_zone, level)
    best = _best(claims, rules, counts, pilot_confidence)
    rule = rules[best]
    answered = 1 - np.array(rule.inside) if indeterminate == "excluded" else 1
    specificity, sensitivity = (1 - np.array(rule.wrong) / answered).clip(0, 1).tolist()
    result = plan(
        **asked,  # type: ignore[arg-type]
        expected_sensitivity=sensitivity,
        expected_specificity=specificity,
        expected_indeterminate=(rule.inside[CASES], rule.inside[CONTROLS]),
        prevalence=prevalence,
        case_control=case_control,
        controls_per_case=controls_per_case,
        cutoffs=cutoffs,
        indeterminate=indeterminate,
        direction=direction,
        dropout=dropout,
        power=power,
        confidence=confidence,
        grouped=groups is not None,
    )
    low, high = pairs[best].tolist()
    return replace(
        result,
        is_estimate=True,
        pilot_cutoffs=(low, high) if cutoffs is None else None,
        positive=positive,
        fresh_seed=lottery.fresh_seed,
        overruled=findings,
    )


def _candidates(rising: Cohort, claims: Claims) -> tuple[Floats, Ints]:
    """Pairs of cut-offs between the pilot's values, and the 3×2 table of each."""
    distinct = np.unique(rising.everyone)
    if len(distinct) < 2:
        raise ValueError("the pilot's marker has one value only, so no cut-off divides it")
    # The arcsine puts most of them in the tails, where the claims are decided.
    shares = np.sin(np.linspace(0, np.pi / 2, _CUTS_OF_EACH_CLASS)) ** 2
    classes = [rising.controls, rising.cases]
    places = distinct.searchsorted([np.quantile(it, shares, method="nearest") for it in classes])
    gaps = np.unique(np.append(places - 1, places).clip(0, len(distinct) - 2))
    cuts = distinct[gaps] / 2 + distinct[gaps + 1] / 2
    if len(ends_pushed(claims)) == 2:
        lows, highs = np.triu_indices(len(cuts))
    else:
        lows = highs = np.arange(len(cuts))
    below = np.column_stack([it.searchsorted(cuts) for it in classes])
    above = [len(it) for it in classes] - below[highs]
    counts = np.stack([below[lows], below[highs] - below[lows], above], axis=1)
    return np.column_stack([cuts[lows], cuts[highs]]), counts


def _at_limits(counts: Ints, has_zone: Mask, level: float) -> list[Assumed]:
    sizes = counts[0].sum(axis=0)
    errors = np.column_stack([counts[:, POSITIVE, CONTROLS], counts[:, NEGATIVE, CASES]])
    wrong = binomial.upper_limit(errors, sizes, level)
    inside = binomial.upper_limit(counts[:, INDETERMINATE], sizes, level) * has_zone[:, None]
    inside = np.minimum(inside, 1 - wrong)
    return [
        Assumed(tuple(errs), tuple(waits), None)
        for errs, waits in zip(wrong.tolist(), inside.tolist(), strict=True)
    ]


def _best(claims: Claims, rules: list[Assumed], counts: Ints, pilot_confidence: float) -> int:
    def used(claim: CutoffClaim, table: Floats) -> float:
        rate = claim.rate(table)
        return np.inf if rate is None else rate / claim.cap

    tables = (rule.by_class for rule in rules)
    usage = np.array([[used(claim, table) for claim in claims] for table in tables])
    worst = usage.max(axis=1)
    if worst.min() >= 1:
        claim = claims[usage[worst.argmin()].argmax()]
        raise ValueError(
            f"at its {percent(pilot_confidence)} limits the pilot shows no rule that beats every "
            f"claim, and falls furthest short of {claim.name}={claim.value:g}: ask for less, or "
            "use a larger pilot"
        )
    ends = ends_pushed(claims)
    useful = [NEGATIVE if rules_out else POSITIVE for rules_out in ends]
    decided = counts[:, useful].sum(axis=(1, 2))
    return int(np.lexsort([worst, -decided, np.maximum(worst, ROOM)])[0])
