"""The checks on the rows that train and certify a model. Its own scores need none."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reject_geometry._common.arrays import Ints

from .._core import content
from .._core.checks import stop
from .._core.checks.copies import copies
from .._core.checks.repeats import repeating_index, repeats
from .._core.missing import is_gap
from .encoding import columns_of


def check_rows(
    X: Any,
    labels: NDArray[Any],
    groups: Ints | None = None,
    columns: Mapping[str, NDArray[Any]] | None = None,
    given: tuple[Any, ...] = (),
) -> None:
    """Stop if one case may lie on both sides of a split.

    ``columns`` are by default a frame's. ``given`` are further arguments that may have an index.
    """
    classes = np.unique(labels, return_inverse=True)[1]
    stop(repeats(plain_columns(X) if columns is None else columns, classes, groups=groups))
    copied = None
    if groups is None and len(labels):
        rows = content.signatures([content.as_codes(X)])
        copied = copies((rows >> np.uint64(11)).astype(float), classes)
    # Copied rows bring their index along, which is no second fault.
    stop(copied or repeating_index(classes, X, *given, groups=groups))


def plain_columns(X: Any) -> dict[str, NDArray[Any]]:
    """A frame's columns, as numbers or as text."""
    if not (hasattr(X, "columns") and hasattr(X, "__array__")):
        return {}
    return {
        str(name): cells if cells.dtype.kind in "biuf" else _as_text(cells)
        for name, cells in zip(X.columns, columns_of(X), strict=True)
    }


def _as_text(cells: NDArray[Any]) -> NDArray[Any]:
    return np.array([None if np.ndim(it) or is_gap(it) else str(it) for it in cells], object)
