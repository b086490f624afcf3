"""Class labels of any kind, turned into positions in a tuple of classes."""

from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reject_geometry._common.arrays import as_labels

MAX_CLASSES = 5_000  # a certificate's table has a cell for each pair of classes

Label = Any
Classes = tuple[Label, ...]
# The class without a condition and the one with it, in lower case.
USUAL_PAIRS = [("0", "1"), ("-1", "1"), ("no", "yes"), ("negative", "positive"), ("neg", "pos")]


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
            f"got {truth.item(0)!r} and {prediction.item(0)!r} in row 0"
        )
    return truth, prediction


def as_classes(classes: ArrayLike) -> Classes:
    names = tuple(
        str(c) if isinstance(c, str) else c for c in as_labels("classes", classes).tolist()
    )
    if not 1 <= len(names) <= MAX_CLASSES:
        raise ValueError(f"there must be 1 to {MAX_CLASSES:,} classes, got {len(names):,}")
    if len(set(names)) < len(names):
        raise ValueError(f"classes must all differ, got {listed(names)}")
    return names


def classes_in(*labels: NDArray[Any]) -> Classes:
    return as_classes(sorted(set().union(*map(_distinct, labels))))


def _distinct(labels: NDArray[Any]) -> list[Label]:
    if labels.dtype == object:
        return list(map(str, set(labels)))
    if _are_small_numbers(labels):
        return np.flatnonzero(np.bincount(labels.astype(np.intp, copy=False))).tolist()
    return np.unique(labels).tolist()


def class_positions(name: str, labels: NDArray[Any], classes: Classes) -> NDArray[np.intp]:
    positions = _positions_or_minus_one(labels, classes)
    if positions.min(initial=0) < 0:
        row = int(np.argmin(positions))
        raise ValueError(
            f"{name} has {labels.item(row)!r} in row {row}, "
            f"which is not among classes {listed(classes)}"
        )
    return positions


def _positions_or_minus_one(labels: NDArray[Any], classes: Classes) -> NDArray[np.intp]:
    position = {label: i for i, label in enumerate(classes)}
    if labels.dtype == object:
        return np.fromiter(map(position.get, labels, repeat(-1)), np.intp, len(labels))
    if _are_small_numbers(labels):
        table = [position.get(label, -1) for label in range(int(labels.max()) + 1)]
        are_positions = table == list(range(len(table)))  # then millions of rows need no copy
        return labels.astype(np.intp, copy=False) if are_positions else np.array(table)[labels]
    known = np.array(classes)
    if _is_text(known) != _is_text(labels):
        return np.full(len(labels), -1)
    order = np.argsort(known)
    nearest = order[np.searchsorted(known[order], labels).clip(max=len(known) - 1)]
    return np.where(known[nearest] == labels, nearest, -1)


def _are_small_numbers(labels: NDArray[Any]) -> bool:
    """Such labels index a table, which is ten times as fast as searching for them."""
    is_whole = labels.dtype.kind in "iu" and len(labels) > 0
    return bool(is_whole and labels.min() >= 0 and labels.max() <= MAX_CLASSES)


def listed(classes: Classes, most: int = 12) -> str:
    return "[" + ", ".join(map(repr, classes[:most])) + (", ...]" if len(classes) > most else "]")


def _is_text(labels: NDArray[Any]) -> bool:
    return labels.dtype.kind in "OUST"
