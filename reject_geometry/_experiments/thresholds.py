"""Figure 2a: how the three kinds and the accuracy change with θ."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from reject_geometry._experiments.inputs import checked_rows, wrong_rows
from reject_geometry._explain import KINDS
from reject_geometry._model import PrototypeModel

from .._common.arrays import finite_array
from .._common.checks import open_fraction
from .._common.display import Shown
from .._common.results import ComparedByValue


@dataclass(frozen=True, eq=False)
class KindsByThreshold(Shown, ComparedByValue):
    """How many rows are accepted, borderline or an outlier at each θ.

    Attributes
    ----------
    thetas : ndarray
        The thresholds, in ascending order.
    accepted, borderline, outlier : ndarray
        The number of rows of that kind at each threshold.
    accuracy : ndarray or None
        Observed on the accepted rows, so it is an estimate and no guarantee. It is NaN where no row
        is accepted, and None if the true classes were not given.
    n : int
        The number of rows.
    rule : str
        What counted as borderline: ``"pair"`` or ``"hull"``.
    """

    thetas: np.ndarray
    accepted: np.ndarray
    borderline: np.ndarray
    outlier: np.ndarray
    accuracy: np.ndarray | None
    n: int
    rule: str


def kinds_by_threshold(
    model: PrototypeModel,
    X: ArrayLike,
    y: ArrayLike | None = None,
    *,
    thetas: ArrayLike | None = None,
    rule: str = "pair",
) -> KindsByThreshold:
    """Counts the rows of each kind at each of ``thetas``.

    Parameters
    ----------
    model : PrototypeModel
        The classifier, such as a fitted GMLVQ's ``model_``.
    X : array-like of shape (rows, features)
        The rows.
    y : array-like of shape (rows,), optional
        The true classes.
    thetas : array-like, optional
        Thresholds strictly between 0 and 1. By default 0.01, 0.02, …, 0.99.
    rule : {"pair", "hull"}, default "pair"
        What counts as borderline; see `PrototypeModel.explain`.

    Returns
    -------
    KindsByThreshold
        The counts and the observed accuracy, with the thresholds in ascending order.

    Raises
    ------
    ValueError
        If an argument is out of range, ``X`` is empty or not finite, or ``y`` does not fit the rows
        or holds none of the model's classes.

    References
    ----------
    Brinkrolf, Vaquet, Hinder and Hammer, "Causes of Rejects in Prototype-based Classification",
    Figure 2a.

    Examples
    --------
    >>> model = PrototypeModel([[0, 0], [2, 0]], ["a", "b"])
    >>> X, y = [[0.1, 0], [0.9, 0.1], [0.5, 9]], ["a", "b", "a"]
    >>> result = kinds_by_threshold(model, X, y, thetas=[0.1, 0.5])
    >>> result.accepted, result.borderline, result.outlier, result.accuracy
    (array([2, 1]), array([0, 1]), array([1, 1]), array([0.5, 1. ]))
    """
    X = checked_rows(model, X)
    thetas = _checked_thetas(thetas)
    wrong = None if y is None else wrong_rows(model, X, y)
    counts = [model.explain(X, theta, rule=rule).counts for theta in thetas]
    accepted, borderline, outlier = (np.array([row[kind] for row in counts]) for kind in KINDS)
    accuracy = None
    if wrong is not None:
        right = np.sort(model.relsim(X)[~wrong])
        hits = len(right) - np.searchsorted(right, thetas)
        accuracy = hits / np.where(accepted > 0, accepted, np.nan)
    return KindsByThreshold(thetas, accepted, borderline, outlier, accuracy, len(X), rule)


def _checked_thetas(thetas: ArrayLike | None) -> np.ndarray:
    if thetas is None:
        return np.arange(1, 100) / 100
    given = finite_array("thetas", thetas, 1).tolist()
    if not given:
        raise ValueError("thetas must hold at least one threshold, got none")
    return np.unique([open_fraction("each of thetas", theta) for theta in given])
