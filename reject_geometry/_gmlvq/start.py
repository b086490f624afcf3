"""Where training starts."""

import numpy as np


def initial_prototypes(
    X: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray,
    sizes: np.ndarray,
    random: np.random.RandomState,
) -> np.ndarray:
    """Each class's mean, or its k-means centres."""
    shares = (codes == np.arange(len(sizes))[:, None]) * weights
    means = shares @ X / shares.sum(axis=1, keepdims=True)
    prototypes = np.vstack(
        [
            _centers(X[codes == c], weights[codes == c], size, random) if size > 1 else means[c]
            for c, size in enumerate(sizes)
        ]
    )
    # Classes can share a mean, and the gradient cannot part prototypes that coincide.
    if len({point.tobytes() for point in prototypes.round(6) + 0.0}) < len(prototypes):
        prototypes += 0.05 * random.standard_normal(prototypes.shape)
    return prototypes


def _centers(
    X: np.ndarray, weights: np.ndarray, size: int, random: np.random.RandomState
) -> np.ndarray:
    from sklearn.cluster import KMeans

    distinct, inverse = np.unique(X, axis=0, return_inverse=True)
    if len(distinct) <= size:
        return np.resize(distinct, (size, X.shape[1]))
    clusters = KMeans(size, n_init=3, random_state=random)
    return clusters.fit(distinct, sample_weight=np.bincount(inverse, weights)).cluster_centers_


def initial_omega(
    X: np.ndarray, weights: np.ndarray, prototypes: np.ndarray, rank: int
) -> np.ndarray:
    """The identity or, at limited rank, the directions in which the prototypes spread most."""
    if rank == X.shape[1]:
        return np.eye(rank) / np.sqrt(rank)
    spread = prototypes - prototypes.mean(axis=0)
    scatter = spread.T @ spread / len(spread) + 1e-3 * (X.T * weights) @ X / weights.sum()
    return np.linalg.eigh(scatter)[1].T[::-1][:rank] / np.sqrt(rank)
