"""A classifier's rejector as a frozen rule."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reject_geometry._common.arrays import Floats, Mask, as_labels

from .._certify.certificate import Certificate, DecisionTable
from .._claims._result import ClaimResult
from .._claims._threshold_claim import ThresholdClaim
from .._core.checks import Finding
from .._core.checks.reuse import has_fingerprints, is_rare_tally
from .._core.checks.selection import cut_off_at
from .._core.labels import Classes, class_positions
from .._core.outcomes import Costs, Range, new_losses
from .._core.rows import Rows
from .._core.sample import Sample
from .._rejectors.families import FAMILIES
from .._rejectors.rejector import Rejector
from .._rejectors.segmented import SegmentedRejector
from .batch import Batch, Given, Tally
from .rule import Answered, FrozenRule, MeanClaim, Stated


@dataclass(frozen=True)
class Judge:
    """What says how good an answer is. The fields are those of a certificate."""

    judged_by: str
    loss_range: Range | None
    costs: Costs | None

    @property
    def keyword(self) -> str:
        return "y_true" if self.judged_by == "labels" else self.judged_by

    @property
    def outcomes(self) -> Floats:
        """All that an answer can lose, rising; of a graded loss, some of it."""
        if self.costs is not None:
            return np.unique(self.costs)
        return np.linspace(*self.loss_range, 5) if self.loss_range else np.array([0.0, 1.0])


@dataclass(frozen=True)
class ClassifierClaim(MeanClaim):
    claim: ThresholdClaim

    @classmethod
    def of(cls, result: ClaimResult, judge: Judge, classes: Classes) -> "ClassifierClaim":
        claim = result._claim
        low, high = claim.value_range
        outcomes = judge.outcomes
        possible = claim.losses(np.repeat(outcomes, 2), np.tile([True, False], len(outcomes)))
        counts_rejects = bool(claim.counted(np.array([False]))[0])
        of_answers = claim.losses(outcomes, np.ones(len(outcomes), bool))
        return cls(
            _stated(result),
            cap=(result.bound - low) / (high - low),
            is_binary=set(possible.tolist()) <= {low, high},
            extremes=(outcomes[0], outcomes[-1]),
            predicted=None if result.predicted is None else classes.index(result.predicted),
            counts_unanswered=counts_rejects,
            is_cost=counts_rejects and len(set(of_answers.tolist())) > 1,
            claim=claim,
        )

    def losses(self, outcomes: Floats, answers: NDArray[Any]) -> tuple[Mask, Floats]:
        low, high = self.claim.value_range
        counted = self.claim.counted(answers)
        losses = np.zeros(len(answers))
        losses[counted] = (self.claim.losses(outcomes, answers) - low) / (high - low)
        return counted, losses

    def in_own_units(self, mean: float) -> float:
        low, high = self.claim.value_range
        return low + mean * (high - low)


def _stated(result: ClaimResult) -> Stated:
    bound = result.bound if result.certified else result.value
    return Stated(result.name, result.clause, bound, True, result.predicted, result.segment)


@dataclass(frozen=True)
class FrozenRejector(FrozenRule):
    rejector: Rejector
    judge: Judge
    table: DecisionTable | None = None
    rejects_novel: bool = False
    fingerprints: tuple[int, ...] = ()

    @classmethod
    def of(
        cls, rejector: Rejector, results: Sequence[ClaimResult], judge: Judge
    ) -> "FrozenRejector":
        promised = [result for result in results if result.certified]
        return cls(
            claims=tuple(ClassifierClaim.of(it, judge, rejector.classes) for it in promised),
            untested=tuple(_stated(result) for result in results if not result.certified),
            confidence=0.95,
            in_words=rejector.rule,
            is_grouped=False,
            answered=(),
            unanswered=(),
            rejector=rejector,
            judge=judge,
        )

    @classmethod
    def of_certificate(cls, certificate: Certificate) -> "FrozenRejector":
        judge = Judge(certificate.judged_by, certificate.loss_range, certificate.costs)
        n_forms = len(FAMILIES) * max(len(certificate.scores_compared), 1)
        parts = certificate.segments or {None: certificate}
        answered = [
            Answered(
                label, part.n_accepted, part.n, len(part.rejector.thresholds), n_forms, len(parts)
            )
            for label, part in parts.items()
            if part
        ]
        return replace(
            cls.of(certificate.rejector, certificate.claims, judge),
            confidence=certificate.confidence,
            is_grouped=certificate.n_groups is not None,
            answered=tuple(answered),
            unanswered=tuple((it.n - it.count, it.n) for it in answered),
            table=certificate.table,
            in_words=certificate._rule,
            rejects_novel=certificate.rejects_novel,
            fingerprints=certificate._fingerprints,
        )

    def read(self, given: Given) -> Batch:
        rows = self.rejector._rows(given.scores, given.y_pred)
        if not len(rows):
            accepted = np.zeros(0, bool)
        elif given.segments is None and not isinstance(self.rejector, SegmentedRejector):
            accepted = self.rejector._accepts(rows)
        else:
            accepted = self.rejector.accepts(given.scores, given.y_pred, segments=given.segments)
        if self.rejects_novel:
            accepted = accepted & ~given.novel_rows(len(rows))
        else:
            given.refuse_novel()
        judge = self.judge
        truth, is_missing = given.truth(judge.keyword, len(rows))
        outcomes = np.full(len(rows), np.nan)
        positions = None
        if truth is not None:
            losses = new_losses(judge.judged_by, truth, rows, judge.loss_range, judge.costs)
            outcomes = np.where(is_missing, np.nan, losses)
            if judge.judged_by == "labels":
                positions = class_positions("y_true", as_labels("y_true", truth), rows.classes)
        scores = rows.score[:, None]
        if rows.strengths is not None:
            scores = np.column_stack([scores, rows.strengths[:, 0]])
        segments = given.rows_of_segments(len(rows))
        predicted = rows.known_predictions
        return Batch(accepted, accepted, outcomes, scores, positions, predicted, segments)

    def terms_of_use(self, tally: Tally) -> list[str]:
        sentences = []
        if self.judge.loss_range and self.judge.costs is None:
            low, high = self.judge.loss_range
            sentences.append(f"This takes every loss to lie from {low:.10g} to {high:.10g}.")
        if any(claim.predicted is not None for claim in self.claims):
            sentences.append("This is for the mix of classes that these rows were drawn from.")
        if tally.n:
            sentences.append(f"The rule rejects {tally.unanswered} of these rows.")
        return sentences

    def cut_scores(self, batch: Batch) -> Finding | None:
        if self.table is not None or not (self.counts_unanswered and batch.answered.all()):
            return None
        rejector = self.rejector
        threshold = min(rejector.thresholds)
        has_all_classes = rejector.score_kind.name != "confidence"
        if threshold == 0 or (has_all_classes and threshold == 1 / len(rejector.classes)):
            return None  # scores end there by nature
        return cut_off_at(threshold, batch.scores[:, 0])

    def holds_own_rows(self, batch: Batch) -> bool:
        if self.table is None:
            return False
        if has_fingerprints(self.fingerprints, batch.scores[:, 0]):
            return True
        return self._has_same_table(batch) and is_rare_tally(self.table.counts)

    def _has_same_table(self, batch: Batch) -> bool:
        if self.table is None or self.table.counts.sum() != len(batch):
            return False
        if not batch.is_labelled.all():
            return False
        rows = Rows(self.rejector.classes, batch.scores[:, 0], batch.predicted, None)
        wrong = batch.outcomes > self.judge.outcomes[0]
        sample = Sample(rows, batch.truth, self.rejector.score_kind, wrong)
        return DecisionTable._of(sample, batch.answered) == self.table
