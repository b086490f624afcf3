"""The laws of counts and of their confidence limits, from which the claims sum their power."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from reject_geometry._common.arrays import Floats, Ints

from .._stats import binomial
from .._stats.bands import Band
from .._stats.power import LOG_TAIL, Power, remembered


@dataclass(frozen=True)
class Law:
    """A random number. The chance that is missing counts as a failure."""

    values: Floats
    chances: Floats

    def chance_of_sum_at_most(self, bound: float, independent: "Law") -> float:
        order = np.argsort(independent.values)
        up_to = np.append(0, np.cumsum(independent.chances[order]))
        fitting = independent.values[order].searchsorted(bound - self.values, "right")
        return float(self.chances @ up_to[fitting])


def exact_test_power(cap: float, rate: float, level: float) -> Power:
    """Of the one-sided binomial test that a share is under ``cap``, when it is ``rate``."""
    return remembered(lambda n: binomial.cdf(binomial.critical_count(n, cap, level), n, rate))


def critical_counts(sizes: Ints, cap: float, levels: Floats) -> Ints:
    """With a level for each size, of which few differ."""
    counts = np.empty_like(sizes)
    for level in np.unique(levels):
        counts[levels == level] = binomial.critical_count(sizes[levels == level], cap, level)
    return counts


def size_by_size(chance: Callable[[int], float]) -> Power:
    return remembered(lambda sizes: np.array([chance(n) for n in sizes.tolist()]).clip(0, 1))


def likely_counts(n: int, share: float) -> tuple[Ints, Floats]:
    """The counts of a binomial law but for its far tails, and their probabilities."""
    share = min(share, 1)
    low, high = binomial.likely_ranges(n, share, LOG_TAIL)
    counts = np.arange(int(low), int(high) + 1)
    return counts, binomial.pmf(counts, n, share)


def upper_limits(counts: Ints, n: int, level: float, fixed: bool) -> Floats:
    """At a cut-off that was fixed in advance, or from a band over all cut-offs."""
    return binomial.upper_limit(counts, n, level) if fixed else _Stretch(n, level).upper(counts)


def lower_limits(counts: Ints, n: int, level: float, fixed: bool) -> Floats:
    return binomial.lower_limit(counts, n, level) if fixed else _Stretch(n, level).lower(counts)


class _Stretch(Band):
    """A band that works out only the limits that are asked for, since plans try many sizes."""

    def lower(self, counts: ArrayLike) -> Floats:
        places = self.checkpoints.searchsorted(np.asarray(counts), "right") - 1
        used, back = np.unique(places, return_inverse=True)
        return binomial.lower_limit(self.checkpoints[used], self.n, self._level_of_each)[back]

    def upper(self, counts: ArrayLike) -> Floats:
        places = self.checkpoints.searchsorted(np.asarray(counts))
        used, back = np.unique(places, return_inverse=True)
        return binomial.upper_limit(self.checkpoints[used], self.n, self._level_of_each)[back]
