"""Searches in one variable. Those for a least value try whole arrays of points at once."""

import math
from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from reject_geometry._common.arrays import Floats

GOLDEN = (math.sqrt(5) - 1) / 2


def first_true(holds: Callable[[int], bool], low: int, high: int | None = None) -> int:
    """The least whole number from ``low`` on at which a monotone condition holds.

    It is taken to hold at ``high``, and is never called there.
    """
    if high is None:
        high = max(low, 1)
        while not holds(high):
            low = high + 1
            high *= 2
    return bisect_left(range(high), True, low, key=holds)


def three_digit_numbers(above: float) -> Floats:
    """All fractions with three significant digits between ``above`` and 1, rising."""
    decades = range(math.floor(math.log10(above)) - 2, -2)
    numbers = np.array([digits / 10**-power for power in decades for digits in range(100, 1000)])
    return numbers[numbers > above]


def argmin(objective: Callable[[Floats], Floats], low: float, high: float) -> float:
    """Where a function with one valley is least, for 0 < low <= high."""
    while high - low > 1e-10 * high:
        low, high = _narrowed(objective, np.geomspace(low, high, 33))
    return (low + high) / 2


def whole_argmin(objective: Callable[[Floats], Floats], low: int, high: int) -> int:
    """The same over whole numbers. The last thousand are all tried, for a rough valley floor."""
    start, stop = float(low), float(high)
    while stop - start > 1000:
        start, stop = _narrowed(objective, np.unique(np.geomspace(start, stop, 33).round()))
    middle = round((start + stop) / 2)
    candidates = np.arange(max(low, middle - 500), min(high, middle + 500) + 1, dtype=float)
    return int(candidates[np.argmin(objective(candidates))])


def largest_values(objective: Callable[[Floats], Floats], high: Floats, steps: int) -> Floats:
    """Golden-section search of many one-peaked functions at once, from 0 to each ``high``."""
    low = np.zeros_like(high)
    left, right = (1 - GOLDEN) * high, GOLDEN * high
    at_left, at_right = objective(left), objective(right)
    for _ in range(steps):
        rising = at_left < at_right
        low = np.where(rising, left, low)
        high = np.where(rising, high, right)
        new = np.where(rising, low + GOLDEN * (high - low), high - GOLDEN * (high - low))
        at_new = objective(new)
        left, right = np.where(rising, right, new), np.where(rising, new, left)
        at_left, at_right = np.where(rising, at_right, at_new), np.where(rising, at_new, at_left)
    return np.maximum(at_left, at_right)


def _narrowed(objective: Callable[[Floats], Floats], grid: Floats) -> tuple[float, float]:
    """The two neighbours of the grid's best point."""
    best = int(np.argmin(objective(grid)))
    return float(grid[max(best - 1, 0)]), float(grid[min(best + 1, len(grid) - 1)])
