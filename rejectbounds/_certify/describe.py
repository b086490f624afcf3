"""What a rule does in each segment, with no promise."""

from dataclasses import dataclass
from typing import Any

from reject_geometry._common.arrays import Floats, Mask
from reject_geometry._common.display import Shown
from reject_geometry._common.document import document
from reject_geometry._common.text import in_full

from .._core.labels import Label
from .._core.partition import Segments

NO_PROMISE = "These figures describe the rows, and are not promised."


@dataclass(frozen=True)
class SegmentRow(Shown):
    """One segment.

    Attributes
    ----------
    n, n_accepted : int
        Its rows, and those that the rule accepts.
    mean_loss : float or None
        The error rate, or the mean loss or cost, among the accepted ones.
    """

    n: int
    n_accepted: int
    mean_loss: float | None


@dataclass(frozen=True)
class SegmentTable(Shown):
    """What `Certificate.describe` returns.

    Attributes
    ----------
    segments : dict
        Each segment's ``n``, ``n_accepted`` and ``mean_loss``.
    is_graded : bool
        Whether that is a loss or a cost, and not an error rate.
    """

    segments: dict[Label, SegmentRow]
    is_graded: bool

    @classmethod
    def of(cls, segments: Any, accepted: Mask, losses: Floats, is_graded: bool) -> "SegmentTable":
        rows = {}
        for label, index in Segments.of(segments, len(accepted)).rows().items():
            answered = losses[index].compress(accepted[index])
            mean = float(answered.mean()) if len(answered) else None
            rows[label] = SegmentRow(len(index), len(answered), mean)
        return cls(rows, is_graded)

    def __str__(self) -> str:
        return in_full(document(self))
