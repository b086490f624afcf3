"""Learns the centres and shapes of the known classes, for `Novelty`.

No choice here bears on the false-alarm rate, only on how many unknown rows are caught.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from reject_geometry._common.arrays import Floats, Ints

LEAST_ROWS = 5  # different ones behind a centre, so that it does not just repeat one
_MOST_ROWS = 2000  # of a class; more add time and little else
_ROWS_PER_CENTER = 20
_MOST_CENTERS = 64  # over all classes, though each has at least one
_MOST_AXES = 32
_BORROWED_ROWS = 10  # the weight of all classes' covariance in that of one class
_LEAST_VARIANCE = 0.1  # of the features' mean variance, for one that is constant within classes


class ClassShapes(NamedTuple):
    """The arrays of `Novelty`, in its order."""

    centers: Floats
    owners: Ints
    scale: Floats
    axes: Floats
    gains: Floats
    weights: Floats


def class_shapes(X: Floats, codes: Ints, rng: Generator) -> ClassShapes:
    if len(X) < LEAST_ROWS or (X[0] == X).all():
        raise ValueError(
            f"the novelty test needs at least {LEAST_ROWS} training rows, not all equal, "
            f"got {len(X)} of which {len(np.unique(X, axis=0))} differ"
        )
    groups = _groups(X, codes, rng)
    residuals = [rows - rows.mean(axis=0) for rows in groups]
    within = np.vstack(residuals).var(axis=0)
    floor = _LEAST_VARIANCE * within.mean()
    scale = np.sqrt(within + floor)
    # Features that part the known classes are the likeliest to part an unknown one too.
    separation = np.sqrt(np.vstack(groups).var(axis=0) + floor) / scale
    axes, gains = _axes_and_gains([rows / scale for rows in residuals], rng)
    # Equal volumes, or the widest class would be the nearest to every strange row.
    volumes = np.exp(-np.log(gains).sum(axis=1) / len(scale))
    most = max(_MOST_CENTERS // len(groups), 1)
    centers = [_centers(rows, most, rng) for rows in groups]
    owners = np.repeat(np.arange(len(groups)), [len(own) for own in centers])
    weights = np.outer(volumes, separation)
    return ClassShapes(np.vstack(centers), owners, scale, axes, gains, weights)


def _groups(X: Floats, codes: Ints, rng: Generator) -> list[Floats]:
    """Each class's different rows. A class with too few of them joins the nearest with enough."""
    classes = [_different(X[codes == code], rng) for code in range(codes.max() + 1)]
    groups = [rows for rows in classes if len(rows) >= LEAST_ROWS]
    if not groups:
        return [_different(X, rng)]
    means = np.array([rows.mean(axis=0) for rows in groups])
    for rows in classes:
        if len(rows) < LEAST_ROWS:
            nearest = np.linalg.norm(means - rows.mean(axis=0), axis=1).argmin()
            groups[nearest] = np.unique(np.vstack([groups[nearest], rows]), axis=0)
    return groups


def _different(rows: Floats, rng: Generator) -> Floats:
    rows = np.unique(rows, axis=0)
    return rows if len(rows) <= _MOST_ROWS else rng.choice(rows, _MOST_ROWS, replace=False)


def _axes_and_gains(residuals: list[Floats], rng: Generator) -> tuple[Floats, Floats]:
    """The inverse root of each class's covariance, shrunk to that of all and to the identity."""
    pooled = np.vstack(residuals)
    ridge = np.mean(pooled**2)
    # Few axes for the rows, since a full set would span them.
    rank = min(max(len(pooled) // 2, 1), pooled.shape[1], _MOST_AXES)
    spreads, directions = _leading(pooled, rank, rng)
    borrowed = np.sqrt(_BORROWED_ROWS / len(pooled)) * spreads[:, None] * directions
    axes = []
    gains = []
    for rows in residuals:
        spreads, directions = _leading(np.vstack([rows, borrowed]), rank, rng)
        variances = spreads**2 / (len(rows) + _BORROWED_ROWS)
        axes.append(directions)
        gains.append(np.sqrt(ridge / (ridge + variances)))
    return np.array(axes), np.array(gains)


def _leading(rows: Floats, rank: int, rng: Generator) -> tuple[Floats, Floats]:
    from sklearn.utils.extmath import randomized_svd

    return randomized_svd(rows, rank, n_iter=2, random_state=_seed(rng))[1:]


def _centers(rows: Floats, most: int, rng: Generator) -> Floats:
    """The means of k-means clusters. The rows of a small cluster go to the nearest other."""
    from sklearn.cluster import KMeans

    size = min(len(rows) // _ROWS_PER_CENTER, most)
    if size < 2:
        return rows.mean(axis=0, keepdims=True)
    clusters = KMeans(size, n_init=1, random_state=_seed(rng)).fit(rows)
    kept = np.flatnonzero(np.bincount(clusters.labels_) >= LEAST_ROWS)
    nearest_kept = kept[clusters.transform(rows)[:, kept].argmin(axis=1)]
    labels = np.where(np.isin(clusters.labels_, kept), clusters.labels_, nearest_kept)
    return np.array([rows[labels == label].mean(axis=0) for label in kept])


def _seed(rng: Generator) -> int:
    return int(rng.integers(2**32))
