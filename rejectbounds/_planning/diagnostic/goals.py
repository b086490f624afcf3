"""What a diagnostic study can aim at: a claim, or the width of an interval."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from reject_geometry._common.arrays import Floats, Ints

from ..._claims._cutoff_claim import CutoffClaim
from ..._rejectors.cutoffs import INDETERMINATE, NEGATIVE, POSITIVE
from ..._stats import binomial
from ..._stats.power import Power, remembered, thinned
from .rule import CASES, CONTROLS, Rule


@dataclass(frozen=True)
class IntervalWidth:
    """The goal that a two-sided exact (Clopper and Pearson) interval is at most ``value`` wide."""

    measure: str  # "sensitivity" or "specificity"
    value: float
    excluded: bool

    name = "width"
    one_class = True
    is_mean_over_rows = True

    @property
    def rules_out(self) -> bool:
        return self.measure == "sensitivity"

    def counted(self, table: Floats) -> float:
        """The share of its class that the measure is of."""
        return float(1 - table[INDETERMINATE, column_of(self)]) if self.excluded else 1.0

    def rate(self, table: Floats) -> float:
        wrong = table[NEGATIVE if self.rules_out else POSITIVE, column_of(self)]
        return min(float(wrong) / self.counted(table), 1)

    def as_measure(self, rate: float) -> float:
        return 1 - rate

    def power(self, table: Floats, level: float, fixed: bool) -> Power:
        return thinned(_chance_of_width(self.value, self.rate(table), level), self.counted(table))

    def is_power_exact(self, fixed: bool) -> bool:
        return True

    def is_power_slow(self, fixed: bool) -> bool:
        return True


Goal = CutoffClaim | IntervalWidth


def table_for(goal: Goal, rule: Rule) -> Floats:
    is_pooled = goal.is_mean_over_rows and not goal.one_class
    return rule.by_class * rule.priors if is_pooled else rule.by_class


def column_of(goal: Goal) -> int:
    return CASES if goal.rules_out else CONTROLS


def _chance_of_width(width: float, rate: float, level: float) -> Power:
    """That the interval which the study ends with is no wider."""

    def chance(sizes: Ints) -> Floats:
        # The width grows as the count nears half of the size, from either side.
        narrow = np.full(len(sizes), -1)
        wide = sizes // 2 + 1
        while (is_open := wide - narrow > 1).any():
            middle = (narrow + wide) // 2
            fits = is_open & (_width(np.maximum(middle, 0), sizes, level) <= width)
            narrow = np.where(fits, middle, narrow)
            wide = np.where(is_open & ~fits, middle, wide)
        both_tails = binomial.cdf(narrow, sizes, rate) + binomial.cdf(narrow, sizes, 1 - rate)
        return np.minimum(both_tails, 1)

    return remembered(chance)


def _width(count: ArrayLike, n: ArrayLike, level: float) -> Floats:
    return binomial.upper_limit(count, n, level / 2) - binomial.lower_limit(count, n, level / 2)
