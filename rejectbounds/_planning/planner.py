"""From assumptions to a number of rows, and back."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from reject_geometry._common.checks import count
from reject_geometry._common.progress import progress

from .._claims._threshold_claim import MIN_CAP
from .._core.labels import Label
from .._core.search import first_true, three_digit_numbers
from .._stats.power import MAX_ROWS, Power, certain, joint_power, lasting_size
from .comparison import Comparison
from .plan import Plan, echoed_fields
from .prospect import Prospect, Shares, checked_prospect
from .stopping import stopping


class OutOfReach(ValueError):
    """No number of rows within the limit meets the aim."""


def plan_validation(
    *,
    max_error: Shares | None = None,
    coverage: Shares,
    expected_error: Shares,
    power: float = 0.9,
    confidence: float = 0.95,
    reject_cost: float | None = None,
    max_risk: float | None = None,
    max_reject: float | None = None,
    predicted_share: Mapping[Label, float] | None = None,
    prevalence: Mapping[Label, float] | None = None,
    dropout: float = 0.0,
    focused: bool = False,
    tied: bool = False,
    d_p: int = 1,
    method: str = "vapnik",
    segment_share: Mapping[Label, float] | None = None,
    grouped: bool = False,
    fixed: bool = False,
    sequential: bool = False,
    **other_claims: float | None,
) -> Plan:
    """The validation rows from which `certify`, or `validate`, succeeds with the given power.

    Parameters
    ----------
    max_error : float or mapping, optional
        The error rate among accepted rows to prove. A mapping gives each predicted class its own
        cap (1 for none) and needs ``predicted_share``.
    coverage, expected_error : float or mapping
        The assumption that some threshold accepts this share of the cases, with this error rate
        among them. The coverage is not itself proved, unless by ``max_reject``. A mapping gives
        each class or segment its own value.
    power : float
        The chance of success to reach.
    confidence : float
        That of the certificate.
    reject_cost, max_risk : float, optional
        Instead of ``max_error``, prove this mean cost at this reject cost.
    max_reject : float, optional
        Prove this cap on the reject rate beside ``max_error``.
    predicted_share, prevalence : mapping, optional
        Two names for the share of cases that are *predicted* as each class.
    dropout : float
        The share of enrolled cases that will be lost at random.
    focused : bool
        Plan for ``certify(planned_coverage=coverage)``, which needs fewer rows but cannot fall
        back on a much lower coverage.
    tied : bool
        With ``max_reject``, allow for scores that are tied, as rounded ones are.
    d_p, method
        As in `vapnik_bound`, used only for the published bound's requirement.
    segment_share : mapping, optional
        Each segment's share of the cases. Success is then that every segment is certified.
    grouped : bool
        Whether patients have several rows. The plan then counts patients, and its assumptions
        are about a random row of a random patient.
    fixed : bool
        Whether the rule is frozen beforehand and tested by `validate`. ``coverage`` and
        ``expected_error`` are then that rule's.
    sequential : bool
        Plan for ``validate(sequential=True)`` of a lone ``max_error``. It implies ``fixed``, and
        adds the labels and rows that the test is expected to take.
    **other_claims : float
        Instead of ``max_error``, any further claim by its name.

    Returns
    -------
    Plan
        Power is saw-toothed in n, so this has the size from which it stays above the target.

    Raises
    ------
    ValueError
        If no number of rows up to 2,000,000 can prove the claim.

    Examples
    --------
    >>> plan = plan_validation(max_error=0.05, coverage=0.6, expected_error=0.02)
    >>> plan.n, plan.power >= 0.9
    (863, True)
    """
    asked = {"max_error": max_error, "max_reject": max_reject, "reject_cost": reject_cost}
    prospect = checked_prospect(
        asked | other_claims,
        confidence=confidence,
        power=power,
        max_risk=max_risk,
        dropout=dropout,
        focused=focused,
        tied=tied,
        segment_share=segment_share,
        grouped=grouped,
        fixed=fixed,
        sequential=sequential,
    )
    shares = _one_of(predicted_share, prevalence, segment_share)
    prospect = prospect.assuming(coverage, expected_error, shares)
    checked = prospect.checked_shares(shares) if shares else None
    return planned(prospect, checked, Comparison.of(d_p, method))


@progress("Planning")
def planned(prospect: Prospect, shares: dict[Label, float] | None, comparison: Comparison) -> Plan:
    _refuse_the_impossible(prospect)
    power = prospect.power()
    exact = prospect.power(exactly=True)
    n = _size(power, prospect.target_power, prospect.rough_size())
    while _at(exact, n) < prospect.target_power:
        n += 1
    enrolled = n
    if prospect.dropout:
        usual = math.ceil(n / (1 - prospect.dropout) - 1e-9)
        with_dropout = joint_power([(1 - prospect.dropout, power), (prospect.dropout, certain)])
        enrolled = max(usual, _size(with_dropout, prospect.target_power, usual))
    fields = echoed_fields(prospect, shares)
    if prospect.sequential:
        _, goal = prospect.goals()[None]
        fields |= stopping(goal.bound, goal.error, goal.delta).summary(goal.coverage)
    published = comparison.rows(prospect)
    return Plan(n, _at(exact, n), enrolled, published=published, is_estimate=False, **fields)


@progress("Planning")
def plan_for_size(
    n: int,
    *,
    coverage: Shares,
    expected_error: Shares,
    power: float = 0.9,
    confidence: float = 0.95,
    reject_cost: float | None = None,
    max_reject: float | None = None,
    predicted_share: Mapping[Label, float] | None = None,
    prevalence: Mapping[Label, float] | None = None,
    focused: bool = False,
    tied: bool = False,
    d_p: int = 1,
    method: str = "vapnik",
    segment_share: Mapping[Label, float] | None = None,
    grouped: bool = False,
    fixed: bool = False,
) -> Plan:
    """What ``n`` rows can be expected to certify.

    Parameters
    ----------
    n : int
        The validation rows; the patients, if ``grouped``.
    coverage, expected_error, power, confidence, reject_cost, max_reject, predicted_share, \
