"""Checks of arrays. Each error names the argument, the rule and the value."""

from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]


def refuse_masked(name: str, values: Any) -> None:
    """numpy drops a mask on conversion, and would use the values hidden behind it."""
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        row = np.argwhere(np.atleast_1d(values.mask))[0, 0]
        raise ValueError(f"{name} must have a value in every row, got a masked one in row {row}")


def as_floats(name: str, values: ArrayLike, ndim: int) -> Floats:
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


def check_finite(name: str, array: Floats) -> Floats:
    finite = np.isfinite(array)
    if not finite.all():
        position = tuple(np.argwhere(~finite)[0])
        where = ", ".join(map(str, position))
        raise ValueError(f"{name} must be finite, got {array[position]} at {name}[{where}]")
    return array


def finite_array(name: str, values: ArrayLike, ndim: int) -> Floats:
    return check_finite(name, as_floats(name, values, ndim))


def check_width(name: str, array: Floats, n_features: int) -> Floats:
    if array.shape[-1] != n_features:
        raise ValueError(
            f"{name} must have {n_features} features like the prototypes, got shape {array.shape}"
        )
    return array


def as_rows(X: ArrayLike, n_features: int) -> Floats:
    """``X`` as a float matrix of the right width, which may still hold NaN."""
    return check_width("X", as_floats("X", X, 2), n_features)


def as_labels(name: str, values: ArrayLike, *, any_kind: bool = False) -> NDArray[Any]:
    """One array of numbers or of text, with no label missing.

    With ``any_kind``, dates, bytes and other objects pass too, in the type that numpy gives them.
    """
    refuse_masked(name, values)
    # numpy would turn a list of text and NaN into text throughout.
    labels = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    if labels.ndim != 1:
        raise ValueError(f"{name} must hold one label a row, got shape {labels.shape}")
    if labels.dtype == object and any_kind:
        _refuse_non_labels(name, labels)
        labels = np.asarray(values)
    elif labels.dtype == object:
        labels = _of_one_kind(name, labels)
    if labels.dtype.kind == "f" and not np.isfinite(labels).all():
        row = int(np.argmin(np.isfinite(labels)))
        raise ValueError(f"{name} must have a label in every row, got {labels[row]} in row {row}")
    return labels


def _refuse_non_labels(name: str, labels: NDArray[Any]) -> None:
    for row, label in enumerate(labels):
        if np.ndim(label) or (isinstance(label, float | np.floating) and not np.isfinite(label)):
            raise ValueError(f"{name} must have one label in every row, got {label} in row {row}")


def _of_one_kind(name: str, labels: NDArray[Any]) -> NDArray[Any]:
    """Numbers get a numeric type. Text stays as objects, lest one long label widen all."""
    types = set(map(type, labels))
    kind = str if any(issubclass(t, str) for t in types) else Number | np.bool_
    if not all(issubclass(t, kind) for t in types):
        row = next(i for i, label in enumerate(labels) if not isinstance(label, kind))
        raise ValueError(
            f"{name} must be all text or all numbers, none missing, "
            f"got {labels[row]!r} in row {row}"
        )
    return labels if kind is str else np.array(labels.tolist())
