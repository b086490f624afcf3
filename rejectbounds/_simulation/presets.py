"""Worlds that are ready to use."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn import datasets

from reject_geometry._common.checks import count, number_between, one_of, open_fraction

from .mixture import GaussianMixture
from .world import Population, World

MAX_FEATURES = 200
OUTLIER_VARIANCE = 25.0


def two_gaussians(
    n_features: int = 2,
    *,
    separation: float = 2.5,
    prior: float = 0.5,
    label_noise: float = 0.0,
    outliers: float = 0.0,
    name: str = "two_gaussians",
) -> GaussianMixture:
    """Two classes of unit variance whose means are ``separation`` apart along the first feature.

    Parameters
    ----------
    n_features : int
        The columns of a row.
    separation : float
        The distance between the means.
    prior : float
        The share of class 1.
    label_noise : float
        The chance that a row's label is flipped.
    outliers : float
        The share of rows that are five times as wide, and whose labels tell nothing.
    name : str
        How results refer to it.

    Returns
    -------
    GaussianMixture
        The Bayes risk of the plain case is Φ(−separation / 2).

    Examples
    --------
    >>> round(two_gaussians(separation=2).bayes_risk(), 3)
    0.159
    """
    means = np.zeros((4, count("n_features", n_features, high=MAX_FEATURES)))
    means[:2, 0] = np.array([-0.5, 0.5]) * _checked_separation(separation)
    priors = np.array([1 - open_fraction("prior", prior), prior])
    wide = 0.0 if outliers == 0 else open_fraction("outliers", outliers)
    used = slice(4 if wide else 2)
    return GaussianMixture(
        means[used],
        np.array([0, 1, 0, 1])[used],
        weights=np.outer([1 - wide, wide], priors).ravel()[used],
        covariances=np.repeat([1, OUTLIER_VARIANCE], 2)[used],
        label_noise=label_noise,
        name=name,
    )


def several_classes(
    n_classes: int = 3, *, separation: float = 3.0, name: str = "several_classes"
) -> GaussianMixture:
    """Classes of unit variance on a circle in the plane.

    Parameters
    ----------
    n_classes : int
        From 2 to 100.
    separation : float
        The distance between neighbouring means.
    name : str
        How results refer to it.

    Returns
    -------
    GaussianMixture
        With one component a class.
    """
    m = count("n_classes", n_classes, low=2, high=100)
    angles = 2 * np.pi * np.arange(m) / m
    radius = _checked_separation(separation) / (2 * np.sin(np.pi / m))
    means = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return GaussianMixture(means, np.arange(m), name=name)


def multimodal(*, minor_share: float = 0.1, name: str = "multimodal") -> GaussianMixture:
    """Two classes in the plane, each with a minor mode on the other's side.

    Parameters
    ----------
    minor_share : float
        The share of each class that lies in its minor mode.
    name : str
        How results refer to it.

    Returns
    -------
    GaussianMixture
        One prototype a class cannot fit them, and is then wrong on whole clusters.
    """
    minor = open_fraction("minor_share", minor_share)
    means = np.array([[-1.5, 0], [1.5, 0], [3, 3], [-3, 3]])
    weights = [1 - minor, 1 - minor, minor, minor]
    return GaussianMixture(means, [0, 1, 0, 1], weights=weights, name=name)


def _bundled(name: str) -> Population:
    return Population(*getattr(datasets, f"load_{name}")(return_X_y=True), name=name)


_NAMED: dict[str, Callable[..., World]] = {
    "two_gaussians": two_gaussians,
    "several_classes": several_classes,
    "unequal_priors": partial(two_gaussians, prior=0.15, separation=2.0),
    "label_noise": partial(two_gaussians, label_noise=0.02, separation=3.0),
    "outliers": partial(two_gaussians, outliers=0.1, separation=3.0),
    "multimodal": multimodal,
    "breast_cancer": _bundled,
    "wine": _bundled,
}
NAMES = tuple(_NAMED)


def named(name: str) -> World:
    """A world that is ready to use.

    Parameters
    ----------
    name : str
        One of ``NAMES``. The last two are scikit-learn's data sets, as populations.

    Returns
    -------
    World
        A `GaussianMixture` or a `Population`.

    Raises
    ------
    ValueError
        If the name is not known.

    Examples
    --------
    >>> named("wine")
    <Population 'wine': 13 features, 3 classes>
    """
    return _NAMED[one_of("name", name, NAMES)](name=name)


def checked_world(world: Any) -> World:
    if isinstance(world, str):
        return named(one_of("world", world, NAMES))
    if not isinstance(world, World):
        raise ValueError(
            "world must be a name in worlds.NAMES or a World, such as worlds.two_gaussians() or "
            f"worlds.Population(X, y), got {type(world).__name__}"
        )
    return world


def _checked_separation(separation: float) -> float:
    return number_between("separation", separation, 0, 1000, ends=True)
