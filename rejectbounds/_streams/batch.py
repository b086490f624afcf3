"""New rows as the caller gave them, and as a frozen rule reads them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reject_geometry._common.arrays import Floats, Ints, Mask
from reject_geometry._common.blocks import share

from .._core.columns import check_same_rows
from .._core.decided import Decided
from .._core.labels import Label
from .._core.missing import rows_with_gaps
from .._core.partition import Segments
from .._core.rows import Rows


class MissingLabel(ValueError):
    """A row, counted from 0, lacks a label that cannot be done without."""

    def __init__(self, row: int, why: str) -> None:
        super().__init__(row, why)
        self.row = row
        self.why = why

    def at(self, place: str) -> str:
        return f"{place} needs a label and has none. {self.why}"

    def __str__(self) -> str:
        return self.at(f"row {self.row}")


@dataclass(frozen=True)
class Given:
    y_true: Any
    scores: Any
    y_pred: Any = None
    correct: Any = None
    loss: Any = None
    segments: Any = None
    novel: Any = None

    def __post_init__(self) -> None:
        if self.scores is None:
            raise ValueError("scores is needed, got None")
        check_same_rows(**vars(self))

    @property
    def truths(self) -> dict[str, Any]:
        """Those that were given, by their keyword."""
        truths = {"y_true": self.y_true, "correct": self.correct, "loss": self.loss}
        return {name: values for name, values in truths.items() if values is not None}

    def truth(self, name: str, n: int) -> tuple[NDArray[Any] | None, Mask]:
        """As `without_gaps`, for the only truth that a rule takes. It may be left out."""
        if others := [other for other in self.truths if other != name]:
            raise ValueError(f"this certificate needs {name}, got {others[0]}")
        if not self.truths:
            return None, np.ones(n, bool)
        values, is_missing = without_gaps(name, self.truths[name])
        if len(is_missing) != n:
            raise ValueError(
                f"{name} and scores must have the same number of rows, "
                f"got {len(is_missing)} and {n}"
            )
        return values, is_missing

    def rows_of_segments(self, n: int) -> dict[Label, Ints]:
        return {} if self.segments is None else Segments.of(self.segments, n).rows()


def without_gaps(name: str, truth: Any) -> tuple[NDArray[Any] | None, Mask]:
    """The values, or None if all are missing, and which are.

    The first label stands in for the missing ones, so that the usual checks name the right row.
    """
    # numpy would turn a list of text and NaN into text throughout.
    values = np.atleast_1d(np.asarray(truth, object if isinstance(truth, list | tuple) else None))
    if values.ndim != 1:
        raise ValueError(f"{name} must hold one value a row, got shape {values.shape}")
    is_missing = rows_with_gaps(values)
    if np.ma.isMaskedArray(truth):
        is_missing |= np.ma.getmaskarray(truth)
    if is_missing.all():
        return None, is_missing
    values = values.copy()
    values[is_missing] = values[np.argmin(is_missing)]
    return values, is_missing


@dataclass(frozen=True)
class Batch:
    rows: Rows
    decided: Decided  # where a label is missing, its loss and truth are stand-ins
    is_labelled: Mask
    segments: dict[Label, Ints]

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def outcomes(self) -> Floats:
        """Each row's loss if it is answered; NaN without a label."""
        return np.where(self.is_labelled, self.decided.loss, np.nan)

    @property
    def is_case(self) -> Mask:
        """For a diagnostic test."""
        return self.is_labelled & (self.decided.truth == 1)

    def rows_of(self, segment: Label | None) -> Ints:
        """All rows for None."""
        if segment is None:
            return np.arange(len(self))
        return self.segments.get(segment, np.empty(0, np.intp))


@dataclass(frozen=True)
class Tally:
    """What a headline says of the rows that were read."""

    n: int = 0
    n_answered: int = 0
    n_labelled: int = 0
    n_cases: int = 0  # for a diagnostic test

    def after(self, batch: Batch, rows: Mask | slice = slice(None)) -> "Tally":
        answered = batch.decided.answered[rows]
        return Tally(
            self.n + len(answered),
            self.n_answered + int(np.count_nonzero(answered)),
            self.n_labelled + int(np.count_nonzero(batch.is_labelled[rows])),
            self.n_cases + int(np.count_nonzero(batch.is_case[rows])),
        )

    @property
    def unanswered(self) -> str:
        return share(1 - self.n_answered / self.n)
