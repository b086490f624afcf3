"""What a command, or a call of `report`, knows of a result beyond what the result holds."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .._certify.describe import SegmentTable
    from .._core.labels import Label
    from .._planning.plan import Plan
    from .._vc.split import Split


@dataclass(frozen=True)
class Source:
    """A document takes from it what concerns its result."""

    name: str = "The data"
    layout: Mapping[str, Any] = field(default_factory=dict)  # the columns, by their roles
    column_flags: Sequence[str] = ()  # with which a pilot was read, and the study is to be
    file_row: Callable[[int], int] | None = None  # of a row counted from 0
    hints: Sequence[str] = ()  # what is doubtful about the rows
    rows: Mapping[str, Any] | None = None  # for the figures, as they were certified
    positive: Label | None = None  # the class that sensitivity is about

    # What was worked out beside the result.
    needed: Plan | None = None
    described: SegmentTable | None = None
    tightest: Split | None = None

    @property
    def columns(self) -> str:
        """In a sentence; nothing for rows that came from no table."""
        if not self.layout:
            return ""
        from .._io.tables.cells import show  # the reader is loaded by now, and in no service

        names = {role: [it] if isinstance(it, str) else it for role, it in self.layout.items()}
        listed = "; ".join(f"{role} {show(*it)}" for role, it in names.items() if it)
        return f"Columns: {listed}."

    def row_number(self, row: int) -> int:
        """Rows that were given in Python are counted from 1."""
        return self.file_row(row) if self.file_row else row + 1

    def last_of(self, n_rows: int | None) -> int | None:
        """The number of the last of so many rows."""
        return self.row_number(n_rows - 1) if n_rows else None

    def place(self, n_rows: int | None) -> str:
        """That row in words."""
        return f"row {self.last_of(n_rows)}{' of the file' if self.file_row else ''}"


NO_SOURCE = Source()
