"""GMLVQ as a scikit-learn classifier and transformer."""

import sys
from collections.abc import Sequence
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data
from threadpoolctl import ThreadpoolController

from reject_geometry._gmlvq.cost import Cost
from reject_geometry._gmlvq.size import check_size
from reject_geometry._gmlvq.span import Span
from reject_geometry._gmlvq.start import initial_omega, initial_prototypes
from reject_geometry._model import PrototypeModel

from .._common.arrays import Floats, Mask, check_finite, finite_array
from .._common.checks import count, one_of
from .._common.progress import progress

_LEAST_PENALTY = 0.02  # keeps Ω from collapsing, however many rows there are
_THREAD_POOLS = ThreadpoolController()  # finding them takes longer than a small fit


class GMLVQ(ClassNamePrefixFeaturesOutMixin, ClassifierMixin, TransformerMixin, BaseEstimator):
    """Generalised matrix LVQ: learns prototypes and the map Ω of their distance.

    Training works on standardised features, and the results are in the units of ``X``.

    Parameters
    ----------
    prototypes_per_class : int or sequence of int, default 1
        One number, or one for each of the sorted classes.
    random_state : int, numpy.random.RandomState or None, default None
        Seeds k-means, and the nudge that parts prototypes which start at one point.
    n_components : int, optional
        The rows of Ω, which limit its rank. By default, one a feature that varies.
    regularization : float or "auto", default "auto"
        The weight of the log-determinant penalty. At 0, Ω collapses to a low rank. ``"auto"`` is
        features / (2 · rows) and at least 0.02, since few rows overfit Ω.
    initial_prototypes : array-like of shape (prototypes, features), optional
        Where training starts, class by class. By default class means or k-means.
    max_iter : int, default 100
        The most steps that L-BFGS takes.
    tol : float, default 1e-4
        Training stops when a step lowers the cost by no more than this.

    Attributes
    ----------
    model_ : PrototypeModel
        The trained model, which explains rejects.
    prototypes_, prototype_labels_, omega_ : ndarray
        Its parts.
    classes_ : ndarray
        The sorted classes.
    regularization_ : float
        The weight that was used.
    n_iter_ : int
        The steps taken.

    References
    ----------
    Schneider, Biehl and Hammer (2009), "Adaptive Relevance Matrices in Learning Vector
    Quantization".

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> GMLVQ(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.95
    True
    """

    def __init__(
        self,
        prototypes_per_class: int | Sequence[int] = 1,
        random_state: int | np.random.RandomState | None = None,
        *,
        n_components: int | None = None,
        regularization: float | str = "auto",
        initial_prototypes: ArrayLike | None = None,
        max_iter: int = 100,
        tol: float = 1e-4,
    ) -> None:
        self.prototypes_per_class = prototypes_per_class
        self.random_state = random_state
        self.n_components = n_components
        self.regularization = regularization
        self.initial_prototypes = initial_prototypes
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learns the prototypes and Ω.

        Parameters
        ----------
        X : array-like of shape (rows, features)
            The rows.
        y : array-like of shape (rows,)
            The true classes.
        sample_weight : array-like of shape (rows,), optional
            A weight of 2 counts as two copies of the row.

        Returns
        -------
        GMLVQ
            This estimator, fitted.

        Raises
        ------
        ValueError
            If a parameter or a weight is out of range, ``X`` is not finite or has no feature that
            varies, or ``y`` holds only one class. Also if there are over 2,000 prototypes and more
            than rows, or training would need over 4 GB beyond ten times the size of ``X``.
        """
        rows, labels = validate_data(self, X, y, dtype=float)
        if labels.dtype.kind not in "iubU":  # these are classes, and the check is slow
            check_classification_targets(labels)
        weights = _checked_weights(sample_weight, len(rows))
        if not weights.all():
            rows, labels, weights = rows[weights > 0], labels[weights > 0], weights[weights > 0]
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise ValueError(f"y must hold at least two classes, got one class: {classes.tolist()}")
        sizes = self._sizes(len(classes))
        varies, center, scale, standard = _standardize(rows, weights)
        rank = self._rank(len(scale))
        check_size(len(rows), len(scale), sum(sizes.tolist()), rank)
        prototype_codes = np.repeat(np.arange(len(classes)), sizes)

        if self.initial_prototypes is None:
            random = check_random_state(self.random_state)
            prototypes = initial_prototypes(standard, codes, weights, sizes, random)
        else:
            prototypes = (self._given_prototypes(prototype_codes) - center)[:, varies] / scale
        span = Span(standard, prototypes, rank)
        start = span.start(initial_omega(span.X, weights, span.prototypes, span.inner_rank))
        self.regularization_ = self._penalty(len(scale), weights)
        cost = Cost(span.X, codes, weights, prototype_codes, self.regularization_, span.outer_rank)
        steps = count("max_iter", self.max_iter, 0, sys.maxsize)
        best, self.n_iter_ = _descend(cost, start, steps, _not_negative("tol", self.tol))

        prototypes, omega = span.lifted(*cost.split(best), cost.outer_norm(best))
        raw_prototypes = np.tile(center, (len(prototypes), 1))
        raw_prototypes[:, varies] += prototypes * scale
        raw_omega = _widened(omega * (scale.min() / scale), varies)
        raw_omega /= np.linalg.norm(raw_omega)
        self.model_ = PrototypeModel(raw_prototypes, classes[prototype_codes], raw_omega)
        self.classes_ = classes
        self.prototype_labels_ = self.model_.labels
        self.prototypes_ = self.model_.prototypes
        self.omega_ = self.model_.omega
        self._n_features_out = len(omega)
        return self

    @property
    def relevance_matrix_(self) -> np.ndarray:
        """ΩᵀΩ, with trace 1. Its diagonal compares features only on a shared scale."""
        return self.omega_.T @ self.omega_

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class of each row's nearest prototype.

        Parameters
        ----------
        X : array-like of shape (rows, features)
            The rows.

        Returns
        -------
        ndarray of shape (rows,)
            One of ``classes_`` for each row.

        Raises
        ------
        sklearn.exceptions.NotFittedError
            Before `fit`.
        ValueError
            If ``X`` is not finite, or has other features than in `fit`.
        """
        rows = self._checked_rows(X)
        return self.model_.predict(rows)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """RelSim strengths by class; for two classes, that of the second.

        Parameters
        ----------
        X : array-like of shape (rows, features)
            The rows.

        Returns
        -------
        ndarray of shape (rows, classes), or (rows,) for two classes
            From −1 to 1; see `PrototypeModel.strengths`.

        Raises
        ------
        sklearn.exceptions.NotFittedError
            Before `fit`.
        ValueError
            If ``X`` is not finite, or has other features than in `fit`.
        """
        rows = self._checked_rows(X)
        strengths = self.model_.strengths(rows)
        return strengths[:, 1] if len(self.classes_) == 2 else strengths

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The rows after Ω.

        Parameters
        ----------
        X : array-like of shape (rows, features)
            The rows.

        Returns
        -------
        ndarray of shape (rows, components)
            Coordinates in which the learned distance is Euclidean.

        Raises
        ------
        sklearn.exceptions.NotFittedError
            Before `fit`.
        ValueError
            If ``X`` is not finite, or has other features than in `fit`.
        """
        rows = self._checked_rows(X)
        return self.model_.project(rows)

    def _checked_rows(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "model_")
        return validate_data(self, X, dtype=float, reset=False)

    def _sizes(self, n_classes: int) -> np.ndarray:
        given = np.atleast_1d(self.prototypes_per_class).tolist()
        if len(given) not in (1, n_classes):
            raise ValueError(
                f"prototypes_per_class must be one number or {n_classes}, one for each class, "
                f"got {self.prototypes_per_class!r}"
            )
        return np.resize([count("prototypes_per_class", size) for size in given], n_classes)

    def _rank(self, n_varying: int) -> int:
        if self.n_components is None:
            return n_varying
        rank = count("n_components", self.n_components)
        if rank > self.n_features_in_:
            raise ValueError(
                f"n_components must be at most n_features={self.n_features_in_}, got {rank}"
            )
        return min(rank, n_varying)

    def _penalty(self, n_varying: int, weights: np.ndarray) -> float:
        if not isinstance(self.regularization, str):
            return _not_negative("regularization", self.regularization)
        one_of("regularization", self.regularization, ("auto",))
        n_rows = max(float(weights.sum()), len(weights))  # weights that sum to 1 are not one row
        return max(n_varying / (2 * n_rows), _LEAST_PENALTY)

    def _given_prototypes(self, codes: np.ndarray) -> np.ndarray:
        given = finite_array("initial_prototypes", np.asarray(self.initial_prototypes), 2)
        shape = (len(codes), self.n_features_in_)
        if given.shape != shape:
            raise ValueError(f"initial_prototypes must have shape {shape}, got {given.shape}")
        return PrototypeModel(given, codes).prototypes  # which refuses coincident ones


def _descend(cost: Cost, start: np.ndarray, max_iter: int, tol: float) -> tuple[np.ndarray, int]:
    """The parameters that L-BFGS reaches, and the steps taken."""
    if max_iter == 0:  # scipy would take one step
        return start, 0
    options = {"maxiter": max_iter, "maxfun": np.inf, "ftol": tol, "gtol": 0}
    # numpy and scipy each bring a BLAS, whose idle threads slow the other's several times over.
    with _THREAD_POOLS.limit(limits=1, user_api="blas"), progress("Training") as advance:
        result = minimize(
            cost, start, jac=True, method="L-BFGS-B", options=options, callback=lambda _: advance()
        )
    return result.x, result.nit


def _standardize(X: Floats, weights: Floats) -> tuple[Mask, Floats, Floats, Floats]:
    """Which features vary, all the means, the varying ones' deviations, and those standardised."""
    shares = weights / weights.sum()
    with np.errstate(over="ignore", invalid="ignore"):
        shifted = X - X[0]  # so that a constant feature is exactly 0
        mean = shares @ shifted
        shifted -= mean
        scale = check_finite("the spread of X", np.sqrt(shares @ shifted**2))
    varies = scale > 0
    if not varies.any():
        raise ValueError(f"X must have a feature that varies, got {len(X)} equal rows")
    standard = shifted if varies.all() else shifted[:, varies]
    standard /= scale[varies]
    return varies, X[0] + mean, scale[varies], standard


def _widened(omega: Floats, varies: Mask) -> Floats:
    """Ω with a column of zeros for each constant feature."""
    if varies.all():
        return np.ascontiguousarray(omega)
    wide = np.zeros((len(omega), len(varies)))
    wide[:, varies] = omega
    return wide


def _checked_weights(sample_weight: ArrayLike | None, n: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(n)
    weights = finite_array("sample_weight", sample_weight, 1)
    if len(weights) != n or weights.min() < 0 or not weights.any():
        raise ValueError(
            f"sample_weight must be {n} weights, none negative and not all zero, "
            f"got {len(weights)}: {np.array2string(weights, threshold=6)}"
        )
    return weights


def _not_negative(name: str, value: float) -> float:
    if not isinstance(value, Real) or not 0 <= value < np.inf:
        raise ValueError(f"{name} must be a finite number, at least 0, got {value!r}")
    return float(value)
