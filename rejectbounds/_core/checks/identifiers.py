"""A feature that only numbers the rows. It may tell their classes, but not those of new cases."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .finding import Finding
from .repeats import IDENTIFIER

_SHORTEST_COUNT = 10  # fewer rows than this may count upwards by chance


def identifier(name: str, cells: NDArray[Any]) -> Finding | None:
    """Values that repeat may be a category, such as a shop's number, whatever their name."""
    is_named = re.fullmatch(IDENTIFIER, name) and len(np.unique(cells.astype(str))) == len(cells)
    return numbering(name) if is_named or is_a_count(cells) else None


def is_a_count(cells: NDArray[Any]) -> bool:
    if cells.dtype.kind not in "iuf" or len(cells) < _SHORTEST_COUNT:
        return False
    # The range rules out nearly every feature, without a sort.
    has_its_range = abs(cells.max().item() - cells.min().item() - (len(cells) - 1)) < 1
    return has_its_range and bool((np.diff(np.sort(cells)) == 1).all())


def numbering(name: str) -> Finding:
    cause = f"column {name!r} only numbers the rows or their groups"
    return Finding("order", cause, "Leave it out of X", {"column": name})
