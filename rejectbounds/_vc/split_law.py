"""Equation 21: how the odds κ₀ / (1 − κ₀) depend on √(d_p / d_r)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from reject_geometry._common.arrays import Floats
from reject_geometry._common.checks import checked_confidence, count
from reject_geometry._common.display import Shown
from reject_geometry._common.results import ComparedByValue

from .._core.search import argmin
from .terms import Terms


@dataclass(frozen=True, eq=False)
class SplitLaw(Shown, ComparedByValue):
    """Least-squares fits to the odds of κ₀ against √(d_p / d_r).

    Attributes
    ----------
    ratios : ndarray
        The values of √(d_p / d_r).
    odds : ndarray
        κ₀ / (1 − κ₀) at each.
    a1, a2, a3 : float
        Equation 21, fitted as ``a1 - a2 * exp(-a3 * ratio)``. Its a₄ cannot be told from a₂ and
        is taken as 0.
    intercept, slope : float
        The straight line ``intercept + slope * ratio``.
    curve, line : ndarray
        The values of the two fits at each ratio.
    curve_error, line_error : float
        Their largest misses.
    """

    ratios: Floats
    odds: Floats
    a1: float
    a2: float
    a3: float
    curve: Floats
    curve_error: float
    intercept: float
    slope: float
    line: Floats
    line_error: float


def fit_split_law(
    n: int = 1_000_000, d_r: int = 10, *, ratios: ArrayLike | None = None, confidence: float = 0.95
) -> SplitLaw:
    """Fit equation 21 and a straight line to the odds of κ₀.

    Parameters
    ----------
    n : int
        The rows in all, at least 2.
    d_r : int
        The rejector's VC dimension.
    ratios : array_like, optional
        Four or more values of √(d_p / d_r). By default 40, from 0.3 to 10.
    confidence : float
        That of the whole bound, 1 − 2η.

    Returns
    -------
    SplitLaw
        The odds and both fits.

    Raises
    ------
    ValueError
        If an argument is out of range, or a ratio makes d_p + d_r exceed ``n``.

    References
    ----------
    Sundararajan and Pal, "Adding a Reject Option to a Trained Classifier", equation 21.

    Examples
    --------
    >>> law = fit_split_law(confidence=0.9)
    >>> law.curve_error < law.line_error / 10
    True
    """
    n = count("n", n, low=2)
    d_r = count("d_r", d_r)
    confidence = checked_confidence(confidence)
    x = np.linspace(0.3, 10, 40) if ratios is None else np.asarray(ratios, dtype=float)
    if x.ndim != 1 or len(np.unique(x)) < 4 or not np.all((x > 0) & (d_r * (x**2 + 1) <= n)):
        raise ValueError(
            "ratios must be four or more positive numbers with d_p + d_r <= n, "
            f"got {np.array2string(x, threshold=6)} for n={n} and d_r={d_r}"
        )
    odds = np.array([_odds(n, Terms(d_r * ratio**2, d_r, confidence)) for ratio in x])

    def squared_error(rate: float) -> float:
        *_, fitted = _linear_fit(np.exp(-rate * x), odds)
        return float(np.sum((fitted - odds) ** 2))

    a3 = argmin(np.vectorize(squared_error), 1e-4 / x.max(), 30 / x.max())
    a1, a2, curve = _linear_fit(-np.exp(-a3 * x), odds)
    intercept, slope, line = _linear_fit(x, odds)
    curve_error = float(np.abs(curve - odds).max())
    line_error = float(np.abs(line - odds).max())
    return SplitLaw(x, odds, a1, a2, a3, curve, curve_error, intercept, slope, line, line_error)


def _odds(n: int, terms: Terms) -> float:
    n_train = argmin(lambda size: terms.epsilon_p(size) + terms.epsilon_r(n - size), 1, n - 1)
    return n_train / (n - n_train)


def _linear_fit(x: Floats, y: Floats) -> tuple[float, float, Floats]:
    slope, intercept = np.polyfit(x, y, 1)
    return float(intercept), float(slope), intercept + slope * x
