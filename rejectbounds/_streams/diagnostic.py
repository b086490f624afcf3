"""A diagnostic test as a frozen rule."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reject_geometry._common.arrays import Floats, Ints, Mask, as_labels
from reject_geometry._common.blocks import share

from .._claims._cutoff_claim import CELL_IS_CASE, CELL_RESULT, CutoffClaim
from .._core.checks.reuse import has_fingerprints, is_rare_tally
from .._core.labels import class_positions, classes_in
from .._core.wording import joined
from .._diagnostic.certificate import DiagnosticCertificate, DiagnosticResult
from .._diagnostic.certify import _hash_of
from .._rejectors.cohort import Cohort
from .._rejectors.cutoffs import INDETERMINATE, as_marker, table_of
from .batch import Batch, Given, Tally
from .rule import Answered, FrozenRule, MeanClaim, Stated


@dataclass(frozen=True)
class MarkerClaim(MeanClaim):
    claim: CutoffClaim

    @classmethod
    def of(cls, result: DiagnosticResult, claim: CutoffClaim) -> "MarkerClaim":
        counted = CELL_RESULT[claim.counted(CELL_IS_CASE, CELL_RESULT)]
        return cls(
            _stated(result, claim),
            claim.cap,
            is_binary=True,
            extremes=(0.0, 1.0),
            predicted=None,
            counts_unanswered=INDETERMINATE in counted,
            is_cost=False,
            claim=claim,
        )

    def losses(self, outcomes: Floats, answers: NDArray[Any]) -> tuple[Mask, Floats]:
        counted = self.claim.counted(outcomes == 1, answers)
        return counted, (counted & self.claim.against(outcomes == 1, answers)).astype(float)

    def in_own_units(self, mean: float) -> float:
        return self.claim.as_measure(mean)


def _stated(result: DiagnosticResult, claim: CutoffClaim) -> Stated:
    at_most = claim.as_measure(0) < claim.as_measure(1)
    return Stated(result.name, result.clause, result.value, at_most, None, result.segment)


@dataclass(frozen=True)
class FrozenTest(FrozenRule):
    test: DiagnosticCertificate

    @classmethod
    def of(cls, test: DiagnosticCertificate) -> "FrozenTest":
        pairs = list(zip(test.claims, test._claims, strict=True))
        if reweighted := {claim.name: None for _, claim in pairs if not claim.is_mean_over_rows}:
            raise ValueError(
                f"{joined(reweighted)} at a stated prevalence is not a rate that these rows show, "
                "so it cannot be validated or monitored. To test it on a new study, give the "
                "cutoffs and the prevalence to diagnostic.certify"
            )
        claims = [MarkerClaim.of(result, claim) for result, claim in pairs if result.certified]
        parts = test.segments or {None: test}
        answered = [
            Answered(
                label, part.n - int(part.counts[INDETERMINATE].sum()), part.n, 2, 1, len(parts)
            )
            for label, part in parts.items()
            if part and test.prevalence is None
        ]
        return cls(
            claims=tuple(claims),
            untested=tuple(_stated(it, claim) for it, claim in pairs if not it.certified),
            confidence=test.confidence,
            in_words=test.rule,
            is_grouped=test.grouped,
            answered=tuple(answered),
            unanswered=tuple(
                (int(of_class[INDETERMINATE]), int(of_class.sum()))
                for part in filter(None, parts.values())
                for of_class in part.counts.T
                if of_class.any()
            ),
            test=test,
        )

    def read(self, given: Given) -> Batch:
        if given.y_pred is not None:
            raise ValueError("a diagnostic test takes no y_pred: give the marker as scores")
        given.refuse_novel()
        results = self.test._results(given.scores, given.segments)
        truth, is_missing = given.truth("y_true", len(results))
        is_case = np.zeros(len(results), np.intp) if truth is None else self._diagnoses(truth)
        return Batch(
            answers=results,
            answered=results != INDETERMINATE,
            outcomes=np.where(is_missing, np.nan, is_case),
            scores=self._values(given.scores)[:, None],
            truth=is_case,
            segments=given.rows_of_segments(len(results)),
        )

    def _values(self, marker: Any) -> Floats:
        column = self.test.marker.column
        return as_marker(marker[column] if column and hasattr(marker, "columns") else marker)

    def _diagnoses(self, truth: NDArray[Any]) -> Ints:
        labels = as_labels("y_true", truth)
        positive = self.test.positive
        negative = self.test.negative
        if negative is None:  # no certified row had it
            negative = next((it for it in classes_in(labels) if it != positive), None)
        if negative is None:
            return np.ones(len(labels), np.intp)
        return class_positions("y_true", labels, (negative, positive))

    def terms_of_use(self, tally: Tally) -> list[str]:
        sentences = [f"The class with the disease is {self.test.positive!r}."]
        claims = self.test._claims
        if measures := {claim.measure: None for claim in claims if not claim.one_class}:
            is_known = tally.n_labelled == tally.n > 0
            seen = f", {share(tally.n_cases / tally.n)}" if is_known else ""
            sentences.append(
                f"What is said of the {joined(measures)} is for the prevalence of these rows{seen}."
            )
        if tally.n:
            sentences.append(f"The test leaves {tally.unanswered} of these rows indeterminate.")
        return sentences

    def holds_own_rows(self, batch: Batch) -> bool:
        markers, is_case = batch.scores[:, 0], batch.outcomes == 1
        if has_fingerprints(self.test._fingerprints, markers):
            return True
        n = self.test.n  # a whole table at either end shows even if it is rounded
        for rows in slice(n), slice(-n, None):
            if _hash_of(Cohort.of(markers[rows], is_case[rows])) == self.test.data_hash:
                cells = markers[rows] + 1j * is_case[rows]
                return is_rare_tally(np.unique(cells, return_counts=True)[1])
        table = table_of(is_case, batch.answers)
        return np.array_equal(table, self.test.counts) and is_rare_tally(table)
