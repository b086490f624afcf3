"""The rows of a study, as its trained classifier sees them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reject_geometry._common.arrays import Floats, Ints, Mask

from .._certify.certificate import Certificate, without_novel
from .._certify.headline import NOVEL_ROWS_REJECTED
from .._core.budget import Budget
from .._core.dealer import Lottery
from .._core.decided import Answers
from .._core.sample import Sample
from .._rejectors.cutoffs import results_of, table_of
from .._rejectors.risk import Risks, risks
from .._rejectors.rule import Rule
from .goal import Goal
from .strengths import Output, output_to_certify, predicted_and_accepted

MARKER = "signed RelSim"  # above 0 where the positive class is predicted
# These still hold if some of the wrong answers that were certified are rejected instead.
CLAIMS_WITH_NOVEL = ("reject_cost", "max_error")
_LOWEST_SCORE = -1e30


@dataclass(frozen=True)
class Part:
    """Some of the standardised rows."""

    X: Floats
    y: NDArray[Any]
    groups: Ints | None
    drawn: Mask  # one row of each group, or every row if there are none
    novel: Mask
    classifier: Any
    classes: NDArray[Any]

    def take(self, rows: Ints | Mask) -> "Part":
        groups = None if self.groups is None else self.groups[rows]
        columns = {name: getattr(self, name)[rows] for name in ("X", "y", "drawn", "novel")}
        return replace(self, groups=groups, **columns)

    def independent(self) -> "Part":
        return self.take(self.drawn)

    def error(self) -> float:
        return float(np.mean(self.classifier.predict(self.X) != self.y))

    def output(self, family: str) -> Output:
        return output_to_certify(self.classifier, self.X, self.classes, family)

    def risks(self, rule: Rule, reject_cost: float, reject_novel: bool = False) -> Risks:
        y_pred, accepted = predicted_and_accepted(self.classifier, rule, self.X, rule.family)
        accepted &= ~(self.novel & reject_novel)
        return risks(self.y, y_pred, accepted, reject_cost=reject_cost)

    def counts(self, test: Certificate) -> Ints:
        """A diagnostic test's 3×2 table."""
        y_pred, answered = predicted_and_accepted(
            self.classifier, test.rejector, self.X, test.family
        )
        answers = Answers(answered, (y_pred == test.positive).astype(np.intp))
        return table_of(self.y == test.positive, results_of(answers))

    def certify(
        self, goal: Goal, lottery: Lottery, budget: Budget, reject_novel: bool
    ) -> Certificate:
        # A test is certified on the same row of each group that the study's plots show.
        rows = self.independent() if goal.is_test else self
        output = rows.output(goal.family)
        samples = rows._samples(goal, output)
        if not reject_novel:
            return goal.certify(samples, lottery, budget)
        at_worst = rows._samples(goal, rows._novel_as_errors(output))
        return rows._rejecting_novel(goal.certify(at_worst, lottery, budget), samples[""])

    def _samples(self, goal: Goal, output: Output) -> dict[str, Sample]:
        return goal.samples(self.y, output, {"groups": self.groups}, MARKER)

    def _novel_as_errors(self, output: Output) -> Output:
        """A novel row becomes an error with the lowest score.

        Every threshold then rejects it, but for accepting all, for which an error is no better.
        """
        scores, y_pred = output["scores"].copy(), output["y_pred"].copy()
        classes = output["classes"]
        novel = np.flatnonzero(self.novel)
        wrong_column = np.argmax(classes != self.y[novel, None], axis=1)
        scores[novel] = 2 * _LOWEST_SCORE
        scores[novel, wrong_column] = _LOWEST_SCORE
        y_pred[novel] = classes[wrong_column]
        return {"scores": scores, "y_pred": y_pred, "classes": classes}

    def _rejecting_novel(self, certificate: Certificate, real: Sample) -> Certificate:
        """With the counts of the rule as it is served, on the real scores."""
        (part,) = certificate._parts.values()
        answers = without_novel(part.rule._decide(real.rows), self.novel, rejects_novel=True)
        observed = part.of(part.rule, part.claims, part.method, part.n_certifying, real, answers)
        return replace(
            certificate,
            _parts={None: replace(observed, hints=part.hints, frontiers=part.frontiers)},
            assumptions=(*certificate.assumptions, NOVEL_ROWS_REJECTED),
            rejects_novel=certificate.certified,
        )
