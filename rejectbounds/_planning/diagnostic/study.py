"""A study's design, and its power with any numbers of patients."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reject_geometry._common.arrays import Floats, Ints

from ..._claims._cutoff_claim import CutoffClaim
from ..._claims._cutoff_request import Claims, as_learned, budgets, ends_pushed
from ..._core.budget import Budget
from ..._stats.power import Power, certain, joint_power, thinned
from .assumed import CASES, CONTROLS, Assumed
from .width import chance_of_width

EVERY_SLOW_SIZE_UP_TO = 1000  # beyond, a search tries sizes 1% apart


@dataclass(frozen=True)
class Study:
    claims: Claims  # with a width, they only say what is measured
    assumed: Assumed
    fixed: bool
    case_control: bool
    confidence: float
    dropout: float
    width: float | None = None
    grouped: bool = False

    @property
    def is_cohort(self) -> bool:
        """Whether the number of cases is left to chance."""
        return self.assumed.prevalence is not None and not self.case_control

    @property
    def tested(self) -> Claims:
        return self.claims if self.fixed else as_learned(self.claims)

    @property
    def has_one_cutoff(self) -> bool:
        return not self.fixed and len(ends_pushed(self.claims)) == 1

    @property
    def rule(self) -> Assumed:
        """The assumed rule as the analysis would use it."""
        if self.has_one_cutoff:
            return self.assumed.with_one_cutoff(*ends_pushed(self.claims))
        return self.assumed

    @property
    def levels(self) -> list[float]:
        """Nothing goes on the marker's direction, which the protocol states."""
        parts = budgets(self.claims, Budget(1 - self.confidence), self.fixed)
        return [part.level for part in parts]

    @property
    def is_by_class(self) -> bool:
        return all(claim.one_class for claim in self.claims)

    @property
    def columns(self) -> list[int]:
        """The classes that have a claim of their own."""
        return [column_of(claim) for claim in self.claims if claim.one_class]

    @property
    def is_power_exact(self) -> bool:
        is_one_sum = self.is_by_class or len(self.claims) == 1
        return is_one_sum and all(claim.is_power_exact(self.fixed) for claim in self.tested)

    def table_for(self, claim: CutoffClaim) -> Floats:
        is_pooled = claim.is_mean_over_rows and not claim.one_class
        return self.rule.in_cohort if is_pooled else self.rule.by_class

    def enrolled(self, analysed: float) -> int:
        return whole_patients(analysed / (1 - self.dropout))


@dataclass(frozen=True)
class Powers:
    """A study's power functions, which remember what they have worked out.

    Claims about one class are independent given the classes' sizes. The chance that any other
    claim fails is subtracted, which gives a lower bound.
    """

    study: Study
    exactly: bool  # otherwise slow claims are looked up on a grid of sizes

    @cached_property
    def of_class(self) -> list[Power]:
        """For the controls and for the cases."""
        powers: list[Power] = [certain, certain]
        for claim, level in zip(self.study.tested, self.study.levels, strict=True):
            if claim.one_class:
                powers[column_of(claim)] = self._of_claim(claim, level)
        return powers

    def of_groups(self, controls: Ints, cases: Ints) -> Floats:
        """With so many of each class in the analysis."""
        study = self.study
        power = self.of_class[CONTROLS](controls) * self.of_class[CASES](cases)
        for claim, level in zip(study.tested, study.levels, strict=True):
            if not claim.one_class:
                table = study.table_for(claim)
                chances = [
                    claim.power_at_prevalence(table, level, study.fixed, sizes) if all(sizes) else 0
                    for sizes in np.column_stack([controls, cases])
                ]
                power = power - (1 - np.array(chances))
        return power.clip(0, 1)

    @cached_property
    def of_cohort(self) -> Power:
        """By the number enrolled, over the random numbers of cases and of dropouts."""
        study = self.study
        assert study.assumed.prevalence is not None
        priors = [1 - study.assumed.prevalence, study.assumed.prevalence]
        parts = [(priors[column], self.of_class[column]) for column in study.columns]
        claimed = math.fsum(prior for prior, _ in parts)
        if study.is_by_class:
            return thinned(joint_power(parts), claimed * (1 - study.dropout))
        powers = [thinned(joint_power(parts), claimed)] if parts else []
        for claim, level in zip(study.tested, study.levels, strict=True):
            if not claim.one_class:
                powers.append(self._of_claim(claim, level))

        def of_analysed(sizes: Ints) -> Floats:
            return np.maximum(1 - np.sum([1 - power(sizes) for power in powers], axis=0), 0)

        return thinned(of_analysed, 1 - study.dropout)

    def _of_claim(self, claim: CutoffClaim, level: float) -> Power:
        study = self.study
        table = study.table_for(claim)
        if study.width is None:
            power = claim.power(table, level, study.fixed)
        else:
            against, counted = claim.counts(table)
            power = thinned(chance_of_width(study.width, against / counted, level), counted)
        if self.exactly or not (study.width or claim.is_power_slow(study.fixed)):
            return power
        return lambda sizes: power(on_grid(sizes))


def column_of(claim: CutoffClaim) -> int:
    return CASES if claim.rules_out else CONTROLS


def on_grid(sizes: Ints) -> Ints:
    """The nearest size at or below each at which slow claims are searched."""
    grid = np.unique((EVERY_SLOW_SIZE_UP_TO * 1.01 ** np.arange(1000)).astype(np.intp))
    return np.where(sizes > grid[0], grid[grid.searchsorted(sizes, "right") - 1], sizes)


def whole_patients(number: float) -> int:
    """Rounded up, but not for a rounding error."""
    return math.ceil(round(number, 8))
