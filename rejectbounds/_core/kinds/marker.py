"""One number a patient, in any units, with no prediction beside it: a diagnostic test's marker."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reject_geometry._common.arrays import Floats, Ints

from ..checks import stop
from ..checks.codes import codes
from ..checks.scores import other_column
from ..checks.units import Spread, units
from ..columns import Named, lone_column, names_of, positions_by_name
from ..labels import Classes
from ..rows import Rows, as_scores
from .kind import ScoreKind


@dataclass(frozen=True)
class Marker(ScoreKind):
    name: str = "marker"
    spreads: tuple[Spread, ...] = ()  # of the certified controls and cases

    @property
    def column(self) -> str | None:
        return self.columns[0] if self.columns else None

    def rows(self, scores: ArrayLike, y_pred: ArrayLike | None, classes: Classes) -> Rows:
        if y_pred is not None:
            raise ValueError("a diagnostic test takes no y_pred: give the marker as scores")
        return Rows(classes, as_marker(self._in_order(scores, classes)), None, None)

    def check_batch(self, rows: Rows) -> None:
        if self.spreads:
            stop(codes(rows.score, [value for it in self.spreads for value in it.quantiles]))
            stop(units(rows.score, self.spreads))

    def having_seen(self, rows: Rows, truth: Ints) -> "Marker":
        of_classes = (np.sort(rows.score.compress(truth == label)) for label in (0, 1))
        return replace(self, spreads=tuple(map(Spread.of, of_classes)))

    def _in_order(self, scores: Any, classes: Classes) -> Any:
        names = names_of(scores)
        if not (self.column and names):
            return scores
        if hasattr(scores, "columns") and not isinstance(scores, Named):
            if positions_by_name(names, [self.column]) is None:
                raise ValueError(f"marker must have the column {self.column!r} once, got {names}")
            return scores[self.column]
        # A command's column is `Named`, and has another name only if the user chose it.
        if names != self.columns and not isinstance(scores, Named):
            stop(other_column(self.column, names[0]))
        return scores


def as_marker(marker: Any) -> Floats:
    values = as_scores(lone_column(marker), "marker")
    if values.ndim != 1:
        raise ValueError(f"marker must be one number a row, got shape {values.shape}")
    return values.astype(float, copy=False)
