"""A rejector for each segment."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reject_geometry._common.arrays import Ints, Mask

from .._core.labels import Label, listed
from .._core.partition import Segments
from .._core.rows import Rows
from .rejector import Rejector


@dataclass(frozen=True)
class SegmentedRejector(Rejector):
    """Its own thresholds are those for a new segment, and reject every row."""

    segments: Mapping[Label, Rejector] = field(default_factory=dict, hash=False)

    @classmethod
    def of(cls, segments: Mapping[Label, Rejector]) -> "SegmentedRejector":
        first = next(iter(segments.values()))
        nothing = (np.inf,) * len(first.thresholds)
        return cls(first.family, nothing, first.classes, first.score_kind, dict(segments))

    @property
    def rule(self) -> str:
        rules = [f"in {label}: {rejector.rule}" for label, rejector in self.segments.items()]
        return ". ".join([*rules, "in any other segment: reject every row"])

    @property
    def _rejects_all(self) -> bool:
        return all(rejector._rejects_all for rejector in self.segments.values())

    def _accepts_in(self, segments: Any, rows: Rows) -> Mask:
        accepted = np.zeros(len(rows), bool)
        for label, index in rows_of_known(segments, len(rows), self.segments).items():
            accepted[index] = self.segments[label]._accepts(rows.take(index))
        return accepted


def rows_of_known(segments: Any, n: int, known: Mapping[Label, Any]) -> dict[Label, Ints]:
    """The rows of each segment that has a rule. The others are named in a warning."""
    if segments is None:
        raise ValueError(
            f"segments is needed: there is a rule for each of {listed(tuple(known))}, got None"
        )
    rows = Segments.of(segments, n).rows()
    if new := tuple(label for label in rows if label not in known):
        warnings.warn(
            f"no row of the segments {listed(new)} gets an answer, since the certified ones are "
            f"{listed(tuple(known))}",
            stacklevel=4,
        )
    return {label: index for label, index in rows.items() if label in known}
