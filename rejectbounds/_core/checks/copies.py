"""Rows that were given more than once, as far as their scores show it."""

import numpy as np
from numpy.typing import NDArray

from _reject_common.arrays import Floats

from .finding import Finding

REPEATED = (
    "many rows seem to have been given more than once, as when a table is pasted twice: their "
    "values repeat in a way that chance does not explain. A promise that counts copies as new rows "
    "may be false. Remove the copies, or give groups if they are rows of one patient"
)
_MOST_ROWS = 4000  # that are looked at
_MOST_COPIES = 10
_SLACK = 2.0  # in the square root of a count: four standard errors


def copies(score: Floats, *outcomes: NDArray[np.integer | np.bool_]) -> Finding | None:
    """The finding that rows were given more than once, if their values show it."""
    if not has_copies(score, *outcomes):
        return None
    cause = "many rows seem to have been given more than once, as when a table is pasted twice"
    return Finding("copies", cause, "Remove the copies")


def has_copies(score: Floats, *outcomes: NDArray[np.integer | np.bool_]) -> bool:
    """Whether more rows occur exactly k times than independent draws allow, for some k.

    Let f(k) count the distinct rows that occur k times. Under independent draws from any law,
    however coarse its scores, each row's count is about Poisson. So k! f(k) is log-convex in the
    mean, by Cauchy and Schwarz: k f(k)² ≤ (k + 1) f(k − 1) f(k + 1).
    """
    rows = _lowest(score)
    kinds = np.zeros(len(rows))
    for outcome in outcomes:
        kinds = kinds * (int(outcome[rows].max(initial=0)) + 1) + outcome[rows]
    counts = np.unique(score[rows] + 1j * kinds, return_counts=True)[1]
    roots = np.sqrt(np.bincount(counts, minlength=_MOST_COPIES + 2))
    k = np.arange(2, _MOST_COPIES + 1)
    at_least = np.maximum(roots[k] - _SLACK, 0) ** 2
    neighbours = (roots[k - 1] + _SLACK) * (roots[k + 1] + _SLACK)
    return bool((k * at_least**2 > (k + 1) * neighbours**2).any())


def _lowest(score: Floats) -> NDArray[np.intp]:
    """Some rows, chosen by value so that a row's copies come with it."""
    if len(score) <= _MOST_ROWS:
        return np.arange(len(score))
    some = np.sort(score[:: len(score) // _MOST_ROWS])
    return np.flatnonzero(score < some[max(len(some) * _MOST_ROWS // len(score), 8) - 1])
