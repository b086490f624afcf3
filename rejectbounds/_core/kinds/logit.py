"""The log-odds of the second of two classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..labels import Classes
from ..rows import Rows
from . import scales
from .probability import OneProbability


@dataclass(frozen=True)
class OneLogit(OneProbability):
    name: str = "logit"

    @property
    def _looks(self) -> tuple[str, ...]:
        return "whole", "fraction"

    def _checked_rows(
        self, values: NDArray[Any], y_pred: ArrayLike | None, classes: Classes
    ) -> Rows:
        both = values if values.ndim == 2 else both_logits(values)
        are_many_fractions = len(both) >= scales.ROWS_TO_TELL and scales.are_fractions(both[:, 1])
        if (both[:, 0] != -both[:, 1]).any():
            raise scales.other_scale("one logit a row", values)
        if self.scale == scales.ANY and are_many_fractions:
            raise scales.other_scale("one logit a row", both[:, 1])
        rows = Rows.of(both, y_pred, classes)
        if (rows.score < 0).any():
            raise ValueError("y_pred must be the class that the logit's sign gives: leave it out")
        return rows

    def _cutoffs(self, for_first: float, for_second: float) -> tuple[str, str]:
        return f"<= {0.0 - max(for_first, 0)!r}", f">= {for_second!r}" if for_second > 0 else "> 0"

    def _score_in_words(self) -> str:
        return f"abs({self.columns[0] if self.columns else 'logit'})"


def both_logits(logit: NDArray[Any]) -> NDArray[np.float64]:
    """Strengths whose larger one is the logit's size, so that a threshold is in its units."""
    return np.column_stack([-logit, logit]).astype(float)
