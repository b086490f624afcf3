"""A study in prospect: its claims and its assumptions, checked once and turned into its power."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from reject_geometry._common.checks import checked_confidence, fraction, number_between

from .._claims import CLAIMS
from .._claims._power import power_of
from .._claims._request import Claims, Request, budget_of_each, requested
from .._claims._threshold_claim import Goal, ThresholdClaim
from .._core import special
from .._core.budget import Budget
from .._core.labels import Label, listed
from .._core.search import first_true
from .._stats.power import MAX_ROWS, Power, certain, joint_power
from .fixed import FrozenCaps, check_frozen
from .stopping import stopping

MAX_PLANNED_CLASSES = 100
# In standard errors: from the truth to the cap in a usual plan, and the part of that distance
# which goes to choosing a threshold.
_USUAL_SQUARED_DISTANCE = 12
_PRICE_OF_CHOOSING = 0.5

Shares = float | Mapping[Label, float]


class Assumed(NamedTuple):
    """A part's share of the rows, and the threshold that is taken to exist for it."""

    share: float
    coverage: float
    error: float


@dataclass(frozen=True)
class Prospect:
    request: Request
    max_risk: float | None
    confidence: float
    target_power: float
    dropout: float
    focused: bool
    tied: bool
    assumed: Mapping[Label | None, Assumed]  # for each part that has a claim
    segments: tuple[Label, ...] = ()  # if there are any, they are the parts
    grouped: bool = False
    fixed: bool = False
    sequential: bool = False

    @cached_property
    def parts(self) -> dict[Label | None, Claims]:
        if self.segments:
            return dict.fromkeys(self.segments, self.request.parts[None])
        return self.request.parts

    @cached_property
    def _delta(self) -> float:
        """The level of the test that sets a part's power."""
        if self.fixed:
            return 1 - self.confidence
        claimed = [claims for claims in self.parts.values() if claims]
        whole = Budget(1 - self.confidence)
        if self.segments:
            budget = whole.among_independent([""] * len(claimed))[0]
        else:
            budget = next(iter(self.request.budgets(whole).values()))
        return budget_of_each(claimed[0], budget)[0].spend()

    def goal(
        self, part: Label | None, coverage: float, error: float
    ) -> tuple[ThresholdClaim, Goal]:
        """Of the part's claims, the first sets the power and the last the bound."""
        claims = self.parts[part]
        bound = self.max_risk or claims[-1].value
        goal = Goal(bound, coverage, error, self._delta, self.focused, self.tied)
        if self.fixed:
            return FrozenCaps(bound, max_reject=self.request.keywords.get("max_reject")), goal
        return claims[0], goal

    def goals(self) -> dict[Label | None, tuple[ThresholdClaim, Goal]]:
        return {part: self.goal(part, it.coverage, it.error) for part, it in self.assumed.items()}

    def power(self, *, exactly: bool = False) -> Power:
        if self.sequential:
            _, goal = self.goals()[None]
            return stopping(goal.bound, goal.error, goal.delta).power(goal.coverage)
        return self.power_for(self.goals(), exactly=exactly)

    def power_for(
        self, goals: Mapping[Label | None, tuple[ThresholdClaim, Goal]], exactly: bool
    ) -> Power:
        """The chance that these parts meet these goals, whatever the other parts do."""
        # A cost's exact power at every likely size of every segment would take minutes.
        exactly = exactly and not self.segments
        shared_power_of = cache(power_of)  # parts with the same goal are worked out once
        parts = [
            (self.assumed[part].share, shared_power_of(claim, replace(goal, exactly=exactly)))
            for part, (claim, goal) in goals.items()
        ]
        unclaimed = 1 - sum(share for share, _ in parts)
        return joint_power([*parts, (unclaimed, certain)] if unclaimed > 1e-12 else parts)

    def rough_size(self) -> float:
        """A normal approximation, only to start a search: each size tried far off costs time."""
        sizes = [rough_size(*it) / self.assumed[part].share for part, it in self.goals().items()]
        if len(sizes) == 1 or max(sizes) > MAX_ROWS:
            return max(sizes)
        # Many parts need more rows each, since they share δ and must all succeed.
        hurdle = _PRICE_OF_CHOOSING - special.ndtri(self._delta)

        def reaches(n: int) -> bool:
            distances = np.sqrt(_USUAL_SQUARED_DISTANCE * n / np.array(sizes))
            return bool(special.ndtr(distances - hurdle).prod() >= self.target_power)

        return first_true(reaches, 1)

    def assuming(
        self, coverage: Shares, expected_error: Shares, shares: Mapping[Label, float] | None
    ) -> "Prospect":
        """The ``shares`` are those of the segments, if there are any, or of the classes."""
        if not self.segments and self.request.is_by_class != (shares is not None):
            raise ValueError(
                "a max_error for each class and a predicted_share (or prevalence) go together, "
                f"got max_error={self.request.keywords.get('max_error')!r} and {shares!r}"
            )
        claimed = [part for part, claims in self.parts.items() if claims]
        coverages = self._by_part("coverage", coverage, claimed, _share)
        if self.focused and len(set(coverages.values())) > 1:
            raise ValueError(f"focused needs one coverage for all {self._kinds}, got {coverages!r}")
        errors = self._by_part("expected_error", expected_error, claimed, fraction)
        of_rows = {None: 1.0} if shares is None else self.checked_shares(shares)
        for part in claimed:
            _share(f"{'segment' if self.segments else 'predicted'}_share[{part!r}]", of_rows[part])
        assumed = {part: Assumed(of_rows[part], coverages[part], errors[part]) for part in claimed}
        return replace(self, assumed=assumed)

    @property
    def _kinds(self) -> str:
        return "segments" if self.segments else "classes"

    def checked_shares(self, shares: Mapping[Label, float]) -> dict[Label, float]:
        name = "segment_share" if self.segments else "predicted_share (or prevalence)"
        if not isinstance(shares, Mapping):
            raise ValueError(f"{name} must map each class to its share, got {shares!r}")
        checked = self._by_part(name, shares, list(self.parts), fraction)
        if not math.isclose(total := sum(checked.values()), 1, abs_tol=1e-6):
            raise ValueError(f"{name} must add up to 1, got {total:g}")
        return {label: share / total for label, share in checked.items()}

    def _by_part(
        self, name: str, values: Shares, needed: list[Label], check: Callable[[str, Any], float]
    ) -> dict[Label, float]:
        if not (isinstance(values, Mapping) and None not in self.parts):
            return dict.fromkeys(needed, check(name, values))
        if not set(needed) <= set(values) <= set(self.parts):
            raise ValueError(
                f"{name} must have a value for each of the {self._kinds} {listed(tuple(needed))}, "
                f"got values for {listed(tuple(values))}"
            )
        return {label: check(f"{name}[{label!r}]", values[label]) for label in needed}


