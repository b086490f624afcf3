"""Two cut-offs on a marker, and the results that they give."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reject_geometry._common.arrays import Floats, Ints
from reject_geometry._common.display import Shown

from .._core import rounding
from .._core.checks import Finding, stop
from .._core.checks.codes import codes
from .._core.checks.units import Spread, units
from .._core.columns import Named, lone_column, names_of, positions_by_name
from .._core.rows import as_scores

NEGATIVE, INDETERMINATE, POSITIVE = range(3)
RESULTS = ("negative", "indeterminate", "positive")
DIRECTIONS = {"rising": 1, "falling": -1}


@dataclass(frozen=True)
class Marker(Shown):
    """The score kind of a diagnostic test.

    Attributes
    ----------
    column : str or None
        The name that the marker came with.
    usual_range : tuple of float
        Its least and greatest certified values.
    spreads : tuple
        For the controls and for the cases, their number ``n`` and some ``quantiles``. New values
        are compared with them.
    """

    column: str | None = None
    usual_range: tuple[float, float] = (-math.inf, math.inf)
    spreads: tuple[Spread, ...] = ()

    def column_of(self, marker: Any) -> Any:
        names = names_of(marker)
        if self.column and names and hasattr(marker, "columns"):
            if positions_by_name(names, [self.column]) is None:
                raise ValueError(f"marker must have the column {self.column!r} once, got {names}")
            marker = marker[self.column]
        elif self.column and names and names != (self.column,) and not isinstance(marker, Named):
            # A command's column is `Named`, and has another name only if the user chose it.
            cause = f"the test was made for the marker {self.column!r}, but got {names[0]!r}"
            remedy = f"If it is the same marker, rename it to {self.column!r}"
            stop(Finding("scores", cause, remedy, {"column": names[0]}))
        return marker

    def review(self, values: Floats) -> None:
        """Stop at new values that are not measurements in the certified units."""
        stop(codes(values, [value for it in self.spreads for value in it.quantiles]))
        stop(units(values, self.spreads))


def as_marker(marker: Any) -> Floats:
    try:
        values = as_scores(lone_column(marker))
    except ValueError as error:
        raise ValueError(str(error).replace("scores", "marker", 1)) from None
    if values.ndim != 1:
        raise ValueError(f"marker must be one number a row, got shape {values.shape}")
    return values.astype(float, copy=False)


@dataclass(frozen=True)
class Cutoffs:
    """Values from ``low`` to ``high`` are indeterminate."""

    low: float
    high: float
    direction: str
    # A cut-off fixed in advance may be a value that the marker takes. So that rounding cannot
    # move such a value across, all within rounding of the cut-off count as equal to it.
    fixed: bool = False

    def results(self, values: Floats) -> Ints:
        low, high = self.low, self.high
        if self.fixed:
            low = low if math.isinf(low) else float(rounding.lowered(low))
            high = high if math.isinf(high) else float(rounding.raised(high))
        side = (values > high).astype(np.int8) - (values < low)
        return (INDETERMINATE + DIRECTIONS[self.direction] * side).astype(np.intp)

    def taken_as_equal(self, values: Floats) -> int:
        """The values outside the grey zone, even in float32, that count as inside it."""
        inside = values[self.results(values) == INDETERMINATE]
        with np.errstate(over="ignore"):
            stored = inside.astype(np.float32)
            low, high = np.array([self.low, self.high], np.float32)
        return int(((stored < low) | (stored > high)).sum())

    def in_words(self, column: str | None) -> str:
        name = column or "the marker"
        below, above = RESULTS[::2] if self.direction == "rising" else RESULTS[::-2]
        cases = [f"{below} if {name} < {self.low!r}"] if self.low > -math.inf else []
        cases += [f"{above} if {name} > {self.high!r}"] if self.high < math.inf else []
        return f"{', '.join(cases)}, otherwise indeterminate" if cases else "always indeterminate"


def table_of(is_case: NDArray[np.bool_], results: Ints) -> Ints:
    """A row for each of `RESULTS`; controls, then cases."""
    return np.bincount(2 * results + is_case, minlength=6).reshape(3, 2)
