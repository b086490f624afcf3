"""A study of a threshold whose rates are assumed, so that its power is a sum of binomial terms."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from ..._claims._power import power_of
from ..._claims._request import Claims, budget_of_each
from ..._claims._threshold_claim import Goal, ThresholdClaim
from ..._core import special
from ..._core.budget import Budget
from ..._core.labels import Label
from ..._core.search import first_true
from ..._stats.power import EVERY_SIZE_UP_TO, MAX_ROWS, Power, certain, joint_power
from ..design import Design
from ..protocol import share
from ..search import OutOfReach, confirmed, lasting
from ..study import Sizes
from .aim import Aim
from .classifier import ClassifierStudy
from .comparison import Comparison
from .fixed import FrozenCaps, check_frozen
from .stopping import Stopping, stopping

# In standard errors: from the truth to the cap in a usual plan, and the part of that distance
# which goes to choosing a threshold.
_USUAL_SQUARED_DISTANCE = 12
_PRICE_OF_CHOOSING = 0.5

Goals = Mapping[Label | None, tuple[ThresholdClaim, Goal]]


class Rates(NamedTuple):
    """Of the threshold that is taken to exist."""

    coverage: float
    error: float


@dataclass(frozen=True)
class AssumedRates:
    """A part is a segment, a predicted class, or None for all rows."""

    rates: Mapping[Label | None, Rates]  # of each part that has a claim
    shares: Mapping[Label | None, float]  # of the rows, in every part
    by_segment: bool
    tied: bool = False
    comparison: Comparison = field(default_factory=Comparison)

    def study(self, claims: Aim, design: Design) -> "ThresholdStudy":
        segments = tuple(self.shares) if self.by_segment else ()
        return ThresholdStudy(design, claims, segments, self)


@dataclass(frozen=True)
class ThresholdStudy(ClassifierStudy):
    assumed: AssumedRates

    def check(self) -> None:
        super().check()
        keywords = self.claims.request.keywords
        if self.design.fixed:
            check_frozen(keywords, focused=self.claims.focused, tied=self.assumed.tied)
        is_plain = len(keywords) == 1 and None in self.parts and not self.design.grouped
        if self.design.sequential and not is_plain:
            raise ValueError(
                "sequential has a plan for one max_error alone, not with max_reject, caps by "
                "class, segments or grouped rows: plan those with fixed"
            )

    @cached_property
    def parts(self) -> dict[Label | None, Claims]:
        parts = self.claims.request.parts
        return dict.fromkeys(self.segments, parts[None]) if self.segments else parts

    @property
    def _max_reject(self) -> float | None:
        return self.claims.request.keywords.get("max_reject")

    @cached_property
    def _delta(self) -> float:
        """The level of the test that sets a part's power."""
        if self.design.fixed:
            return 1 - self.design.confidence
        claimed = [claims for claims in self.parts.values() if claims]
        whole = Budget(1 - self.design.confidence)
        if self.segments:
            budget = whole.among_independent([""] * len(claimed))[0]
        else:
            budget = next(iter(self.claims.request.budgets(whole).values()))
        return budget_of_each(claimed[0], budget)[0].spend()

    def goal(self, part: Label | None, rates: Rates) -> tuple[ThresholdClaim, Goal]:
        """Of the part's claims, the first sets the power and the last the bound."""
        claims = self.parts[part]
        bound = self.claims.max_risk or claims[-1].value
        goal = Goal(bound, *rates, self._delta, self.claims.focused, self.assumed.tied)
        if self.design.fixed:
            return FrozenCaps(bound, max_reject=self._max_reject), goal
        return claims[0], goal

    @property
    def goals(self) -> Goals:
        return {part: self.goal(part, rates) for part, rates in self.assumed.rates.items()}

    @property
    def _stopping(self) -> Stopping:
        _, goal = self.goals[None]
        return stopping(goal.bound, goal.error, goal.delta)

    def curve(self, sizes: Sizes | None = None, *, exactly: bool) -> Power:
        if self.design.sequential:
            return self._stopping.power(self.assumed.rates[None].coverage)
        return self.power_for(self.goals, exactly=exactly)

    def power_for(self, goals: Goals, exactly: bool) -> Power:
        """The chance that these parts meet these goals, whatever the other parts do."""
        # A cost's exact power at every likely size of every segment would take minutes.
        exactly = exactly and not self.segments
        shared_power_of = cache(power_of)  # parts with the same goal are worked out once
        parts = [
            (self.assumed.shares[part], shared_power_of(claim, replace(goal, exactly=exactly)))
            for part, (claim, goal) in goals.items()
        ]
        unclaimed = 1 - sum(odds for odds, _ in parts)
        return joint_power([*parts, (unclaimed, certain)] if unclaimed > 1e-12 else parts)

    def needed(self, target: float) -> Sizes:
        self._refuse_the_impossible()
        power = self.curve(exactly=False)
        n = lasting(power, target, self._rough_size(target))
        n = confirmed(self.curve(exactly=True), target, n)
        enrolled = self.design.enrolled(n)
        if self.design.dropout:
            enrolled = max(enrolled, lasting(self.design.by_enrolled(power), target, enrolled))
        return Sizes(n, enrolled)

    def _rough_size(self, target: float) -> float:
        """A normal approximation, only to start a search: each size tried far off costs time."""
        sizes = [rough_size(*it) / self.assumed.shares[part] for part, it in self.goals.items()]
        if len(sizes) == 1 or max(sizes) > MAX_ROWS:
            return max(sizes)
        # Many parts need more rows each, since they share δ and must all succeed.
        hurdle = _PRICE_OF_CHOOSING - special.ndtri(self._delta)

        def reaches(n: int) -> bool:
            distances = np.sqrt(_USUAL_SQUARED_DISTANCE * n / np.array(sizes))
            return bool(special.ndtr(distances - hurdle).prod() >= target)

        return first_true(reaches, 1)

    def _refuse_the_impossible(self) -> None:
        keywords = self.claims.keywords
        *others, name = keywords
        beside = "".join(f" and {other}={keywords[other]}" for other in others)
        for part, (claim, goal) in self.goals.items():
            if (best := claim.best_bound(goal)) < goal.bound:
                continue
            kind = "segment" if self.segments else "class"
            of_part = "" if part is None else f" for {kind} {part!r}"
            if self.design.fixed and self._max_reject and goal.error < goal.bound:
                raise OutOfReach(
                    f"no number of rows can prove max_reject={self._max_reject:g}{of_part}: with "
                    f"coverage={goal.coverage:g} it must be above {1 - goal.coverage:.4g}"
                )
            raise OutOfReach(
                f"no number of rows can prove {name}={goal.bound:g}{of_part}: with "
                f"coverage={goal.coverage:g}, expected_error={goal.error:g}{beside} the true value "
                f"may be {best:.4g}, so {name} must be above that"
            )

    @property
    def settings(self) -> dict[str, Any]:
        least = min(rates.coverage for rates in self.assumed.rates.values())
        return {"planned_coverage": least} if self.claims.focused else {}

    def facts(self) -> dict[str, Any]:
        facts = super().facts() | {"expected": self._expected}
        if self.design.sequential:
            return facts | self._stopping.summary(self.assumed.rates[None].coverage)
        has_rival = list(self.claims.request.keywords) in (["max_error"], ["reject_cost"])
        if has_rival and None in self.parts and not (self.design.fixed or self.design.grouped):
            goal = self.goals[None]
            facts["published"] = self.assumed.comparison.rows(*goal, self.design.confidence)
        return facts

    @property
    def _expected(self) -> dict[str, Any]:
        rates = self.assumed.rates
        if None in rates:
            return rates[None]._asdict() | {"tied": self.assumed.tied}
        return {
            "coverage": {part: it.coverage for part, it in rates.items()},
            "error": {part: it.error for part, it in rates.items()},
            "segment_share" if self.segments else "predicted_share": dict(self.assumed.shares),
            "tied": self.assumed.tied,
        }

    def assumption(self) -> str:
        clauses = []
        rule = "the rule" if self.design.fixed else "some threshold"
        where = "in the segment" if self.segments else "predicted as"
        for part, rates in self.assumed.rates.items():
            clause = f"{rule} accepts {share(rates.coverage)} of cases"
            if part is not None:
                clause = (
                    f"{share(self.assumed.shares[part])} of cases are {where} {part!r} and {rule} "
                    f"accepts {share(rates.coverage)} of these"
                )
            clauses.append(f"{clause}, of which {share(rates.error)} are wrong")
        if self._max_reject is not None and not (self.assumed.tied or self.design.fixed):
            clauses.append("scores are not tied")
        return ", and that ".join(clauses)

    def provisos(self) -> list[str]:
        sentences = []
        if self.design.sequential:
            sentences.append(
                "The test stops sooner as a rule: after {expected_labels:,.0f} labels among "
                "{expected_rows:,.0f} rows on average, and in 90% of studies within "
                "{labels_90:,} labels and within {rows_90:,} rows.".format(**self.facts())
            )
        if self._max_reject is None:
            sentences.append("The coverage is assumed, and is not itself proved.")
        return sentences

    def method(self, sizes: Sizes, target: float | None) -> list[str]:
        is_rounded = None not in self.parts or self.design.sequential
        is_interpolated = self.segments and self.claims.max_risk
        is_exact = not (is_interpolated or (is_rounded and sizes.n > EVERY_SIZE_UP_TO))
        method = f"an {'exact' if is_exact else 'approximate'} sum of binomial probabilities"
        if not self.design.fixed:
            method += ", and counts only the samples in which the assumed threshold itself suffices"
        return [f"The power is {method}."]


def rough_size(claim: ThresholdClaim, goal: Goal) -> float:
    """A normal approximation, only to start a search or to compare thresholds."""
    gap = goal.bound - claim.best_bound(goal)
    if gap <= 0 or goal.coverage <= 0:
        return math.inf
    return _USUAL_SQUARED_DISTANCE * claim.variance(goal, gap) / gap**2