def rough_size(claim: ThresholdClaim, goal: Goal) -> float:
    """A normal approximation, only to start a search or to compare thresholds."""
    gap = goal.bound - claim.best_bound(goal)
    if gap <= 0 or goal.coverage <= 0:
        return math.inf
    return _USUAL_SQUARED_DISTANCE * claim.variance(goal, gap) / gap**2


def checked_prospect(
    asked: Mapping[str, Any],
    *,
    confidence: float,
    power: float,
    max_risk: float | None = None,
    dropout: float = 0.0,
    focused: bool = False,
    tied: bool = False,
    segment_share: Mapping[Label, float] | None = None,
    grouped: bool = False,
    fixed: bool = False,
    sequential: bool = False,
) -> Prospect:
    """With no assumptions yet."""
    for name in asked:
        if asked[name] is not None and name in CLAIMS and CLAIMS[name].graded:
            raise ValueError(
                f"a plan for {name} depends on how the losses vary, so it needs a pilot: use "
                "plan_from_pilot with loss or costs"
            )
    check_aim(asked, max_risk, focused)
    request = requested(asked)
    n_claimed = sum(map(bool, request.parts.values()))
    if not 1 <= n_claimed <= MAX_PLANNED_CLASSES:
        raise ValueError(f"max_error must cap 1 to {MAX_PLANNED_CLASSES} classes, got {n_claimed}")
    segments = () if segment_share is None else checked_segments(segment_share, request)
    if fixed or sequential:
        check_frozen(request.keywords, focused=focused, tied=tied)
    is_plain = len(request.keywords) == 1 and not (segments or grouped or request.is_by_class)
    if sequential and not is_plain:
        raise ValueError(
            "sequential has a plan for one max_error alone, not with max_reject, caps by class, "
            "segments or grouped rows: plan those with fixed"
        )
    if max_risk is not None:
        max_risk = ThresholdClaim.checked("max_risk", max_risk)
        if max_risk >= (cost := request.keywords["reject_cost"]):
            raise ValueError(
                f"max_risk={max_risk} needs no study: rejecting every case costs {cost}"
            )
    return Prospect(
        request=request,
        max_risk=max_risk,
        confidence=checked_confidence(confidence),
        target_power=number_between("power", power, 0.5, 0.9999, ends=True),
        dropout=number_between("dropout", dropout, 0, 0.9, ends=True),
        focused=bool(focused),
        tied=bool(tied),
        assumed={},
        segments=segments,
        grouped=bool(grouped),
        fixed=bool(fixed or sequential),
        sequential=bool(sequential),
    )


def check_aim(asked: Mapping[str, Any], max_risk: float | None, focused: bool) -> None:
    given = [name for name, value in {**asked, "max_risk": max_risk}.items() if value is not None]
    pairs = ({"max_error", "max_reject"}, {"max_loss", "max_reject"}, {"reject_cost", "max_risk"})
    is_lone_cap = len(given) == 1 and given[0] not in ("max_reject", "reject_cost", "max_risk")
    if not (is_lone_cap or set(given) in pairs):
        raise ValueError(
            "give max_error, or max_reject with the max_error to prove beside it, or reject_cost "
            f"with the max_risk to prove; got {', '.join(given) or 'none of them'}"
        )
    if focused and given != ["max_error"]:
        raise ValueError(f"focused needs max_error alone, got {', '.join(given)}")


def checked_segments(shares: Mapping[Label, float], request: Request) -> tuple[Label, ...]:
    if not isinstance(shares, Mapping) or None in shares:
        raise ValueError(f"segment_share must map each segment to its share, got {shares!r}")
    if not 1 <= len(shares) <= MAX_PLANNED_CLASSES:
        raise ValueError(f"a plan takes 1 to {MAX_PLANNED_CLASSES} segments, got {len(shares)}")
    if request.is_by_class:
        raise ValueError("a cap for each class has no plan together with segments: give one cap")
    return tuple(shares)


def _share(name: str, value: Any) -> float:
    return number_between(name, value, 1e-6, 1, ends=True)
