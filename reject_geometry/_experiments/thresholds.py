"""Figure 2a: how the three kinds and the accuracy change with θ."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from reject_geometry._experiments.inputs import checked_rows, wrong_rows
from reject_geometry._explain import KINDS, RULES, kind_codes
from reject_geometry._model import PrototypeModel

from .._common.arrays import finite_array
from .._common.checks import one_of, open_fraction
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
    one_of("rule", rule, RULES)
    search = model._search
    counts = np.zeros((len(KINDS), len(thetas)), np.intp)
    relsim, winner = np.empty(len(X)), np.empty(len(X), np.intp)
    for block in search.blocks(X):
        relsim[block.rows], winner[block.rows] = block.relsim, search.order[block.winner]
        for column, theta in enumerate(thetas):
            codes, _ = kind_codes(search, X[block.rows], block, theta, rule)
            counts[:, column] += [np.count_nonzero(codes == code) for code in range(len(KINDS))]
    accepted, borderline, outlier = counts
    accuracy = None
    if y is not None:
        right = np.sort(relsim[~wrong_rows(model, model.labels[winner], y)])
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
