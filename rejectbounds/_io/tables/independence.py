"""Whether a table's rows are separate, independent cases, as far as its columns show it."""

from typing import Any

from numpy.typing import NDArray

from ..._core.checks import stop
from ..._core.checks.repeats import repeats
from . import columns
from .layouts import Scores
from .marker import Markers
from .table import Table


def check_rows(table: Table, rows: Scores | Markers, truth: NDArray[Any] | None = None) -> None:
    """For rows that a promise will count. `truth` is for rows that were read without it."""
    check_columns(table, truth, rows.groups)


def check_columns(table: Table, truth: NDArray[Any] | None, groups: NDArray[Any] | None) -> None:
    found = columns.named(table, "identifier")
    cells = table.arrays([f"coalesce(c{i}::VARCHAR, '')" for i in found]) if found else []
    named = {table.columns[i]: it for i, it in zip(found, cells, strict=True)}
    stop(repeats(named, truth, groups=groups))