prevalence, focused, tied, d_p, method, segment_share, grouped, fixed
        As in `plan_validation`.

    Returns
    -------
    Plan
        The answer, to three digits, is its ``max_error``, or with ``reject_cost`` its
        ``max_risk``. With ``predicted_share`` each class has its own cap, all about equally
        likely to be met. Segments share one cap.

    Raises
    ------
    ValueError
        If the rows can prove nothing.

    Examples
    --------
    >>> plan_for_size(1000, coverage=0.8, expected_error=0.01).max_error
    0.0278
    """
    n = count("n", n, high=MAX_ROWS)
    shares = _one_of(predicted_share, prevalence, segment_share)
    parts = list(shares) if isinstance(shares, Mapping) and segment_share is None else [None]

    def prospect_at(bounds: Mapping[Label | None, float]) -> Prospect:
        bound = bounds.get(None)
        asked = {"max_reject": max_reject, "reject_cost": reject_cost}
        prospect = checked_prospect(
            asked | {"max_error": (bound or bounds) if reject_cost is None else None},
            max_risk=None if reject_cost is None else bound,
            confidence=confidence,
            power=power,
            focused=focused,
            tied=tied,
            segment_share=segment_share,
            grouped=grouped,
            fixed=fixed,
        )
        return prospect.assuming(coverage, expected_error, shares)

    strictest = prospect_at(dict.fromkeys(parts, MIN_CAP))
    # The classes' sizes depend on each other, so their powers do not quite multiply.
    power_of_each = power ** (1 / len(parts))
    while True:
        prospect = prospect_at({p: _least_bound(strictest, p, n, power_of_each) for p in parts})
        if (reached := _at(prospect.power(exactly=True), n)) >= power:
            break
        power_of_each = 1 - 0.9 * (1 - power_of_each)
    fields = echoed_fields(prospect, prospect.checked_shares(shares) if shares else None)
    published = Comparison.of(d_p, method).rows(prospect)
    return Plan(n, reached, n, published=published, is_estimate=False, **fields)


def _least_bound(prospect: Prospect, part: Label | None, n: int, power: float) -> float:
    """What one class, or else all rows, can prove with this power, to three digits."""
    goals = {it: goal for it, goal in prospect.goals().items() if part in (it, None)}
    best = max(claim.best_bound(goal) for claim, goal in goals.values())
    bounds = three_digit_numbers(max(best, 0.1 / n, MIN_CAP))
    bounds = bounds[bounds < min(claim.trivial_bound for claim, _ in goals.values())]

    def reaches(exactly: bool) -> Callable[[int], bool]:
        def at(i: int) -> bool:
            aims = {
                it: (claim, replace(goal, bound=float(bounds[i])))
                for it, (claim, goal) in goals.items()
            }
            return _at(prospect.power_for(aims, exactly=exactly), n) >= power

        return at

    least = first_true(reaches(False), 0, len(bounds))
    for i in filter(reaches(True), range(least, len(bounds))):
        return float(bounds[i])
    trivial = "100% errors" if prospect.max_risk is None else "the cost of rejecting every case"
    raise ValueError(
        f"n={n:,} rows cannot prove anything below {trivial} with power={prospect.target_power}"
    )


def _one_of(
    predicted_share: Mapping[Label, float] | None,
    prevalence: Mapping[Label, float] | None,
    segment_share: Mapping[Label, float] | None,
) -> Mapping[Label, float] | None:
    if predicted_share is not None and prevalence is not None:
        raise ValueError("predicted_share and prevalence are two names for one thing: give one")
    of_classes = prevalence if predicted_share is None else predicted_share
    if of_classes is not None and segment_share is not None:
        raise ValueError("predicted_share (or prevalence) has no plan together with segment_share")
    return segment_share if of_classes is None else of_classes


def _refuse_the_impossible(prospect: Prospect) -> None:
    *others, name = prospect.request.keywords
    if prospect.max_risk is not None:
        others, name = [name], "max_risk"
    beside = "".join(f" and {other}={prospect.request.keywords[other]}" for other in others)
    for part, (claim, goal) in prospect.goals().items():
        if (best := claim.best_bound(goal)) >= goal.bound:
            kind = "segment" if prospect.segments else "class"
            of_class = "" if part is None else f" for {kind} {part!r}"
            rejected = prospect.request.keywords.get("max_reject")
            if prospect.fixed and rejected and goal.error < goal.bound:
                raise OutOfReach(
                    f"no number of rows can prove max_reject={rejected:g}{of_class}: with "
                    f"coverage={goal.coverage:g} it must be above {1 - goal.coverage:.4g}"
                )
            raise OutOfReach(
                f"no number of rows can prove {name}={goal.bound:g}{of_class}: with "
                f"coverage={goal.coverage:g}, expected_error={goal.error:g}{beside} the true value "
                f"may be {best:.4g}, so {name} must be above that"
            )


def _size(power: Power, target: float, guess: float) -> int:
    n = lasting_size(power, target, guess) if guess < 4 * MAX_ROWS else None
    if n is None:
        raise OutOfReach(
            f"this plan needs more than the limit of {MAX_ROWS:,} rows (roughly "
            f"{max(guess, MAX_ROWS):.0e}): what is to be proved is too near what is assumed, "
            "or too small"
        )
    return n


def _at(power: Power, n: int) -> float:
    return float(power(np.array([n]))[0])
