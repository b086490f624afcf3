"""Exact binomial probabilities and limits, without the slow import of scipy.stats."""

import numpy as np
from numpy.typing import ArrayLike

from reject_geometry._common.arrays import Floats, Ints

from .._core import special

_NUDGE = 1e-13  # moves a limit that is right to its last digits to the safe side
_BISECTIONS = 90


def cdf(k: ArrayLike, n: ArrayLike, p: float) -> Floats:
    """P(at most k successes in n trials)."""
    if isinstance(k, int) and isinstance(n, int) and 0 <= k < n:  # a walk asks for many, one by one
        return special.betainc(n - k, k + 1, 1 - p)
    k, n = np.asarray(k), np.asarray(n)
    inside = special.betainc(np.maximum(n - k, 1), np.maximum(k + 1, 1), 1 - p)
    return np.where(k < 0, 0.0, np.where(k >= n, 1.0, inside))


def pmf(k: Ints, n: ArrayLike, p: float) -> Floats:
    n = np.asarray(n)
    rest = n - k
    log_ways = special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(rest + 1)
    return np.exp(log_ways + special.xlogy(k, p) + special.xlog1py(rest, -p))


def likely_ranges(n: ArrayLike, p: float, log_tail: float) -> tuple[Ints, Ints]:
    """Counts outside which each tail holds under exp(-log_tail), by Bernstein's inequality."""
    n = np.asarray(n)
    reach = log_tail / 3 + np.sqrt(log_tail**2 / 9 + 2 * log_tail * n * p * (1 - p))
    low = np.maximum(np.floor(n * p - reach), 0)
    high = np.minimum(np.ceil(n * p + reach), n)
    return low.astype(np.intp), high.astype(np.intp)


def critical_count(n: ArrayLike, p: float, level: float) -> Ints:
    """The largest k with P(at most k) <= level; -1 if there is none."""
    low, high = likely_ranges(n, p, 1 - np.log(min(level, 1 - level)))
    low, high = low - 1, high + 1
    while (high - low > 1).any():
        middle = (low + high) // 2
        small_enough = cdf(middle, n, p) <= level
        low, high = np.where(small_enough, middle, low), np.where(small_enough, high, middle)
    return low


def upper_limit(k: ArrayLike, n: ArrayLike, level: ArrayLike) -> Floats:
    """Clopper and Pearson's upper limit for p, too low with probability at most ``level``."""
    k, n = np.asarray(k), np.asarray(n)
    shapes = k + 1, np.maximum(n - k, 1)
    guess = np.minimum(special.betainccinv(*shapes, level) * (1 + _NUDGE), 1)
    return np.where(k >= n, 1.0, _verified(guess, special.betaincc, *shapes, level, safe_end=1.0))


def lower_limit(k: ArrayLike, n: ArrayLike, level: ArrayLike) -> Floats:
    k, n = np.asarray(k), np.asarray(n)
    shapes = np.maximum(k, 1), n - k + 1
    guess = special.betaincinv(*shapes, level) * (1 - _NUDGE)
    return np.where(k <= 0, 0.0, _verified(guess, special.betainc, *shapes, level, safe_end=0.0))


def _verified(
    guess: Floats, tail: np.ufunc, a: Ints, b: Ints, level: ArrayLike, safe_end: float
) -> Floats:
    """scipy's inverses are far off at some shapes, so the forward function has the last word."""
    limit, a, b, levels = (np.array(each) for each in np.broadcast_arrays(guess, a, b, level))
    reached = tail(a, b, limit)
    is_off = ~((reached <= levels) & (reached >= levels * (1 - 1e-6)))
    if is_off.any():
        safe = np.full(is_off.sum(), safe_end)
        unsafe = 1 - safe
        for _ in range(_BISECTIONS):
            middle = (safe + unsafe) / 2
            is_safe = tail(a[is_off], b[is_off], middle) <= levels[is_off]
            safe = np.where(is_safe, middle, safe)
            unsafe = np.where(is_safe, unsafe, middle)
        limit[is_off] = safe
    return limit
