"""What the tests and the monitor need of a frozen rule, and of each claim about it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reject_geometry._common.arrays import Floats, Ints, Mask
from reject_geometry._common.display import Shown

from .._core.checks import Finding
from .._core.checks.selection import least_share, none_unanswered
from .._core.labels import Label
from .batch import Batch, Given, Tally


@dataclass(frozen=True)
class Stated(Shown):
    """A claim as results name it.

    Attributes
    ----------
    name : str
        As in the certificate's ``claims``.
    clause : str
        The claim in words.
    bound : float
        The number that is promised.
    at_most : bool
        Whether the true value is to be at most ``bound``; otherwise at least.
    predicted, segment : label or None
        The predicted class and the segment that it is about.
    """

    name: str
    clause: str
    bound: float
    at_most: bool
    predicted: Label | None
    segment: Label | None

    @property
    def in_words(self) -> str:
        """The clause, with its segment."""
        where = "" if self.segment is None else f" in the segment {self.segment!r}"
        return self.clause + where


@dataclass(frozen=True)
class Terms:
    """The rows of a batch that a claim counts, or might count given their labels."""

    rows: Ints
    losses: Floats  # from 0 to 1
    counted: Mask  # never a row that lacks a needed label
    needs_label: Mask
    lacks_label: Mask


@dataclass(frozen=True)
class MeanClaim(ABC):
    """The true mean of a loss from 0 to 1, over the rows that count, is at most `cap`."""

    stated: Stated
    cap: float
    is_binary: bool  # by the claim's definition, never by what the rows show
    extremes: tuple[float, float]  # of a row's outcome
    predicted: int | None
    counts_unanswered: bool
    is_cost: bool  # it mixes rows that need a label with rows that need none

    @abstractmethod
    def losses(self, outcomes: Floats, answers: NDArray[Any]) -> tuple[Mask, Floats]:
        """Which rows count, and each row's loss, which is 0 if it does not."""

    @abstractmethod
    def in_own_units(self, mean: float) -> float:
        """A mean loss on the scale of the stated bound."""

    def terms(self, batch: Batch) -> Terms:
        rows = batch.rows_of(self.stated.segment)
        if self.predicted is not None and len(rows):
            assert batch.predicted is not None
            rows = rows[batch.predicted[rows] == self.predicted]
        answers = batch.answers[rows]
        outcomes = batch.outcomes[rows]
        best, worst = (self.losses(np.full(len(rows), it), answers) for it in self.extremes)
        needs_label = (best[0] != worst[0]) | (best[1] != worst[1])
        is_missing = np.isnan(outcomes)
        lacks_label = needs_label & is_missing
        counted, losses = self.losses(np.where(is_missing, self.extremes[0], outcomes), answers)
        terms = Terms(rows, losses, counted & ~lacks_label, needs_label, lacks_label)
        (kept,) = (counted | needs_label).nonzero()
        if len(kept) == len(rows):
            return terms
        return Terms(*(column[kept] for column in vars(terms).values()))


@dataclass(frozen=True)
class Answered:
    """How many of a segment's rows got an answer when the rule was chosen on them."""

    segment: Label | None
    count: int
    n: int
    n_thresholds: int
    n_forms: int  # of the rule, among which the rows chose
    n_segments: int = 1  # with those that failed, since the rows chose that too


@dataclass(frozen=True)
class FrozenRule(ABC):
    claims: tuple[MeanClaim, ...]
    untested: tuple[Stated, ...]  # those that the certificate does not promise
    confidence: float
    in_words: str
    is_grouped: bool
    answered: tuple[Answered, ...]  # none if the rows do not show the population's share
    # The certified rows without an answer, and all rows, of each part whose weight may change.
    unanswered: tuple[tuple[int, int], ...]

    @abstractmethod
    def read(self, given: Given) -> Batch:
        """The rows, checked as when the rule is applied."""

    @abstractmethod
    def holds_own_rows(self, batch: Batch) -> bool:
        """Whether certified rows can be recognised among these."""

    @abstractmethod
    def terms_of_use(self, tally: Tally) -> list[str]:
        """What a headline about the claims on these rows must say, to be true when quoted alone."""

    @property
    def counts_unanswered(self) -> bool:
        return any(claim.counts_unanswered for claim in self.claims)

    def selection(self, tally: Tally) -> Finding | None:
        """The finding that rows without an answer were left out, where a claim counts them."""
        if tally.n_answered < tally.n or not self.counts_unanswered:
            return None
        return none_unanswered(tally.n, self._least_unanswered)

    def cut_scores(self, batch: Batch) -> Finding | None:
        """The same from the scores alone, for a rule that has no certified rows to go by."""
        return None

    @cached_property
    def _least_unanswered(self) -> float:
        return min((least_share(*counts) for counts in self.unanswered), default=0.0)
