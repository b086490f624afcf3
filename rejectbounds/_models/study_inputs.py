"""A study's table, and the novelty test that goes with its model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reject_geometry._common.arrays import Floats, Ints, Mask

from .._core.checks import Finding, stop
from .._core.checks.repeats import IDENTIFIER
from .encoding import Cells, Encoding, columns_of, gaps, typed
from .novelty import Novelty

FAR = 1e6  # where an unseen category lies for the novelty test, in standard deviations
_FEWEST_ROWS = 5  # that a novelty test can be learned from
_SHORTEST_COUNT = 10  # fewer rows than this may count upwards by chance


@dataclass(frozen=True)
class FeatureTable:
    names: tuple[str, ...]
    columns: list[Cells]
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, X: Any, feature_names: Sequence[str] | None) -> "FeatureTable":
        columns = columns_of(X)
        given = getattr(X, "columns", None) if feature_names is None else feature_names
        names = (
            tuple(f"x{i}" for i in range(len(columns))) if given is None else tuple(map(str, given))
        )
        if not 0 < len(columns) == len(names) == len(set(names)):
            raise ValueError(
                f"X must have columns, and feature_names as many different names, got {names}"
            )
        return cls(names, list(map(typed, names, columns)))

    def without_identifiers(self, groups: Any, is_frame: bool) -> "FeatureTable":
        """Numbers given to cases in order may tell their classes, but not those of new cases."""
        named = dict(zip(self.names, self.columns, strict=True))
        found = [name for name, cells in named.items() if _identifies(cells, groups)]
        if not is_frame:  # later rows are matched by position, so no column can be dropped
            for name in found:
                cause = f"column {name!r} only numbers the rows or their groups"
                stop(Finding("order", cause, "Leave it out of X", {"column": name}))
            return self
        found = [name for name in named if name in found or re.fullmatch(IDENTIFIER, name)]
        kept = {name: cells for name, cells in named.items() if name not in found}
        if not kept:
            raise ValueError(f"X must have a feature, got only indexes and identifiers: {found}")
        notes = (f"{name!r} looks like an index or identifier, and is not used." for name in found)
        return FeatureTable(tuple(kept), list(kept.values()), tuple(notes))

    def __len__(self) -> int:
        return len(self.columns[0])

    @property
    def cells(self) -> Any:
        return np.column_stack(self.columns)

    def dimension(self, rows: Ints | slice) -> int:
        """The features that d_p counts: one for each category, and one more for a column's gaps."""
        total = 0
        for cells in (column[rows] for column in self.columns):
            is_gap = gaps(cells)
            n_categories = 1 if cells.dtype.kind == "f" else len(set(cells[~is_gap]))
            total += n_categories + bool(is_gap.any())
        return total


def _identifies(cells: Cells, groups: Any) -> bool:
    if groups is not None and np.array_equal(cells, typed("groups", np.asarray(groups))):
        return True
    is_long = cells.dtype.kind == "f" and len(cells) >= _SHORTEST_COUNT
    return is_long and bool((np.diff(np.sort(cells)) == 1).all())


def for_novelty(encoding: Encoding, standard: Floats, unseen: Mask) -> Floats:
    """The rows with each unseen category far from all others, where it is flagged."""
    widths = [column.width for column in encoding.columns]
    return np.where(np.repeat(unseen, widths, axis=1), FAR, standard)


def novelty_test(
    training: Floats, y: Any, held_out: Floats, false_alarm: float, rng: np.random.Generator
) -> Novelty | None:
    if len(training) < _FEWEST_ROWS or not np.ptp(training, axis=0).any():
        return None
    return Novelty.fit(training, y, rng).calibrated(held_out, false_alarm)
