"""A rejector with its guarantee."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reject_geometry._common.arrays import Floats, Ints, Mask
from reject_geometry._common.blocks import share
from reject_geometry._common.display import Shown
from reject_geometry._common.results import ComparedByValue

from .._claims._request import Request, requested
from .._claims._result import ClaimResult, statement
from .._core.budget import Share
from .._core.checks import Finding, Overrule, overruled_in_words, reviewing
from .._core.columns import check_same_rows
from .._core.dealer import fresh_seed_in_words
from .._core.labels import Label
from .._core.outcomes import new_losses
from .._core.rows import Rows
from .._core.sample import Sample
from .._planning.plan import Plan
from .._planning.threshold.pilot import rows_needed
from .._rejectors.rejector import Rejector
from .._rejectors.risk import decisions
from .describe import SegmentTable

LONG_RUN = "This is a long-run rate: a batch of new cases may lie above it by chance."
OF_GROUPS = "A case is a random row of a new group (patient), so each group counts alike."
NOVEL_ROWS_REJECTED = "Every row that the model flags as novel is rejected too."
NEEDS_NOVEL = (
    "the promise is for a rule that also rejects novel rows, which scores do not show. Decide with "
    "the study's model, or give novel=model.explain(X).novel"
)
RIGHT_OR_WRONG = ("right", "wrong")
_CACHED_ROWS = 2**15


@dataclass(frozen=True, eq=False)
class DecisionTable(Shown, ComparedByValue):
    """The true classes against the decisions.

    Attributes
    ----------
    classes : tuple
        The labels. Without any, ``"right"`` and ``"wrong"`` (a loss above the least), and every
        answer is given as right.
    counts : ndarray
        ``counts[i][j]`` rows of ``classes[i]`` were accepted as ``classes[j]``; rejects last.
    """

    classes: tuple[Label, ...]
    counts: Ints

    @classmethod
    def _of(cls, sample: Sample, accepted: Mask) -> "DecisionTable":
        if sample.truth is None:
            cells = np.bincount(3 * sample.wrong + 2 * ~accepted, minlength=6)
            return cls(RIGHT_OR_WRONG, cells.reshape(2, 3))
        m = len(sample.rows.classes)
        counts = np.zeros(m * (m + 1), np.intp)
        for start in range(0, len(sample), _CACHED_ROWS):
            rows = slice(start, start + _CACHED_ROWS)
            column = np.where(accepted[rows], sample.rows.predicted[rows], m)
            np.add.at(counts, sample.truth[rows] * (m + 1) + column, 1)
        return cls(sample.rows.classes, counts.reshape(m, m + 1))


@dataclass(frozen=True)
class Certificate(Shown):
    """What `certify` returns. Print it for the promise; it is falsy if it makes none.

    Attributes
    ----------
    claims : tuple
        A result for each claim, with its ``name``, ``value``, ``certified``, ``bound``,
        ``predicted``, ``lowest_cap`` and ``clause``.
    budget : tuple
        How 1 − ``confidence`` was spent: each use's ``purpose``, ``level`` and ``share``.
    hints : tuple of str
        Likely mistakes behind a poor result.
    rejector : Rejector
        The rule, with the kind of scores that it takes.
    certified : bool
        Whether the rule may be used; if not, no row is accepted. See also `all_certified`.
    bound : float
        With ``reject_cost``, a bound on the true mean cost; otherwise on the true error rate or
        mean loss among accepted rows. When nothing is certified it is the greatest loss.
    problem : str
        The keyword that picked the threshold, such as ``"max_error"``.
    reject_cost, max_error, max_reject, planned_coverage, confidence
        The arguments of `certify`.
    lowest_cap : float, dict or None
        Where an error cap failed, the lowest that these rows would have met, or None if there is
        none; with caps by class, that for each class that failed. It is no guarantee.
    n_certifying : int
        The rows left for the guarantee after a richer family's path was learned.
    table : DecisionTable
        True class against predicted class or reject, on all ``n`` rows.
    method : str
        How the promise was proved.
    assumptions : tuple of str
        What it rests on.
    judged_by : {"labels", "correct", "loss"}
        What said how good each answer was.
    loss_range, costs : tuple or None
        Those of graded losses or a cost matrix.
    n_groups : int or None
        The patients, if rows came in groups.
    segments : dict or None
        Each segment's own certificate. They hold jointly, and this one sums them up.
    scores_compared : tuple of str
        The confidence scores that were tried, the chosen one first.
    group_coverage, group_loss : float or None
        With groups, the share of rows accepted and their error rate or mean loss, as observed when
        each group counts alike.
    rejects_novel : bool
        Whether the promise is for a rule that also rejects what a study's model flags as novel.
    fresh_seed : int or None
        The seed of a split, if it was drawn afresh. Given as ``rng``, it repeats the call.
    overruled : tuple of Finding
        What would have stopped the call, had it not been overruled.
    """

    certified: bool
    bound: float
    problem: str
    reject_cost: float | None
    max_error: float | dict[Label, float] | None
    max_reject: float | None
    planned_coverage: float | None
    confidence: float
    rejector: Rejector
    lowest_cap: float | dict[Label, float | None] | None
    n_certifying: int
    table: DecisionTable
    method: str
    assumptions: tuple[str, ...]
    # Where an error cap failed: (accepted, errors) at the corners of the single threshold's
    # convex hull, for all rows or for each class. It is all that `rows_needed` needs.
    _frontiers: tuple[tuple[tuple[int, int], ...], ...] = field(default=(), repr=False)
    claims: tuple[ClaimResult, ...] = ()
    budget: tuple[Share, ...] = ()
    hints: tuple[str, ...] = ()
    judged_by: str = "labels"
    loss_range: tuple[float, float] | None = None
    costs: tuple[tuple[float, ...], ...] | None = None
    n_groups: int | None = None
    segments: dict[Label, "Certificate"] | None = field(default=None, hash=False)
    scores_compared: tuple[str, ...] = ()
    group_coverage: float | None = None
    group_loss: float | None = None
    rejects_novel: bool = False
    fresh_seed: int | None = None
    overruled: tuple[Finding, ...] = ()
    _fingerprints: tuple[int, ...] = field(default=(), repr=False, compare=False)

    def __post_init__(self) -> None:
        if not self.claims:  # made by hand, or read from format version 1
            object.__setattr__(self, "claims", self._claims_of_summary())

    def accepts(
        self,
        scores: ArrayLike,
        y_pred: ArrayLike | None = None,
        *,
        segments: Any = None,
        novel: ArrayLike | None = None,
        on_missing: str = "raise",
        overrule: Overrule = (),
    ) -> Mask:
        """Which rows get an answer.

        Parameters
        ----------
        scores, y_pred : array-like
            Of the kind that was certified, for many rows or one. Columns are matched by name.
        segments : array-like, optional
            Each row's segment, if segments were certified. A new one is rejected, with a warning.
        novel : array-like of bool, optional
            For a certificate from ``study(reject_novel=True)``, the rows that its model flags:
            ``model.explain(X).novel``.
        on_missing : {"raise", "reject"}
            Whether a row with no score or prediction fails the call, or is rejected and counted
            in a warning.
        overrule : str or sequence of str
            The checks whose findings are not to stop the call.

        Returns
        -------
        ndarray of bool
            One for each row.

        Raises
        ------
        ValueError
            If the scores are of another kind. Where a check finds that, it is a `FindingError`.
        """
        with reviewing(overrule):
            return self._served(scores, y_pred, segments, novel, on_missing)[1]

    def decide(
        self,
        scores: ArrayLike,
        y_pred: ArrayLike | None = None,
        *,
        segments: Any = None,
        novel: ArrayLike | None = None,
        on_missing: str = "raise",
        overrule: Overrule = (),
    ) -> np.ma.MaskedArray:
        """The prediction that the promise covers, or a reject, for each row.

        Parameters
        ----------
        scores, y_pred, segments, novel, on_missing, overrule
            As in `accepts`.

        Returns
        -------
        MaskedArray
            The predicted classes, masked where the row is rejected.

        Raises
        ------
        ValueError
            As `accepts` does, and if the certified rows had no classes.
        """
        if self.judged_by != "labels":
            raise ValueError(
                f"a certificate made with {self.judged_by} knows no classes: use accepts, and give "
                "the accepted rows the answer that was judged"
            )
        with reviewing(overrule):
            rows, accepted = self._served(scores, y_pred, segments, novel, on_missing)
        predicted = rows.predicted if rows else np.zeros(len(accepted), np.intp)
        return decisions(np.array(self.rejector.classes)[predicted], accepted)

    def _served(
        self, scores: Any, y_pred: Any, segments: Any, novel: Any, on_missing: str
    ) -> tuple[Rows | None, Mask]:
        if self.rejects_novel and novel is None:
            raise ValueError(NEEDS_NOVEL)
        rows, accepted = self.rejector._served(scores, y_pred, segments, on_missing)
        if novel is None:
            return rows, accepted
        if not self.rejects_novel:
            raise ValueError("novel goes only with a certificate from study(reject_novel=True)")
        check_same_rows(scores=scores, novel=novel)
        is_novel = np.atleast_1d(novel)
        if is_novel.shape != accepted.shape or is_novel.dtype != bool:
            raise ValueError(f"novel must be true or false for each of the {len(accepted)} rows")
        return rows, accepted & ~is_novel

    def describe(
        self,
        y_true: ArrayLike | None = None,
        scores: Any = None,
        *,
        segments: ArrayLike,
        y_pred: ArrayLike | None = None,
        correct: ArrayLike | None = None,
        loss: ArrayLike | None = None,
    ) -> SegmentTable:
        """What the rule does in each segment of some rows. It is no guarantee.

        Parameters
        ----------
        y_true, scores, y_pred, correct, loss : array-like
            The rows, as they were given to `certify`.
        segments : array-like
            Each row's segment.

        Returns
        -------
        SegmentTable
            Print it, or read each segment's ``n``, ``n_accepted`` and ``mean_loss``.
        """
        truths = {"y_true": y_true, "correct": correct, "loss": loss}
        check_same_rows(**truths, scores=scores, y_pred=y_pred, segments=segments)
        accepted = self.accepts(scores, y_pred, segments=segments if self.segments else None)
        losses = self._losses(y_true, scores, y_pred, correct, loss)
        return SegmentTable.of(segments, accepted, losses, is_graded=self.loss_range is not None)

    def _losses(self, y_true: Any, scores: Any, y_pred: Any, correct: Any, loss: Any) -> Floats:
        """What each new row would lose if it were accepted, judged as the certified rows were."""
        truths = {"labels": y_true, "correct": correct, "loss": loss}
        if [name for name, it in truths.items() if it is not None] != [self.judged_by]:
            name = "y_true" if self.judged_by == "labels" else self.judged_by
            raise ValueError(f"this certificate needs {name}, and no other truth beside it")
        rows = self.rejector._rows(scores, y_pred)
        return new_losses(self.judged_by, truths[self.judged_by], rows, self.loss_range, self.costs)

    def rows_needed(self, *, power: float = 0.9, pilot_confidence: float = 0.8) -> Plan:
        """Where an error cap was not met, estimate the new rows that would meet it.

        Parameters
        ----------
        power, pilot_confidence : float
            As in `plan_from_pilot`, for which these rows serve as the pilot.

        Returns
        -------
        Plan
            For a single threshold, or one for each class.

        Raises
        ------
        ValueError
            If no error cap failed, and with segments, groups or several scores.
        """
        has_failed = any(it.name == "max_error" and not it.certified for it in self.claims)
        if has_failed and not self._frontiers:
            raise ValueError(
                "rows_needed cannot allow for segments, groups or several scores: make a plan"
            )
        if not self._frontiers:
            raise ValueError("rows_needed is for an error cap that was not met, and none failed")
        return rows_needed(self._request, self._frontiers, self.confidence, power, pilot_confidence)

    @property
    def all_certified(self) -> bool:
        """Whether every claim is promised. With caps by class, `certified` needs only one."""
        return all(result.certified for result in self.claims)

    @property
    def family(self) -> str:
        """The rejector's."""
        return self.rejector.family

    @property
    def n(self) -> int:
        """The rows that were given."""
        return int(self.table.counts.sum())

    @property
    def n_accepted(self) -> int:
        """Those of them that the rule accepts."""
        return int(self.table.counts[:, :-1].sum())

    @property
    def n_errors(self) -> int:
        """The errors among the accepted rows."""
        return self.n_accepted - int(self.table.counts.trace())

    @property
    def coverage(self) -> float:
        """The observed share of rows that is accepted, with each group counted alike."""
        return self.n_accepted / self.n if self.group_coverage is None else self.group_coverage

    @property
    def statement(self) -> str:
        """The promise in plain sentences, with all that it must not be quoted without."""
        said = statement(self.claims, self.confidence)
        return " ".join([said, *self._conditions]) if self else said

    @property
    def _conditions(self) -> Iterator[str]:
        if self.judged_by == "loss" and self.loss_range is not None:
            yield "This takes every loss to lie from {:.10g} to {:.10g}.".format(*self.loss_range)
        if any(it.predicted is not None for it in self.claims) and len(self.table.classes) == 2:
            prevalence = share(self.table.counts[1].sum() / self.n)
            second = self.table.classes[1]
            yield f"This holds where about {prevalence} of cases are {second!r}, as in these rows."
        if self.n_groups is not None:
            yield OF_GROUPS
        weighted = "" if self.group_coverage is None else ", counted in that way"
        yield f"The rule rejects {share(1 - self.coverage)} of the certified rows{weighted}."
        yield from overruled_in_words(self.overruled)

    def __bool__(self) -> bool:
        return any(result.certified for result in self.claims)

    def __str__(self) -> str:
        promise = f"{self.statement} {LONG_RUN}" if self else self.statement
        seed = fresh_seed_in_words(self.fresh_seed)
        return "\n".join([promise, *self.hints, *seed, f"Rule: {self._rule}"])

    @property
    def _rule(self) -> str:
        return self.rejector.rule + (", but reject every novel row" if self.rejects_novel else "")

    @property
    def _request(self) -> Request:
        return requested({name: getattr(self, name) for name in _KEYWORD_FIELDS})

    def _claims_of_summary(self) -> tuple[ClaimResult, ...]:
        failed = self.lowest_cap if isinstance(self.lowest_cap, dict) else {}
        if not (self.certified or failed):
            failed = {None: self.lowest_cap}  # type: ignore[dict-item]
        results = []
        for part, claims in self._request.parts.items():
            for claim in claims:
                bound = self.bound if part is None and claim.picks_threshold else claim.value
                certified = part not in failed
                outcome = certified, bound if certified else 1.0, part, failed.get(part)
                results.append(ClaimResult(claim.name, claim.value, *outcome))
        return tuple(results)


_KEYWORD_FIELDS = ("reject_cost", "max_error", "max_reject")


def summary_fields(request: Request, results: tuple[ClaimResult, ...]) -> dict[str, Any]:
    """The attributes that sum a certificate's claims up."""
    fields = {name: request.keywords.get(name) for name in _KEYWORD_FIELDS}
    fields["problem"] = list(request.keywords)[-1]
    if not request.is_by_class:
        last = results[-1]
        return fields | {name: getattr(last, name) for name in ("certified", "bound", "lowest_cap")}
    failed = {result.predicted: result.lowest_cap for result in results if not result.certified}
    met = [cap for label, cap in request.keywords["max_error"].items() if label not in failed]
    outcome = {"certified": bool(met), "bound": max(met, default=1.0), "lowest_cap": failed or None}
    return fields | outcome
