"""The power of a diagnostic study with any numbers of patients."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reject_geometry._common.arrays import Floats, Ints

from ..._claims._cutoff_claim import CutoffClaim
from ..._stats.power import Power, certain, joint_power, thinned
from ..design import Design
from .goals import Goal, column_of, table_for
from .rule import CASES, CONTROLS, Rule

EVERY_SLOW_SIZE_UP_TO = 1000  # beyond, a search tries sizes 1% apart


@dataclass(frozen=True)
class Powers:
    """A study's power functions, which remember what they have worked out.

    Goals about one class are independent given the classes' sizes. The chance that any other
    claim fails is subtracted, which gives a lower bound.
    """

    goals: tuple[tuple[Goal, float], ...]  # each with its level
    rule: Rule
    design: Design
    is_cohort: bool
    exactly: bool  # otherwise slow goals are looked up on a grid of sizes

    @property
    def columns(self) -> list[int]:
        """The classes that have a goal of their own."""
        return [column_of(goal) for goal, _ in self.goals if goal.one_class]

    @property
    def _pooled(self) -> list[tuple[CutoffClaim, float]]:
        """The claims about both classes."""
        claims = ((it, level) for it, level in self.goals if isinstance(it, CutoffClaim))
        return [(claim, level) for claim, level in claims if not claim.one_class]

    @property
    def is_by_class(self) -> bool:
        return not self._pooled

    @property
    def is_exact(self) -> bool:
        is_one_sum = self.is_by_class or len(self.goals) == 1
        return is_one_sum and all(goal.is_power_exact(self.design.fixed) for goal, _ in self.goals)

    @property
    def is_slow(self) -> bool:
        return any(goal.is_power_slow(self.design.fixed) for goal, _ in self.goals)

    @cached_property
    def of_class(self) -> list[Power]:
        """For the controls and for the cases."""
        powers: list[Power] = [certain, certain]
        for goal, level in self.goals:
            if goal.one_class:
                powers[column_of(goal)] = self._of_goal(goal, level)
        return powers

    def of_groups(self, controls: Ints, cases: Ints) -> Floats:
        """With so many of each class in the analysis."""
        power = self.of_class[CONTROLS](controls) * self.of_class[CASES](cases)
        fixed = self.design.fixed
        for claim, level in self._pooled:
            table = table_for(claim, self.rule)
            chances = [
                claim.power_at_prevalence(table, level, fixed, sizes) if all(sizes) else 0
                for sizes in np.column_stack([controls, cases])
            ]
            power = power - (1 - np.array(chances))
        return power.clip(0, 1)

    @cached_property
    def of_cohort(self) -> Power:
        """By the number enrolled, over the random numbers of cases and of dropouts."""
        parts = [(self.rule.priors[column], self.of_class[column]) for column in self.columns]
        claimed = math.fsum(prior for prior, _ in parts)
        if self.is_by_class:
            return thinned(joint_power(parts), claimed * (1 - self.design.dropout))
        powers = [thinned(joint_power(parts), claimed)] if parts else []
        powers += [self._of_goal(claim, level) for claim, level in self._pooled]

        def of_analysed(sizes: Ints) -> Floats:
            return np.maximum(1 - np.sum([1 - power(sizes) for power in powers], axis=0), 0)

        return self.design.by_enrolled(of_analysed)

    def _of_goal(self, goal: Goal, level: float) -> Power:
        power = goal.power(table_for(goal, self.rule), level, self.design.fixed)
        if self.exactly or not goal.is_power_slow(self.design.fixed):
            return power
        return lambda sizes: power(on_grid(sizes))


def on_grid(sizes: Ints) -> Ints:
    """The nearest size at or below each at which slow claims are searched."""
    grid = np.unique((EVERY_SLOW_SIZE_UP_TO * 1.01 ** np.arange(1000)).astype(np.intp))
    return np.where(sizes > grid[0], grid[grid.searchsorted(sizes, "right") - 1], sizes)
