"""What says how good an answer is: labels, with or without costs; right or wrong; or a loss."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from reject_geometry._common.arrays import Floats, Ints, as_labels

from .decided import Answers, Decided
from .outcomes import Costs, Range, as_correct, as_losses
from .rows import NEEDS_PREDICTIONS, check_length
from .sample import Sample


@dataclass(frozen=True)
class Judge:
    judged_by: str = "labels"  # or "correct", or "loss"
    loss_range: Range | None = None
    costs: Costs | None = None

    @classmethod
    def of(cls, sample: Sample) -> "Judge":
        without_labels = "correct" if sample.graded is None else "loss"
        judged_by = without_labels if sample.truth is None else "labels"
        return cls(judged_by, sample.loss_range, sample.costs)

    @property
    def keyword(self) -> str:
        return "y_true" if self.judged_by == "labels" else self.judged_by

    @property
    def outcomes(self) -> Floats:
        """All that an answer can lose, rising; of a graded loss, some of it."""
        if self.costs is not None:
            return np.unique(self.costs)
        return np.linspace(*self.loss_range, 5) if self.loss_range else np.array([0.0, 1.0])

    def decided(self, answers: Answers, truth: Any, positions_of: Callable[[Any], Ints]) -> Decided:
        """New rows, judged as the certified ones were."""
        answered, answer = answers
        if self.judged_by != "labels":
            losses = as_losses(truth, self.loss_range) if self.loss_range else ~as_correct(truth)
            check_length(self.judged_by, losses, answered)
            return Decided(answered, losses.astype(float), answer)
        labels = as_labels("y_true", truth)
        check_length("y_true", labels, answered)
        positions = positions_of(labels)
        if answer is None:
            raise ValueError(NEEDS_PREDICTIONS)
        if self.costs is None:
            return Decided(answered, (positions != answer).astype(float), answer, positions)
        return Decided(answered, np.array(self.costs)[positions, answer], answer, positions)
