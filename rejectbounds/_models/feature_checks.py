"""The checks on the features of any estimator, which may ignore some of the columns it is given."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import _safe_indexing

from reject_geometry._common.arrays import Floats, Ints

from .._core.checks import stop
from .._core.checks.features import Extent, feature_units, leak
from .independence import plain_columns

Scorer = Callable[[Any], Floats]  # a fitted model's strengths for some rows

_PROBED_ROWS = 200


def check_leaks(X: Any, classes: Ints, scorer: Scorer) -> None:
    for position, (name, cells) in enumerate(_columns(X).items()):
        if (finding := leak(name, cells, classes)) and _is_used(X, position, scorer):
            stop(finding)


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
    for position, (name, cells) in enumerate(zip(names, columns.values(), strict=True)):
        if (seen := extents.get(name)) and _are_numbers(cells):
            finding = feature_units(name, cells.astype(float), seen)
            if finding and _is_used(X, position, scorer, seen.least, seen.greatest):
                stop(finding)


def _columns(X: Any) -> dict[str, NDArray[Any]]:
    """There are none in texts, images or a sparse matrix."""
    if isinstance(X, list) and X and all(np.ndim(it) == 1 and len(it) == len(X[0]) for it in X):
        X = np.array(X)
    if isinstance(X, np.ndarray) and X.ndim == 2:
        return {f"x{i}": cells for i, cells in enumerate(np.asarray(X).T)}
    return plain_columns(X)


def _are_numbers(cells: NDArray[Any]) -> bool:
    return cells.dtype.kind in "iuf"


def _is_used(X: Any, position: int, scorer: Scorer, *trials: float) -> bool:
    """Whether the scores change with these values in the column, or else with its own, shuffled."""
    if not (hasattr(X, "iloc") or isinstance(X, np.ndarray)):
        return True
    rng = np.random.default_rng(0)
    rows = _safe_indexing(X, rng.permutation(len(X))[:_PROBED_ROWS])
    scores = scorer(rows)
    own = _safe_indexing(rows, position, axis=1)
    own = getattr(own, "array", own)  # without a frame's index, which would undo the shuffle
    for values in [np.full(len(own), it) for it in trials] or [own[rng.permutation(len(own))]]:
        changed = rows.copy()
        if hasattr(X, "iloc"):
            changed.isetitem(position, values)
        else:
            changed[:, position] = values
        if not np.allclose(scorer(changed), scores, rtol=1e-9, atol=0):
            return True
    return False
