"""A diagnostic test with its guarantee."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reject_geometry._common.arrays import Ints, Mask
from reject_geometry._common.display import Shown
from reject_geometry._common.results import ComparedByValue

from .._claims import CUTOFF_CLAIMS as CLAIMS
from .._claims._cutoff_claim import CutoffClaim
from .._claims._cutoff_request import ends_pushed
from .._claims._request import promise
from .._claims._result import clauses_of
from .._core.budget import Share
from .._core.checks import Finding, Overrule, overruled_in_words, reviewing
from .._core.columns import check_same_rows
from .._core.dealer import fresh_seed_in_words
from .._core.labels import Label
from .._core.missing import filled, rejects_missing
from .._core.wording import joined, percent
from .._rejectors.cutoffs import (
    INDETERMINATE,
    NEGATIVE,
    POSITIVE,
    RESULTS,
    Cutoffs,
    Marker,
    as_marker,
)
from .._rejectors.segmented import rows_of_known

LONG_RUN = "These are long-run rates: a batch of new patients may fall short of them by chance."


@dataclass(frozen=True)
class DiagnosticResult(Shown):
    """One claim of a diagnostic test.

    Attributes
    ----------
    name : str
        The keyword that asked for it.
    value : float
        What was asked for.
    certified : bool
        Whether it is promised. The claims of a test pass or fail together.
    clause : str
        The claim in words.
    estimate : float or None
        What these rows show at the cut-offs. It is no guarantee.
    limit : float or None
        With fixed cut-offs, the one-sided exact limit that was compared with ``value``.
    method : str
        How it was tested.
    segment : label or None
        The segment that it is about.
    """

    name: str
    value: float
    certified: bool
    clause: str
    estimate: float | None
    limit: float | None
    method: str
    segment: Label | None = None


@dataclass(frozen=True, eq=False)
class DiagnosticCertificate(Shown, ComparedByValue):
    """What `diagnostic.certify` returns. Print it for the promise; it is falsy if it makes none.

    Attributes
    ----------
    certified : bool
        Whether the claims are promised, in any segment. Where not, results are indeterminate.
    cutoffs : tuple of float
        The ends of the grey zone in the marker's units, the lower first.
    direction : {"rising", "falling"}
        How the marker goes with the disease.
    fixed : bool
        Whether the cut-offs were fixed in advance.
    claims : tuple
        A result for each claim, with its ``name``, ``value``, ``certified``, ``clause``,
        ``estimate``, ``limit`` and ``method``.
    budget, hints, assumptions : tuple
        As in `rejectbounds.Certificate`.
    positive, negative : label
        The classes with and without the disease; ``negative`` is None if no row had it.
    prevalence, indeterminate, confidence
        The arguments of `diagnostic.certify`.
    marker
        Its ``column``, its ``usual_range`` and the ``spreads`` of both classes.
    counts : ndarray
        The 3×2 table at ``cutoffs``: negative, indeterminate and positive results, of the
        controls and of the cases.
    data_hash : str
        The SHA-256 of the markers and diagnoses, in any order of the rows.
    grouped : bool
        Whether the rows came in groups. The table then counts the one drawn from each.
    segments : dict or None
        Each segment's own test, with its cut-offs. They hold jointly, and this one sums them up.
    fresh_seed : int or None
        The seed that drew a row from each group, if a fresh one was needed.
    overruled : tuple of Finding
        What the checks found in these rows, and the user overruled.
    """

    certified: bool
    cutoffs: tuple[float, float]
    direction: str
    fixed: bool
    claims: tuple[DiagnosticResult, ...]
    budget: tuple[Share, ...]
    hints: tuple[str, ...]
    assumptions: tuple[str, ...]
    positive: Label
    negative: Label | None
    prevalence: float | None
    indeterminate: str
    confidence: float
    marker: Marker
    counts: Ints
    data_hash: str
    grouped: bool = False
    segments: dict[Label, "DiagnosticCertificate"] | None = None
    fresh_seed: int | None = None
    overruled: tuple[Finding, ...] = ()
    _fingerprints: tuple[int, ...] = field(default=(), repr=False, compare=False)

    def decide(
        self,
        marker: ArrayLike,
        *,
        segments: Any = None,
        on_missing: str = "raise",
        overrule: Overrule = (),
    ) -> NDArray[Any]:
        """The test's result for new patients.

        Parameters
        ----------
        marker : array-like
            In the certified units, for many patients or one. A frame's column is found by name.
        segments : array-like, optional
            Each one's segment, if segments were certified. A new one is indeterminate.
        on_missing : {"raise", "reject"}
            Whether a missing value fails the call, or is indeterminate and counted in a warning.
        overrule : str or list of str
            The checks whose findings you know to be wrong.

        Returns
        -------
        ndarray of str
            ``"negative"``, ``"indeterminate"`` or ``"positive"`` for each.

        Raises
        ------
        FindingError
            If the values seem to be in other units, to hold a code for a missing value, or to be
            another marker's.
        """
        with reviewing(overrule):
            if not rejects_missing(on_missing):
                return np.array(RESULTS)[self._results(marker, segments)]
            check_same_rows(marker=marker, segments=segments)
            (values,), is_missing = filled(self.marker.column_of(marker))
            if is_missing.all():
                return np.array(RESULTS)[np.full(len(is_missing), INDETERMINATE)]
            return np.array(RESULTS)[self._results(values, segments, is_missing)]

    def _results(
        self, marker: ArrayLike, segments: Any = None, is_missing: Mask | None = None
    ) -> Ints:
        """A test whose ``marker`` keeps nothing of the certified values checks no new ones."""
        check_same_rows(marker=marker, segments=segments)
        values = as_marker(self.marker.column_of(marker))
        positions = np.arange(len(values))
        if self.segments is not None:
            known = rows_of_known(segments, len(values), self.segments)
            parts = [(self.segments[label], positions[rows]) for label, rows in known.items()]
        elif segments is None:
            parts = [(self, positions)]
        else:
            raise ValueError("segments was given, but this test is the same for all patients")
        results = np.full(len(values), INDETERMINATE)
        for test, rows in parts:
            measured = rows if is_missing is None else rows[~is_missing[rows]]
            if test and self.marker.spreads:
                test.marker.review(values[measured])
            if test:
                results[measured] = test._cutoffs.results(values[measured])
        return results

    @property
    def all_certified(self) -> bool:
        """Whether the claims are promised in every segment."""
        return all(result.certified for result in self.claims)

    @property
    def _cutoffs(self) -> Cutoffs:
        return Cutoffs(*self.cutoffs, self.direction, self.fixed)

    @property
    def _claims(self) -> tuple[CutoffClaim, ...]:
        excluded = self.indeterminate == "excluded"
        return tuple(CLAIMS[it.name](it.value, excluded, self.prevalence) for it in self.claims)

    @property
    def rule(self) -> str:
        """The cut-offs in words, with every digit that matters."""
        if self.segments is None:
            return self._cutoffs.in_words(self.marker.column)
        rules = [f"in {label}: {test.rule}" for label, test in self.segments.items() if test]
        return ". ".join([*rules, "in any other segment: always indeterminate"])

    @property
    def n(self) -> int:
        """The patients."""
        return int(self.counts.sum())

    @property
    def n_cases(self) -> int:
        """Those with the disease."""
        return int(self.counts[:, 1].sum())

    @property
    def n_controls(self) -> int:
        """Those without."""
        return self.n - self.n_cases

    @property
    def statement(self) -> str:
        """The promise in plain words, with all that it takes to quote it alone."""
        met = [result for result in self.claims if result.certified]
        failed = [result for result in self.claims if not result.certified]
        sentences = []
        if failed:
            where = "" if self.segments is None else " there"
            sentences.append(
                f"These rows cannot certify, with {percent(self.confidence)} confidence, that "
                f"{joined(clauses_of(failed))}, so every result{where} is indeterminate."
            )
        if met:
            sentences.append(promise(self.confidence, clauses_of(met)))
        sentences.append(f"The class with the disease is {self.positive!r}.")
        if met:
            sentences += [*self._own_prevalence(), self._answers()]
        if met and self.grouped:
            sentences.append("Each patient counts alike, by one of their rows drawn at random.")
        return " ".join([*sentences, *overruled_in_words(self.overruled)])

    def _own_prevalence(self) -> list[str]:
        """Where a claim depends on the prevalence, and none was given."""
        if self.prevalence is not None or all(claim.one_class for claim in self._claims):
            return []
        shares = [
            _observed(test.n_cases, test.n) + ("" if label is None else f" in {label!r}")
            for label, test in (self.segments or {None: self}).items()
            if test
        ]
        return [f"This holds at the sample's own prevalence, {joined(shares)}."]

    def _answers(self) -> str:
        """A test that says little meets its claims easily, so the promise needs this beside it."""
        tests = [self] if self.segments is None else self.segments.values()
        counts = np.sum([test.counts for test in tests if test], axis=0)
        n_answered = int(counts[[NEGATIVE, POSITIVE]].sum())
        unanswered = _observed(self.n - n_answered, self.n)
        sentence = f"The test leaves {unanswered} of the certified patients indeterminate"
        sizes = self.counts.sum(axis=0)
        if self.prevalence is not None and sizes.all():
            answered = counts[[NEGATIVE, POSITIVE]].sum(axis=0) / sizes
            weighted = _observed(1 - answered @ [1 - self.prevalence, self.prevalence], 1)
            sentence += f" ({weighted} at a prevalence of {percent(self.prevalence)})"
        elif 0 < n_answered < self.n and not self._own_prevalence():
            sentence += f", at their own prevalence of {_observed(self.n_cases, self.n)}"
        ends = ends_pushed(self._claims)
        if ends == {True} and sizes[0]:
            found = _observed(counts[NEGATIVE, 0], sizes[0])
            sentence += f", and rules out {found} of those without the disease"
        if ends == {False} and sizes[1]:
            found = _observed(counts[POSITIVE, 1], sizes[1])
            sentence += f", and rules in {found} of those with the disease"
        return f"{sentence}."

    def __bool__(self) -> bool:
        return self.certified

    def __str__(self) -> str:
        seed = fresh_seed_in_words(self.fresh_seed)
        if not self.certified:
            return "\n".join([self.statement, *self.hints, *seed])
        lines = [f"{self.statement} {LONG_RUN}", *self.hints, f"Rule: {self.rule}"]
        return "\n".join([*lines, *self._unclaimed, *seed])

    @property
    def _unclaimed(self) -> list[str]:
        """A sentence on the result that the promise leaves out, if there is one."""
        ends = ends_pushed(self._claims)
        if not self.certified or len(ends) != 1:
            return []
        return [f"No claim is about {'positive' if True in ends else 'negative'} results."]


def _observed(count: float, of: float) -> str:
    """Only none reads 0.0%, and only all 100.0%."""
    share = count / of
    return f"{min(max(share, 0.001), 0.999) if 1e-12 < share < 1 - 1e-12 else abs(share):.1%}"
