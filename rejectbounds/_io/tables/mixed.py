"""Features that may be text, or have gaps."""

from collections.abc import Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .cells import is_missing, is_number, spelling
from .database import as_text
from .numbers import read_numbers
from .table import Column, Table


def read_cells(
    table: Table, columns: Sequence[Column], is_text: Sequence[bool] | None = None
) -> NDArray[Any]:
    """Numbers with NaN and text with None. By default, a column is what most of its values are."""
    table.require(columns)
    kinds = zip_longest(map(table.position, columns), is_text or ())
    return np.column_stack(table.read_all(*(partial(_column, table, *kind) for kind in kinds)))


def _column(table: Table, column: int, is_text: bool | None) -> NDArray[Any]:
    cell = f"coalesce({as_text(column, table.types[column])}, '')"
    texts = [text for (text,) in table.query(f"SELECT DISTINCT {cell} FROM cells LIMIT 1000")]
    values = [text for text in texts if not is_missing(text)]
    if is_text is None:
        is_text = 2 * sum(map(is_number, values)) < len(values)
    are_truths = bool(values) and {spelling(text) for text in values} <= {"True", "False"}
    if not (is_text or are_truths):
        return read_numbers(table, column, may_have_gaps=True)
    texts, codes = table.distinct(column)
    return np.array([None if is_missing(text) else spelling(text) for text in texts], object)[codes]
