"""Gaussian mixtures, whose posteriors and least risks are known."""

import hashlib

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from reject_geometry._common.arrays import Floats, as_labels, finite_array
from reject_geometry._common.checks import fraction

from .world import Drawn, World, encoded

BLOCK_ROWS = 2**14
INTEGRATION_POINTS = 2**16  # for each component


class GaussianMixture(World):
    """A world of Gaussian components, each of one class.

    Parameters
    ----------
    means : array-like
        Of shape (components, features).
    labels : array-like
        The class of each component. A class may have several.
    weights : array-like, optional
        The components' shares, in any unit; equal by default.
    covariances : float or array-like
        One variance for all, one for each component, or a matrix for each.
    label_noise : float
        The chance that a row's label is replaced by another class, at random.
    name : str
        How results refer to it.

    Raises
    ------
    ValueError
        If the shapes disagree, or a weight or a covariance is not positive.

    Examples
    --------
    >>> world = GaussianMixture([[-1.0], [1.0]], ["a", "b"])
    >>> round(world.bayes_risk(), 4), round(world.chow_risk(0.2), 4)
    (0.1587, 0.1121)
    """

    def __init__(
        self,
        means: ArrayLike,
        labels: ArrayLike,
        *,
        weights: ArrayLike | None = None,
        covariances: ArrayLike = 1.0,
        label_noise: float = 0.0,
        name: str = "mixture",
    ) -> None:
        self._means = finite_array("means", means, 2).copy()
        self.classes, self._codes = encoded("labels", as_labels("labels", labels))
        k, self.n_features = self._means.shape
        if len(self._codes) != k or not self.n_features:
            raise ValueError(
                f"means must have a row for each of {len(self._codes)} labels and at least one "
                f"column, got shape {self._means.shape}"
            )
        self.name = str(name)
        self._noise = fraction("label_noise", label_noise)
        self._weights = _shares(np.ones(k) if weights is None else weights, k)
        self._roots = _cholesky_factors(covariances, k, self.n_features)

    def posterior(self, X: ArrayLike) -> Floats:
        """The probability of each class given each row.

        Parameters
        ----------
        X : array-like
            Of shape (rows, features).

        Returns
        -------
        ndarray
            Of shape (rows, classes).
        """
        rows = finite_array("X", X, 2)
        if rows.shape[1] != self.n_features:
            raise ValueError(f"X must have {self.n_features} features, got shape {rows.shape}")
        return self._posterior(rows)

    def bayes_risk(self) -> float:
        """The least error rate of any classifier that answers every row.

        Returns
        -------
        float
            As accurate as `chow_risk`.
        """
        return self.chow_risk(1)

    def chow_risk(self, reject_cost: float) -> float:
        """The least risk R₂ of any classifier and rejector, which is that of Chow's rule.

        Parameters
        ----------
        reject_cost : float
            The cost of a reject, where an error costs 1.

        Returns
        -------
        float
            Integrated over fixed Sobol points: good to 10⁻⁴ in the plane, and to about 10⁻³ with
            many features.

        References
        ----------
        Chow, "On Optimum Recognition Error and Reject Tradeoff".
        """
        from scipy.stats import qmc

        gamma = fraction("reject_cost", reject_cost)
        sobol = qmc.Sobol(self.n_features, seed=0).random(INTEGRATION_POINTS)
        normal = ndtri(sobol + 2.0**-31)  # the middles of Sobol's cells, so never 0
        losses = [
            np.minimum(1 - self._posterior(mean + normal @ root.T).max(axis=1), gamma).mean()
            for mean, root in zip(self._means, self._roots, strict=True)
        ]
        return float(self._weights @ losses)

    def _label_chances(self) -> Floats:
        """The probability of each class given each component."""
        own = self._codes[:, None] == np.arange(len(self.classes))
        return np.where(own, 1 - self._noise, self._noise / (len(self.classes) - 1))

    def _posterior(self, X: Floats) -> Floats:
        columns = np.ascontiguousarray(X.T)
        log_joint = np.empty((len(self._means), len(X)))
        for i, (mean, root) in enumerate(zip(self._means, self._roots, strict=True)):
            white = np.linalg.inv(root) @ (columns - mean[:, None])
            log_scale = np.log(self._weights[i]) - np.log(np.diag(root)).sum()
            log_joint[i] = log_scale - np.einsum("ij,ij->j", white, white) / 2
        joint = np.exp(log_joint - log_joint.max(axis=0))
        return (self._label_chances().T @ joint / joint.sum(axis=0)).T

    def _grouped(self, n: int, rng: np.random.Generator) -> Drawn:
        """``n`` rows, listed component by component."""
        sizes = rng.multinomial(n, self._weights)
        parts = [
            mean + rng.standard_normal((size, self.n_features)) @ root.T
            for mean, root, size in zip(self._means, self._roots, sizes, strict=True)
        ]
        y = np.repeat(self._codes, sizes)
        m = len(self.classes)
        flipped = rng.choice(n, rng.binomial(n, self._noise), replace=False)
        y[flipped] = (y[flipped] + rng.integers(1, m, size=len(flipped))) % m
        return Drawn(np.concatenate(parts), y)

    def _draw(self, n: int, rng: np.random.Generator) -> Drawn:
        return self._grouped(n, rng).take(rng.permutation(n))

    def _reference(self, rng: np.random.Generator) -> Drawn:
        block = self._grouped(BLOCK_ROWS, rng)
        return Drawn(block.X, block.y, posterior=self._posterior(block.X))

    def _digest(self) -> str:
        parts = self._means, self.classes[self._codes], self._weights, self._roots
        text = repr([part.tolist() for part in parts] + [self._noise])
        return hashlib.sha256(text.encode()).hexdigest()[:32]


def _shares(weights: ArrayLike, k: int) -> Floats:
    values = finite_array("weights", weights, 1)
    if len(values) != k or values.min() <= 0:
        raise ValueError(f"weights must be {k} positive numbers, got {values}")
    return values / values.sum()


def _cholesky_factors(covariances: ArrayLike, k: int, d: int) -> Floats:
    given = finite_array("covariances", covariances, np.ndim(covariances))
    if given.shape not in ((), (k,), (k, d, d)):
        raise ValueError(
            f"covariances must be a number or have shape {(k,)} or {(k, d, d)}, got {given.shape}"
        )
    matrices = given if given.ndim == 3 else np.resize(given, (k, 1, 1)) * np.eye(d)
    if not np.allclose(matrices, matrices.mT) or np.linalg.eigvalsh(matrices).min() <= 0:
        raise ValueError(
            "covariances must be symmetric and positive definite, "
            f"got {np.array2string(given, threshold=8)}"
        )
    return np.asarray(np.linalg.cholesky(matrices), dtype=float)
