"""The checks on the features of any estimator, which may ignore some of the columns it is given."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import _safe_indexing

from reject_geometry._common.arrays import Floats, Ints

from .._core.checks import stop
from .._core.checks.features import Extent, feature_units, leak
from .._core.checks.identifiers import identifier
from .independence import plain_columns

Scorer = Callable[[Any], Floats]  # a fitted model's strengths for some rows

_PROBED_ROWS = 200


def check_leaks(X: Any, classes: Ints, scorer: Scorer) -> None:
    for position, (name, cells) in enumerate(_columns(X).items()):
        if finding := leak(name, cells, classes) or identifier(name, cells):
            stop(finding if _is_used(X, scorer, position) else None)


def extents_of(X: Any, classes: Ints) -> dict[str, Extent | None]:
    return {
        name: Extent.of(cells.astype(float), classes) if _are_numbers(cells) else None
        for name, cells in _columns(X).items()
    }


def check_units(X: Any, extents: dict[str, Extent | None], scorer: Scorer) -> None:
    columns = _columns(X)
    names = list(columns)
    if not columns.keys() & extents.keys() and len(columns) == len(extents):
        names = list(extents)  # an array in place of a frame, or the reverse
    suspects = {}
    for position, (name, cells) in enumerate(zip(names, columns.values(), strict=True)):
        seen = extents.get(name) if _are_numbers(cells) else None
        if seen and (finding := feature_units(name, cells.astype(float), seen)):
            suspects[position] = seen, finding
    # With the other suspects as they are, saturated scores would seem to depend on none.
    mended = {position: (seen.low + seen.high) / 2 for position, (seen, _) in suspects.items()}
    for position, (seen, finding) in suspects.items():
        ends = [mended | {position: end} for end in (seen.least, seen.greatest)]
        stop(finding if _is_used(X, scorer, position, ends) else None)


def _columns(X: Any) -> dict[str, NDArray[Any]]:
    """There are none in texts, images or a sparse matrix."""
    if isinstance(X, list) and X and all(np.ndim(it) == 1 and len(it) == len(X[0]) for it in X):
        X = np.array(X)
    if isinstance(X, np.ndarray) and X.ndim == 2:
        return {f"x{i}": cells for i, cells in enumerate(np.asarray(X).T)}
    return plain_columns(X)


def _are_numbers(cells: NDArray[Any]) -> bool:
    return cells.dtype.kind in "iuf"


def _is_used(X: Any, scorer: Scorer, position: int, trials: Sequence[dict[int, Any]] = ()) -> bool:
    """Whether two trials of values give other scores; by default, the column's own and reversed."""
    if hasattr(X, "columns") and not hasattr(X, "iloc"):
        return True  # another library's frame, which we cannot change
    X = X if hasattr(X, "iloc") else np.asarray(X)
    rows = _safe_indexing(X, np.random.default_rng(0).permutation(len(X))[:_PROBED_ROWS])
    own = rows.iloc[:, position].array if hasattr(X, "iloc") else rows[:, position]
    first, second = (scorer(_with(rows, it)) for it in trials or ({}, {position: own[::-1]}))
    return not np.allclose(first, second, rtol=1e-9, atol=0)


def _with(rows: Any, columns: dict[int, Any]) -> Any:
    changed = rows.copy()
    for position, values in columns.items():
        if hasattr(rows, "iloc"):
            changed.isetitem(position, values)
        else:
            changed[:, position] = values
    return changed
