"""Checks on what users pass in. Each error names the argument, the rule and the value."""

import math
from collections.abc import Collection
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike


def check_theta(theta: float, name: str = "theta") -> float:
    if not isinstance(theta, Real) or not 0 < theta < 1:
        raise ValueError(f"{name} must be a number strictly between 0 and 1, got {theta!r}")
    return float(theta)


def check_count(value: int, name: str, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or value < least:
        raise ValueError(f"{name} must be a whole number, at least {least}, got {value!r}")
    return int(value)


def check_choice(value: str, name: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, got {value!r}")
    return value


def as_floats(values: ArrayLike, name: str, ndim: int) -> np.ndarray:
    """``values`` as a float array of ``ndim`` dimensions, which may still hold NaN."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"got {array.dtype}")
        array = array.astype(float, copy=False)
        if isinstance(values, np.ma.MaskedArray):
            array = np.where(values.mask, np.nan, array)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be a dense array of real numbers: {error}") from None
    if array.ndim != ndim:
        raise ValueError(f"{name} must be {ndim}-dimensional, got shape {array.shape}")
    return array


def check_finite(array: np.ndarray, name: str) -> np.ndarray:
    finite = np.isfinite(array)
    if not finite.all():
        position = tuple(np.argwhere(~finite)[0])
        where = ", ".join(map(str, position))
        raise ValueError(f"{name} must be finite, got {array[position]} at {name}[{where}]")
    return array


def finite_array(values: ArrayLike, name: str, ndim: int) -> np.ndarray:
    return check_finite(as_floats(values, name, ndim), name)


def check_width(array: np.ndarray, name: str, n_features: int) -> np.ndarray:
    if array.shape[-1] != n_features:
        raise ValueError(
            f"{name} must have {n_features} features like the prototypes, got shape {array.shape}"
        )
    return array


def as_rows(X: ArrayLike, n_features: int) -> np.ndarray:
    """``X`` as a float matrix of the right width, which may still hold NaN."""
    return check_width(as_floats(X, "X", 2), "X", n_features)


def as_labels(labels: ArrayLike, name: str, length: int) -> np.ndarray:
    given = np.array(labels, dtype=object)  # or else a NaN among strings becomes the text "nan"
    if given.shape != (length,) or any(np.ndim(label) for label in given):
        raise ValueError(
            f"{name} must have shape ({length},), one a row, got {given.shape}: {given}"
        )
    for row, label in enumerate(given):
        if isinstance(label, float | np.floating) and not math.isfinite(label):
            raise ValueError(f"{name} must all name a class, got {label} at {name}[{row}]")
    return np.array(labels)


def read_only(array: np.ndarray) -> np.ndarray:
    copy = np.array(array, order="C")
    copy.flags.writeable = False
    return copy


def refuse_overflow(X: np.ndarray, what: str, *results: np.ndarray) -> None:
    if not all(np.isfinite(result).all() for result in results):
        raise ValueError(
            f"X must be small enough for its {what} to fit in floating point, "
            f"got values up to {np.abs(X).max():g}"
        )
