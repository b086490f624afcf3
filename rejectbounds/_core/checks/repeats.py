"""A column that identifies a patient or case, and repeats."""

import re
from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from .finding import Finding
from .review import worded

_USUAL = r"mrn|(case|record|sample|user|customer)id|(patient|subject|participant|person)(id|no)?"


def repeats(
    columns: Mapping[str, NDArray[Any]],
    outcome: NDArray[Any] | None,
    *,
    groups: NDArray[Any] | None = None,
) -> Finding | None:
    """The finding that the rows come in groups, which one of the columns names.

    Columns hold numbers or text, with NaN or None for a gap. `groups` are those already given.
    """
    for name, values in columns.items():
        distinct = len(set(values.tolist()))
        is_usual = re.fullmatch(_USUAL, re.sub(r"[\W_]", "", name.lower()))
        if groups is None and is_usual and distinct < len(values):
            cause = f"column {name!r} repeats: {len(values):,} rows have {distinct:,} values"
            remedy = worded("Give that column as groups", f"Use --group {name!r}")
            return Finding("repeats", cause, remedy, {"column": name})
    return None
