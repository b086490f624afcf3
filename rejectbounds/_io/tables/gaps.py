"""Tables in which some cells may be empty, such as a log that is only partly labelled."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..interrupts import interruptible
from .cells import is_gap
from .errors import CellError
from .table import Table

Rows = TypeVar("Rows")
_LONGEST_MARK = 20  # characters, of a mark for a missing value such as "#N/A"


def is_filled(table: Table, columns: Sequence[int]) -> NDArray[np.bool_]:
    """Which rows have a value in all of the columns."""
    filled = np.ones(len(table), bool)
    for column in columns:
        cell = f"trim(coalesce(c{column}::VARCHAR, ''))"
        no_number = f"NOT coalesce(isfinite(try_cast(replace({cell}, ',', '.') AS DOUBLE)), false)"
        found = table.query(
            f"SELECT {cell}, list(rowid) FROM cells "
            f"WHERE length({cell}) <= {_LONGEST_MARK} AND {no_number} GROUP BY 1"
        )
        for text, rows in found:
            if is_gap(text):
                filled[rows] = False
    return filled


def only_rows(table: Table, is_kept: NDArray[np.bool_]) -> Table:
    """Some of the rows. Their messages give the file's row numbers, and notes go to ``table``."""
    if is_kept.all():
        return table
    kept = np.flatnonzero(is_kept)
    # A temporary table hides the whole one from this cursor alone.
    database = interruptible(table.database.cursor())
    database.register("kept", {"position": kept})
    database.execute(
        "CREATE TEMP TABLE cells AS SELECT * FROM cells "
        "WHERE rowid IN (SELECT position FROM kept) ORDER BY rowid"
    )
    return replace(table, database=database, row_number=lambda i: table.row_number(int(kept[i])))


def read_with_gaps(table: Table, column: int, read: Callable[[Table], NDArray[Any]]) -> Any:
    """What ``read`` makes of the rows that have a value, as a masked array; None if none has."""
    filled = is_filled(table, [column])
    if not filled.any():
        return None
    values = read(only_rows(table, filled))
    spread = np.ma.masked_array(np.zeros(len(table), values.dtype), mask=True)
    spread[filled] = values
    return spread


def read_whole_rows(
    table: Table, read: Callable[[Table], Rows], *, skip: bool, advice: str
) -> tuple[Rows | None, Table, NDArray[np.bool_]]:
    """What ``read`` makes of the rows with all that it needs, their table, and which they are.

    Only the reader knows its columns, so they are learnt from the gaps that it meets. Unless
    ``skip`` is set, a gap is an error that ends in ``advice``. With no whole row, nothing is read.
    """
    is_whole = np.ones(len(table), bool)
    while is_whole.any():
        part = only_rows(table, is_whole)
        try:
            return read(part), part, is_whole
        except CellError as gap:
            if not is_gap(gap.text):
                raise
            fewer = is_whole & is_filled(table, [gap.column])
            if not skip or fewer.sum() == is_whole.sum():
                raise ValueError(f"{gap}. {advice}") from None
            is_whole = fewer
    return None, table, is_whole
