"""The threshold θ: one number for all prototypes, or one for each."""

import reprlib

import numpy as np
from numpy.typing import ArrayLike

from reject_geometry._checks import read_only

from ._common.arrays import Floats, as_floats
from ._common.checks import open_fraction

Theta = float | Floats


def checked_theta(theta: ArrayLike, n_prototypes: int) -> Theta:
    """A number between 0 and 1, or an array in which 0 accepts every row and inf accepts none."""
    if not np.iterable(theta) or isinstance(theta, str | bytes):
        return open_fraction("theta", theta)
    values = as_floats("theta", theta, 1)
    if len(values) != n_prototypes:
        raise ValueError(
            f"theta must be one number or one for each of the {n_prototypes} prototypes, "
            f"got {len(values)}: {reprlib.repr(values.tolist())}"
        )
    if np.isnan(values).any():
        raise ValueError(
            f"theta must not be missing, got nan at theta[{np.isnan(values).argmax()}]"
        )
    if np.asarray(theta).dtype.kind in "bSU":
        raise ValueError(f"theta must hold numbers, got {theta!r}")
    if 0 < values[0] < 1 and (values == values[0]).all():
        return float(values[0])
    return read_only(np.where(values >= 1, np.inf, np.maximum(values, 0)))


def theta_at(theta: Theta, index: np.ndarray) -> Theta:
    """``theta[index]``, where one number stands for every entry."""
    return theta[index] if isinstance(theta, np.ndarray) else theta
