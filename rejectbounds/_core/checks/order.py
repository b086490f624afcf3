"""Rows that are plainly not in their order of arrival."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import special
from .finding import Finding

# The most often that a column in random order passes for sorted. A monitor looks at every batch.
_BY_CHANCE = 1e-10


def sorted_by(name: str, values: NDArray[Any]) -> Finding | None:
    """If the values only rise or only fall."""
    is_monotone = (values[1:] >= values[:-1]).all() or (values[1:] <= values[:-1]).all()
    return _unless_by_chance(name, values, math.log(2)) if is_monotone else None


def in_blocks_of(name: str, classes: NDArray[np.integer]) -> Finding | None:
    """If each class's rows stand together, in any order of the classes."""
    n_classes = np.count_nonzero(np.bincount(classes))
    if 1 + np.count_nonzero(np.diff(classes)) != n_classes:
        return None
    return _unless_by_chance(name, classes, math.lgamma(n_classes + 1))


def _unless_by_chance(name: str, values: NDArray[Any], log_orders: float) -> Finding | None:
    """Unless a shuffle could well give one of so many orders of these values."""
    _, counts = np.unique(values, return_counts=True)
    log_shuffles = math.lgamma(len(values) + 1) - special.gammaln(counts + 1).sum()
    if log_orders - log_shuffles > math.log(_BY_CHANCE):
        return None
    return Finding(
        "order",
        f"the rows are sorted by {name}",
        "A sequential test or a monitor holds only for rows in their order of arrival: give them "
        "in that order, or use the test of fixed size",
        {"sorted_by": name},
    )
