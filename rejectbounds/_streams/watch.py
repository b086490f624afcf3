"""A watch on one claim, of whose rows some may have no label."""

from dataclasses import dataclass

import numpy as np

from .._claims._result import Stated
from .._core.checks.selection import LabelledScores
from .batch import Batch, MissingLabel
from .claims import Scaled
from .detector import Detector
from .trace import Path

_COST_NEEDS_ALL = (
    "A claim on the mean cost cannot be watched with only some labels, since rejects would weigh "
    "too much: label every accepted row, or none to watch only the share of answers"
)


@dataclass(frozen=True)
class ClaimStatus(Stated):
    """What a monitor has seen of one claim.

    Attributes
    ----------
    bound, predicted, segment
        The claim, which is that the true value is at most ``bound``, or else at least.
    n : int
        The rows that were counted.
    n_unlabelled : int
        Those that were passed over, since they needed a label and had none.
    estimate : float or None
        The mean of the counted rows, in the units of ``bound``.
    alarm_at : int or None
        The rows read when it was shown not to hold.
    change_at : int or None
        An estimate of the rows read before it stopped holding.
    estimate_since : float or None
        The mean from there to the alarm. Having raised it, those rows tend to look too bad.
    """

    n: int
    n_unlabelled: int
    estimate: float | None
    alarm_at: int | None
    change_at: int | None
    estimate_since: float | None


@dataclass(frozen=True)
class ClaimWatch:
    claim: Scaled
    detector: Detector
    n_unlabelled: int = 0
    n_labelled: int = 0
    first_gap: int | None = None  # the first row that needed a label and had none
    labelled_scores: LabelledScores = LabelledScores()

    def after(self, batch: Batch, n_before: int) -> tuple["ClaimWatch", Path]:
        terms = self.claim.terms(batch)
        needing = terms.rows[terms.needs_label]
        has_label = ~terms.lacks_label[terms.needs_label]
        n_labelled = int(np.count_nonzero(has_label))
        first_gap = self.first_gap
        if first_gap is None and n_labelled < len(needing):
            first_gap = n_before + int(needing[has_label.argmin()])
        used = terms.counted
        if self.claim.is_cost and first_gap is not None:
            if self.n_labelled + n_labelled:
                raise MissingLabel(first_gap, _COST_NEEDS_ALL)
            used = used & (n_before + terms.rows < first_gap)  # or rejects alone would count
        labelled_scores = self.labelled_scores.after(batch.rows.score[needing], has_label)
        detector, path = self.detector.after(n_before + terms.rows[used] + 1, terms.losses[used])
        counts = self.n_unlabelled + len(needing) - n_labelled, self.n_labelled + n_labelled
        return ClaimWatch(self.claim, detector, *counts, first_gap, labelled_scores), path

    @property
    def is_blind(self) -> bool:
        """Whether it met rows that needed a label, and none that had one."""
        return self.n_unlabelled > 0 and not self.n_labelled

    @property
    def status(self) -> ClaimStatus:
        n = self.detector.n
        change = self.detector.change
        return ClaimStatus(
            **vars(self.claim.stated),
            n=n,
            n_unlabelled=self.n_unlabelled,
            estimate=self.claim.in_own_units(self.detector.total / n) if n else None,
            alarm_at=change.found_at if change else None,
            change_at=change.began_at if change else None,
            estimate_since=self.claim.in_own_units(change.mean) if change else None,
        )
