"""A frozen rule with the claims about it, which reads new rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reject_geometry._common.blocks import share

from .._certify import headline
from .._certify.certificate import Certificate, without_novel
from .._certify.table import DecisionTable
from .._claims._result import Stated
from .._core.checks import Finding
from .._core.checks.reuse import has_fingerprints, is_rare_tally
from .._core.checks.selection import cut_off_at, least_share, none_unanswered
from .._core.decided import Answers, Decided
from .._core.judge import Judge
from .._core.wording import joined
from .._rejectors.cohort import Cohort
from .._rejectors.cutoffs import INDETERMINATE
from .._rejectors.rejector import Rejector
from .._rejectors.rule import Rule
from .batch import Batch, Given, Tally
from .claims import Scaled


@dataclass(frozen=True)
class FrozenRule:
    rule: Rule
    judge: Judge
    claims: tuple[Scaled, ...]
    certificate: Certificate | None = None  # None for a plain rule

    @classmethod
    def of(
        cls,
        rule: Rule,
        judge: Judge,
        claims: Sequence[Stated],
        certificate: Certificate | None = None,
    ) -> "FrozenRule":
        if reweighted := {it.name: None for it in claims if not it._claim.is_mean_over_rows}:
            raise ValueError(
                f"{joined(reweighted)} at a stated prevalence is not a rate that these rows show, "
                "so it cannot be validated or monitored. To test it on a new study, give the "
                "cutoffs and the prevalence to diagnostic.certify"
            )
        scaled = tuple(Scaled.of(claim, judge, rule.classes) for claim in claims)
        return cls(rule, judge, scaled, certificate)

    @property
    def in_words(self) -> str:
        return (self.certificate or self.rule).rule

    @property
    def confidence(self) -> float:
        return self.certificate.confidence if self.certificate else 0.95

    @property
    def untested(self) -> tuple[Stated, ...]:
        """The claims that the certificate does not promise."""
        claims = self.certificate.claims if self.certificate else ()
        return tuple(claim for claim in claims if not claim.certified)

    @property
    def is_grouped(self) -> bool:
        return self.certificate is not None and self.certificate.n_groups is not None

    def read(self, given: Given) -> Batch:
        """The rows, checked as when the rule is applied."""
        rows = self.rule._rows(given.scores, given.y_pred)
        n = len(rows)
        answers = Answers(np.zeros(0, bool), np.zeros(0, np.intp))
        if n:
            answers = self.rule._answers(rows, given.segments, to_check=np.ones(n, bool))
        rejects_novel = self.certificate is not None and self.certificate.rejects_novel
        answers = without_novel(answers, given.novel, rejects_novel)
        truth, is_missing = given.truth(self.judge.keyword, n)
        if truth is None:  # stand-ins, which no claim counts
            least_loss = np.full(n, self.judge.outcomes[0])
            decided = Decided(answers.answered, least_loss, answers.answer, np.zeros(n, np.intp))
        else:
            decided = self.judge.decided(answers, truth, self.rule._positions)
        return Batch(rows, decided, ~is_missing, given.rows_of_segments(n))

    def conditions(self, tally: Tally) -> list[str]:
        """What a headline about the claims on these rows must say, to be true when quoted alone."""
        sentences = list(headline.meanings(self.rule, self.judge))
        if self.certificate and self.certificate.is_diagnostic:
            return sentences + _of_test(self.certificate, tally)
        if any(claim.predicted is not None for claim in self.claims):
            sentences.append("This is for the mix of classes that these rows were drawn from.")
        if tally.n:
            sentences.append(f"The rule rejects {tally.unanswered} of these rows.")
        return sentences

    def selection(self, tally: Tally) -> Finding | None:
        """The finding that rows without an answer were left out, where a claim counts them."""
        if tally.n_answered < tally.n or not self._counts_unanswered:
            return None
        return none_unanswered(tally.n, self._least_unanswered)

    def cut_scores(self, batch: Batch) -> Finding | None:
        """The same from the scores alone, for a rule that has no certified rows to go by."""
        rule = self.rule
        if self.certificate or not isinstance(rule, Rejector):
            return None
        if not (self._counts_unanswered and batch.decided.answered.all()):
            return None
        threshold = min(rule.thresholds)
        has_all_classes = rule.score_kind.name != "confidence"
        if threshold == 0 or (has_all_classes and threshold == 1 / len(rule.classes)):
            return None  # scores end there by nature
        return cut_off_at(threshold, batch.rows.score)

    def holds_own_rows(self, batch: Batch) -> bool:
        """Whether certified rows can be recognised among these."""
        certificate = self.certificate
        if certificate is None:
            return False
        if has_fingerprints(certificate._fingerprints, batch.rows.score):
            return True
        if certificate.data_hash is not None and _ends_with_own_rows(certificate, batch):
            return True
        if len(batch) != certificate.n or not batch.is_labelled.all():
            return False
        table = DecisionTable._of(batch.decided, self.rule.classes, self.judge.outcomes[0])
        return table == certificate.table and is_rare_tally(table._sizes)

    @cached_property
    def _counts_unanswered(self) -> bool:
        return any(claim.counts_unanswered for claim in self.claims)

    @cached_property
    def _least_unanswered(self) -> float:
        """Of any segment, and of a test's cases and controls, whose weights may change."""
        if self.certificate is None:
            return 0.0
        counts = []
        for part in filter(None, (self.certificate.segments or {None: self.certificate}).values()):
            if part.is_diagnostic:
                counts += [(it[INDETERMINATE], it.sum()) for it in part.counts.T if it.any()]
            else:
                counts.append((part.n - part.n_accepted, part.n))
        return min(least_share(int(unanswered), int(n)) for unanswered, n in counts)


def _of_test(test: Certificate, tally: Tally) -> list[str]:
    sentences = []
    if measures := {claim.measure: None for claim in test._claims if not claim.one_class}:
        is_known = tally.n_labelled == tally.n > 0
        seen = f", {share(tally.n_cases / tally.n)}" if is_known else ""
        sentences.append(
            f"What is said of the {joined(measures)} is for the prevalence of these rows{seen}."
        )
    if tally.n:
        sentences.append(f"The test leaves {tally.unanswered} of these rows indeterminate.")
    return sentences


def _ends_with_own_rows(test: Certificate, batch: Batch) -> bool:
    """A test's whole table at either end shows even if it is rounded."""
    markers, is_case = batch.rows.score, batch.is_case
    for rows in slice(test.n), slice(-test.n, None):
        if Cohort.of(markers[rows], is_case[rows]).hash == test.data_hash:
            cells = markers[rows] + 1j * is_case[rows]
            return is_rare_tally(np.unique(cells, return_counts=True)[1])
    return False
