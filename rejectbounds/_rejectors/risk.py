"""Losses and risks: equations 1 to 10 of Sundararajan and Pal, and Chow's rule."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reject_geometry._common.arrays import Floats, Mask, as_labels, refuse_masked
from reject_geometry._common.checks import fraction, number_between
from reject_geometry._common.display import Shown
from reject_geometry._common.results import ComparedByValue

from .._core.columns import check_same_rows
from .._core.labels import as_label_pair
from .._core.missing import rows_with_gaps


@dataclass(frozen=True, eq=False)
class Losses(Shown, ComparedByValue):
    """Each row's losses.

    Attributes
    ----------
    classifier, total, reject : ndarray
        L₁, without a reject option; L₂, with it; and L_r = L₂ − L₁.
    """

    classifier: Floats
    total: Floats
    reject: Floats


@dataclass(frozen=True)
class Risks(Shown):
    """Mean losses.

    Attributes
    ----------
    classifier_risk : float
        R₁, the error rate without a reject option (equations 2 and 3).
    risk : float
        R₂ = R₁ + R_r, the cost with it (equation 6).
    reject_risk : float
        R_r, negative where rejecting pays (equations 7 and 9).
    local_risk : float
        The share of rows that are errors and rejected (equation 8).
    coverage : float
        The share of rows accepted.
    """

    classifier_risk: float
    risk: float
    reject_risk: float
    local_risk: float
    coverage: float


class _NoAnswer(float):
    """A NaN. A plain one would convert to the class True, and None to the class False."""

    def __bool__(self) -> bool:
        raise TypeError("a rejected row has no answer, so it is neither true nor false")


class _Decisions(np.ma.MaskedArray):
    """Where the rejects are dropped or filled, the labels get their own type back."""

    def compressed(self) -> NDArray[Any]:
        return _narrowed(super().compressed())

    def filled(self, fill_value: Any = None) -> NDArray[Any]:
        return _narrowed(super().filled(fill_value))


def _narrowed(labels: NDArray[Any]) -> NDArray[Any]:
    are_numbers = labels.dtype == object and set(map(type, labels.flat)) <= {bool, int, float}
    return np.array(labels.tolist()) if are_numbers else labels


def decisions(y_pred: ArrayLike, accepted: ArrayLike) -> np.ma.MaskedArray:
    """The compound hypothesis of equation 4: predictions, masked where rejected.

    The paper writes a reject as class 0. Here it is masked, and NaN lies under the mask, so that
    no conversion makes a label of it.

    Parameters
    ----------
    y_pred : array-like
        The predicted classes.
    accepted : array-like of bool
        Which rows get an answer.

    Returns
    -------
    MaskedArray
        The predictions, as objects. ``compressed()`` gives those of the accepted rows.

    References
    ----------
    Sundararajan and Pal, "Adding a Reject Option to a Trained Classifier".

    Examples
    --------
    >>> decisions(["cat", "dog"], [True, False]).tolist()
    ['cat', None]
    """
    check_same_rows(y_pred=y_pred, accepted=accepted)
    labels = as_labels("y_pred", y_pred)
    rejected = ~_as_accepted(accepted, len(labels))
    answers = labels.astype(object)
    answers[rejected] = _NoAnswer("nan")
    return _Decisions(answers, mask=rejected)


def losses(
    y_true: ArrayLike, y_pred: ArrayLike, accepted: ArrayLike, *, reject_cost: float
) -> Losses:
    """The losses of each row, where an error costs 1 and a reject ``reject_cost`` (γ).

    Parameters
    ----------
    y_true, y_pred : array-like
        The true and the predicted classes. With `decisions` as ``y_pred``, all that depends on a
        rejected row's prediction is NaN.
    accepted : array-like of bool
        Which rows get an answer.
    reject_cost : float
        γ, the cost of a reject where an error costs 1.

    Returns
    -------
    Losses
        One of each kind a row.

    References
    ----------
    Sundararajan and Pal, "Adding a Reject Option to a Trained Classifier".

    Examples
    --------
    >>> losses([0, 1, 1], [0, 0, 0], [True, True, False], reject_cost=0.25).total
    array([0.  , 1.  , 0.25])
    """
    check_same_rows(y_true=y_true, y_pred=y_pred, accepted=accepted)
    unknown: Any = False
    if (
        isinstance(y_pred, np.ndarray)
        and y_pred.dtype == object
        and y_pred.shape == np.shape(y_true)
    ):
        unknown = ~_as_accepted(accepted, len(y_pred)) & rows_with_gaps(y_pred)
        y_pred = np.ma.where(unknown, np.asarray(y_true, object), y_pred)
    truth, prediction = as_label_pair(y_true, y_pred)
    rejected = ~_as_accepted(accepted, len(truth))
    gamma = fraction("reject_cost", reject_cost)
    wrong = np.where(unknown, np.nan, truth != prediction)  # (1)
    return Losses(
        classifier=wrong,
        total=np.where(rejected, gamma, wrong),  # (5)
        reject=np.where(rejected, gamma - wrong, 0.0),  # (10)
    )


def risks(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    accepted: ArrayLike,
    *,
    reject_cost: float,
    weights: ArrayLike | None = None,
) -> Risks:
    """The empirical risks of a sample or, with probabilities as ``weights``, the true ones.

    Parameters
    ----------
    y_true, y_pred : array-like
        The true and the predicted classes. With `decisions` as ``y_pred``, all that depends on a
        rejected row's prediction is NaN.
    accepted : array-like of bool
        Which rows get an answer.
    reject_cost : float
        γ, the cost of a reject where an error costs 1.
    weights : array-like, optional
        One a row.

    Returns
    -------
    Risks
        The mean losses.

    References
    ----------
    Sundararajan and Pal, "Adding a Reject Option to a Trained Classifier".

    Examples
    --------
    >>> risks([0, 1, 1, 0], [0, 0, 0, 0], [True, True, False, True], reject_cost=0.25).risk
    0.3125
    """
    loss = losses(y_true, y_pred, accepted, reject_cost=reject_cost)
    kept = _as_accepted(accepted, len(loss.total))
    mass = None if weights is None else _as_weights(weights, len(kept))
    per_row = (loss.classifier, loss.total, loss.reject, loss.classifier * ~kept, kept)
    return Risks(*(float(np.average(values, weights=mass)) for values in per_row))


def chow_threshold(*, gain: float, error_cost: float, cost_of_reject: float) -> float:
    """Chow's T = (b − c) / (b + a): accept when the top posterior probability reaches it.

    Parameters
    ----------
    gain : float
        a, earned by a right answer.
    error_cost, cost_of_reject : float
        b and c, paid for a wrong answer and for none, in the same unit.

    Returns
    -------
    float
        The threshold T.

    References
    ----------
    Chow, "On optimum recognition error and reject tradeoff".

    Examples
    --------
    >>> chow_threshold(gain=1, error_cost=9, cost_of_reject=1)
    0.8
    """
    a = number_between("gain", gain, -math.inf, math.inf, ends=False)
    b = number_between("error_cost", error_cost, -a, math.inf, ends=False)
    c = number_between("cost_of_reject", cost_of_reject, -a, b, ends=True)
    return (b - c) / (b + a)


def chow_reject_cost(*, gain: float, error_cost: float, cost_of_reject: float) -> float:
    """The same costs as γ = 1 − T, on the scale where a hit costs 0 and an error 1.

    Parameters
    ----------
    gain : float
        a, earned by a right answer.
    error_cost, cost_of_reject : float
        b and c, paid for a wrong answer and for none, in the same unit.

    Returns
    -------
    float
        The ``reject_cost`` γ.

    References
    ----------
    Chow, "On optimum recognition error and reject tradeoff".

    Examples
    --------
    >>> round(chow_reject_cost(gain=1, error_cost=9, cost_of_reject=1), 12)
    0.2
    """
    return 1 - chow_threshold(gain=gain, error_cost=error_cost, cost_of_reject=cost_of_reject)


def _as_accepted(accepted: ArrayLike, n: int) -> Mask:
    refuse_masked("accepted", accepted)
    values = np.asarray(accepted)
    if values.shape != (n,) or not np.isin(values, (0, 1)).all():
        raise ValueError(f"accepted must be {n} booleans, one a row, got {_summary(values)}")
    return values.astype(bool)


def _as_weights(weights: ArrayLike, n: int) -> Floats:
    values = np.asarray(weights, dtype=float)
    if values.shape != (n,) or not (values.min() >= 0 and 0 < values.sum() < np.inf):
        raise ValueError(
            f"weights must be {n} finite numbers, none negative and not all 0, "
            f"got {_summary(values)}"
        )
    return values


def _summary(values: NDArray[Any]) -> str:
    return f"{np.array2string(values, threshold=6)} of shape {values.shape}"
