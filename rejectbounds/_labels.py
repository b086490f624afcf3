"""Class labels of any kind, turned into positions in a tuple of classes."""

from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

MAX_CLASSES = 5_000  # a certificate's table has a cell for each pair of classes

Label = Any
Classes = tuple[Label, ...]


def as_labels(name: str, values: ArrayLike) -> NDArray[Any]:
    """One array of numbers or of text, with no label missing."""
    # numpy would turn a list of text and NaN into text throughout.
    labels = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    if labels.ndim != 1:
        raise ValueError(f"{name} must hold one label a row, got shape {labels.shape}")
    if labels.dtype == object:
        labels = _of_one_kind(name, labels.tolist())
    if labels.dtype.kind == "f" and not np.isfinite(labels).all():
        row = int(np.argmin(np.isfinite(labels)))
        raise ValueError(f"{name} must have a label in every row, got {labels[row]} in row {row}")
    return labels


def _of_one_kind(name: str, labels: list[Any]) -> NDArray[Any]:
    types = set(map(type, labels))
    kind = str if any(issubclass(t, str) for t in types) else Number | np.bool_
    if not all(issubclass(t, kind) for t in types):
        row = next(i for i, label in enumerate(labels) if not isinstance(label, kind))
        raise ValueError(
            f"{name} must be all text or all numbers, none missing, got {labels[row]!r} in row {row}"
        )
    return np.array(labels)


def as_label_pair(y_true: ArrayLike, y_pred: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
    truth, prediction = as_labels("y_true", y_true), as_labels("y_pred", y_pred)
    if len(truth) != len(prediction) or not len(truth):
        raise ValueError(
            "y_true and y_pred must have the same number of rows, at least one, "
            f"got {len(truth)} and {len(prediction)}"
        )
    if _is_text(truth) != _is_text(prediction):
        raise ValueError(
            "y_true and y_pred must both be text or both be numbers, "
            f"got {truth[0].item()!r} and {prediction[0].item()!r} in row 0"
        )
    return truth, prediction


def as_classes(classes: ArrayLike) -> Classes:
    names = tuple(as_labels("classes", classes).tolist())
    if not 1 <= len(names) <= MAX_CLASSES:
        raise ValueError(f"there must be 1 to {MAX_CLASSES:,} classes, got {len(names):,}")
    if len(set(names)) < len(names):
        raise ValueError(f"classes must all differ, got {listed(names)}")
    return names


def classes_in(*labels: NDArray[Any]) -> Classes:
    return as_classes(np.unique(np.concatenate([np.unique(part) for part in labels])))


def class_positions(name: str, labels: NDArray[Any], classes: Classes) -> NDArray[np.intp]:
    known = np.array(classes)
    if _is_text(known) == _is_text(labels):
        order = np.argsort(known)
        positions = order[np.searchsorted(known[order], labels).clip(max=len(known) - 1)]
        found = known[positions] == labels
    else:
        positions, found = np.zeros(len(labels), np.intp), np.zeros(len(labels), bool)
    if not found.all():
        row = int(np.argmin(found))
        raise ValueError(
            f"{name} has {labels[row].item()!r} in row {row}, "
            f"which is not among classes {listed(classes)}"
        )
    return positions


def listed(classes: Classes, most: int = 12) -> str:
    return "[" + ", ".join(map(repr, classes[:most])) + (", ...]" if len(classes) > most else "]")


def _is_text(labels: NDArray[Any]) -> bool:
    return labels.dtype.kind in "UST"
