"""The width of the two-sided exact (Clopper and Pearson) interval for a share."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainccinv, betaincinv

from reject_geometry._common.arrays import Floats, Ints

from ..._core.search import first_true
from ..._stats import binomial
from ..._stats.power import MAX_ROWS, Power, remembered


def size_for_width(width: float, rate: float, level: float) -> int | None:
    """The least size with that width at the expected count, which need not be whole."""

    def is_narrow(n: int) -> bool:
        count = min(rate, 1 - rate) * n
        upper = betainccinv(count + 1, n - count, level / 2)
        lower = betaincinv(count, n - count + 1, level / 2) if count else 0
        return bool(upper - lower <= width)

    return first_true(is_narrow, 1, MAX_ROWS) if is_narrow(MAX_ROWS) else None


def chance_of_width(width: float, rate: float, level: float) -> Power:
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
