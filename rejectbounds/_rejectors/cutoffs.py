"""Two cut-offs on a marker, and the results that they give."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reject_geometry._common.arrays import Floats, Ints
from reject_geometry._common.checks import number_between

from .._core import rounding
from .._core.checks import stop
from .._core.checks.labels import unknown_controls
from .._core.decided import Answers
from .._core.kinds.marker import Marker
from .._core.labels import Classes, class_positions, classes_in
from .._core.rows import Rows
from .rule import Rule

NEGATIVE, INDETERMINATE, POSITIVE = range(3)
RESULTS = ("negative", "indeterminate", "positive")
DIRECTIONS = {"rising": 1, "falling": -1}


@dataclass(frozen=True)
class Cutoffs(Rule):
    """The rule of a diagnostic test.

    Attributes
    ----------
    low, high : float
        Values from the one to the other are indeterminate.
    direction : {"rising", "falling"}
        How the marker goes with the disease.
    fixed : bool
        Whether they were fixed in advance. A value may then lie on one, and so that rounding cannot
        move it across, all values within rounding of a cut-off count as equal to it.
    in_use : bool
        False if they were tested and failed. Every result is then indeterminate.
    classes : tuple
        The classes without and with the disease. The first is None if no certified row had it.
    score_kind
        The marker, with its ``column``.
    """

    low: float
    high: float
    direction: str
    fixed: bool = False
    in_use: bool = True
    classes: Classes = (0, 1)
    score_kind: Marker = Marker()

    family = "cutoffs"

    @property
    def rule(self) -> str:
        """The cut-offs in words, with every digit that matters."""
        name = self.score_kind.column or "the marker"
        below, above = RESULTS[::2] if self.direction == "rising" else RESULTS[::-2]
        cases = [f"{below} if {name} < {self.low!r}"] if self.low > -math.inf else []
        cases += [f"{above} if {name} > {self.high!r}"] if self.high < math.inf else []
        return f"{', '.join(cases)}, otherwise indeterminate" if cases else self._no_answer

    def results(self, values: Floats) -> Ints:
        """Positions in `RESULTS`, whether or not the cut-offs are in use."""
        low, high = self.low, self.high
        if self.fixed:
            low = low if math.isinf(low) else float(rounding.lowered(low))
            high = high if math.isinf(high) else float(rounding.raised(high))
        side = (values > high).astype(np.int8) - (values < low)
        return (INDETERMINATE + DIRECTIONS[self.direction] * side).astype(np.intp)

    def _decide(self, rows: Rows) -> Answers:
        results = self.results(rows.score)
        return Answers(results != INDETERMINATE, (results == POSITIVE).astype(np.intp))

    @property
    def _rejects_all(self) -> bool:
        return not self.in_use

    @property
    def _no_answer(self) -> str:
        return "always indeterminate"

    def _as_decisions(self, answers: Answers) -> NDArray[Any]:
        return np.array(RESULTS)[results_of(answers)]

    def _positions(self, labels: NDArray[Any]) -> Ints:
        negative, positive = self.classes
        if negative is None:
            negative = next((it for it in classes_in(labels) if it != positive), None)
            if negative is None:
                return np.ones(len(labels), np.intp)
            stop(unknown_controls(negative, positive))
        return class_positions("y_true", labels, (negative, positive))


def results_of(answers: Answers) -> Ints:
    """Positions in `RESULTS`, from the answers of any rule for two classes."""
    of_answers = np.where(answers.answer == 1, POSITIVE, NEGATIVE)
    return np.where(answers.answered, of_answers, INDETERMINATE)


def table_of(is_case: NDArray[np.bool_], results: Ints) -> Ints:
    """A row for each of `RESULTS`; controls, then cases."""
    return np.bincount(2 * results + is_case, minlength=6).reshape(3, 2)


def checked_cutoffs(cutoffs: Any) -> tuple[float, float]:
    if np.shape(cutoffs) != (2,):
        raise ValueError(f"cutoffs must be two numbers, low and high, got {cutoffs!r}")
    low, high = (number_between("cutoffs", it, -math.inf, math.inf, ends=True) for it in cutoffs)
    if low > high:
        raise ValueError(
            f"cutoffs must be the lower first, also for a marker that falls, got {cutoffs!r}"
        )
    return low, high
