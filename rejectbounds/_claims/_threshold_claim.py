"""What a claim must supply. docs/architecture.md shows a whole one."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from reject_geometry._common.arrays import Floats, Ints, Mask
from reject_geometry._common.checks import number_between, open_fraction

from .._core.budget import Budget
from .._core.rounding import Span
from .._rejectors.evidence import Evidence

MIN_CAP = 1e-7  # below it, 1 - cap rounds by more than the staircase's margin allows


@dataclass(frozen=True)
class Scope:
    """What the claims solved so far leave to the next."""

    allowed: Span = Span()
    fewest_accepted: int | None = None  # the rows that will be accepted, if fixed in advance


class Solution(NamedTuple):
    """The thresholds at which a claim is certified, None for none, and the bound there."""

    span: Span | None
    bound: float
    fewest_accepted: int | None = None
    lowest_cap: float | None = None  # after a failure, the lowest cap that would have passed


@dataclass(frozen=True)
class Goal:
    """What a plan asks of a claim, if a threshold accepts ``coverage``, ``error`` of it wrongly."""

    bound: float
    coverage: float
    error: float
    delta: float
    focused: bool = False
    tied: bool = False
    exactly: bool = False  # with no shortcut in `ThresholdClaim.allowed_errors`


@dataclass(frozen=True)
class ThresholdClaim(ABC):
    """A true mean is at most a bound. Its JSON is its ``name`` and its ``value``."""

    value: float
    loss_range: tuple[float, float] = (0.0, 1.0)  # of all that an answer can lose

    name: ClassVar[str]  # the keyword of `certify`, and the flag
    help: ClassVar[str] = ""  # for the flag; without it, users cannot ask for the claim by name
    method: ClassVar[str]
    picks_threshold: ClassVar[bool] = False  # if so, it is solved after those that limit it
    combines: ClassVar[bool] = True
    graded: ClassVar[bool | None] = False  # for losses or costs, not errors; None for either
    caps_mean_of_groups: ClassVar[bool] = False  # whether `solve` takes `OfGroups`

    @classmethod
    def checked(cls, name: str, value: Any) -> float:
        return number_between(name, open_fraction(name, value), MIN_CAP, 1, ends=True)

    @abstractmethod
    def solve(self, evidence: Evidence, scope: Scope, budget: Budget) -> Solution:
        """Thresholds within the scope that all meet the claim, but with the chance spent."""

    @abstractmethod
    def sentence(self, bound: float, cases: str) -> str:
        """The promise as a clause, for certificates and plans alike."""

    def counted(self, accepted: Mask) -> Mask:
        """The rows that the mean is of."""
        return np.ones(len(accepted), bool)

    @abstractmethod
    def losses(self, error: Floats, accepted: Mask) -> Floats:
        """The counted rows' values, whose true mean is bounded, from each row's expected loss."""

    @property
    def value_range(self) -> tuple[float, float]:
        """The least and the most that `losses` can give."""
        return self.loss_range

    @property
    def trivial_bound(self) -> float:
        """What is known without any rows."""
        return self.loss_range[1]

    @abstractmethod
    def best_bound(self, goal: Goal) -> float:
        """What endless rows would prove."""

    def variance(self, goal: Goal, gap: float) -> float:
        """Roughly that of one row, only to start a search for the size."""
        return self.best_bound(goal) + gap / 2

    @abstractmethod
    def allowed_errors(self, goal: Goal, sizes: Ints, accepted: Ints) -> Ints:
        """The most errors at the assumed threshold with which `solve` meets the goal.

        It has a row for each size and a column for each count of accepted rows; -1 is none.
        """
