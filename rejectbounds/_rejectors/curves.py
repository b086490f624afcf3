"""The risk–coverage and error–reject curves of a single threshold."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from _reject_common.arrays import Floats, Ints
from _reject_common.checks import checked_confidence
from _reject_common.display import Shown
from _reject_common.results import ComparedByValue

from .._core.budget import Budget
from .._core.sample import labelled_sample
from .._stats.bands import Band
from .._stats.ranking import Ranking
from .._stats.rate_band import RateBand

MAX_CHECKPOINTS = 1000
MOST_NARROWED = 100_000  # thresholds, from the top; it keeps a long curve quick


@dataclass(frozen=True, eq=False)
class RiskCoverageCurve(Shown, ComparedByValue):
    """The error rate among accepted rows at each distinct score, from the highest down.

    Attributes
    ----------
    thresholds, coverage, risk : ndarray
        Each score, the share of rows that reach it, and the error rate among those.
    lower, upper : ndarray
        The band that holds the true rate at all thresholds at once.
    confidence : float
        The probability that it does.
    aurc : float
        The mean of ``risk`` over the rows; an estimate.
    n : int
        The rows.
    """

    thresholds: Floats
    coverage: Floats
    risk: Floats
    lower: Floats
    upper: Floats
    aurc: float
    confidence: float
    n: int


@dataclass(frozen=True, eq=False)
class ErrorRejectCurve(Shown, ComparedByValue):
    """Chow's curve: accepted errors against rejects, both as shares of all rows.

    Attributes
    ----------
    thresholds, reject_rate, error_rate : ndarray
        One for each distinct score, and one for rejecting all.
    n : int
        The rows.
    """

    thresholds: Floats
    reject_rate: Floats
    error_rate: Floats
    n: int


def risk_coverage_curve(
    y_true: ArrayLike,
    scores: ArrayLike,
    *,
    y_pred: ArrayLike | None = None,
    classes: ArrayLike | None = None,
    confidence: float = 0.95,
) -> RiskCoverageCurve:
    """Risk against coverage on held-out rows, with a simultaneous band.

    Parameters
    ----------
    y_true, scores, y_pred, classes : array-like
        As in `certify`.
    confidence : float
        That of the band.

    Returns
    -------
    RiskCoverageCurve
        A point for each distinct score.

    Examples
    --------
    >>> curve = risk_coverage_curve([0, 0, 1, 0], [0.9, 0.8, 0.7, 0.6], y_pred=[0, 0, 0, 0])
    >>> curve.risk.round(2), round(curve.aurc, 3)
    (array([0.  , 0.  , 0.33, 0.25]), 0.146)
    """
    budget = Budget(1 - checked_confidence(confidence))
    thresholds, accepted, errors = _counts(y_true, scores, y_pred, classes)
    n = int(accepted[-1])
    lower, upper = _band(errors, accepted - errors, n, budget)
    risk = errors / accepted
    return RiskCoverageCurve(
        thresholds=thresholds,
        coverage=accepted / n,
        risk=risk,
        lower=lower,
        upper=upper,
        aurc=float(np.average(risk, weights=np.diff(accepted, prepend=0))),
        confidence=float(confidence),
        n=n,
    )


def error_reject_curve(
    y_true: ArrayLike,
    scores: ArrayLike,
    *,
    y_pred: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> ErrorRejectCurve:
    """The observed error–reject trade-off, from rejecting all rows to rejecting none.

    Parameters
    ----------
    y_true, scores, y_pred, classes : array-like
        As in `certify`.

    Returns
    -------
    ErrorRejectCurve
        A point for each distinct score.

    References
    ----------
    Chow, "On optimum recognition error and reject tradeoff".

    Examples
    --------
    >>> error_reject_curve([0, 1], [0.9, 0.6], y_pred=[0, 0]).error_rate
    array([0. , 0. , 0.5])
    """
    thresholds, accepted, errors = _counts(y_true, scores, y_pred, classes)
    n = int(accepted[-1])
    return ErrorRejectCurve(
        np.append(np.inf, thresholds), 1 - np.append(0, accepted) / n, np.append(0, errors) / n, n
    )


def _counts(
    y_true: ArrayLike, scores: ArrayLike, y_pred: ArrayLike | None, classes: ArrayLike | None
) -> tuple[Floats, Ints, Ints]:
    sample = labelled_sample(y_true, scores, y_pred, classes)
    ranking = Ranking.of(sample.rows.score, sample.wrong)
    descending = ranking.ascending[::-1]
    accepted = np.append(np.flatnonzero(descending[1:] < descending[:-1]) + 1, len(sample))
    return descending[accepted - 1], accepted, ranking.errors(accepted)


def _band(errors: Ints, hits: Ints, n: int, budget: Budget) -> tuple[Floats, Floats]:
    """Limits from the errors and the hits apart, narrowed by bets on both together."""
    of_errors, of_hits, of_bets = budget.divided({"errors": 1, "hits": 1, "bets": 3})
    least_errors, most_errors = _mass_band(errors, n, of_errors)
    least_hits, most_hits = _mass_band(hits, n, of_hits)
    lower = least_errors / (least_errors + most_hits)
    upper = most_errors / (most_errors + least_hits)

    covered = np.flatnonzero(RateBand.applies(errors + hits, n))[:MOST_NARROWED]
    bets = RateBand(errors[covered], hits[covered], n, of_bets.spend())
    lower[covered] = bets.narrowed(lower[covered])
    upper[covered] = bets.narrowed(upper[covered])
    return lower, upper


def _mass_band(counts: Ints, n: int, budget: Budget) -> tuple[Floats, Floats]:
    sides = budget.divided({"lower": 1, "upper": 1})
    of_lower, of_upper = (Band(n, side.spend(), 8, MAX_CHECKPOINTS) for side in sides)
    return of_lower.lower(counts), of_upper.upper(counts)
