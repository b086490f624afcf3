"""The rows of a study, as its trained classifier sees them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reject_geometry._common.arrays import Floats, Ints, Mask

from .._certify.certificate import Certificate, without_novel
from .._certify.certify import certify
from .._certify.headline import NOVEL_ROWS_REJECTED
from .._core.dealer import Lottery
from .._core.labels import Label
from .._core.outcomes import sample_of
from .._rejectors.cutoffs import table_of
from .._rejectors.rejector import Rejector
from .._rejectors.risk import Risks, risks
from . import diagnosis
from .independence import certified
from .strengths import output_to_certify, predicted_and_accepted

_LOWEST_SCORE = -1e30


@dataclass(frozen=True)
class Part:
    """Some of the standardised rows."""

    X: Floats
    y: NDArray[Any]
    groups: Ints | None
    drawn: Mask  # one row of each group, or every row if there are none
    classifier: Any
    classes: NDArray[Any]
    barred: Mask  # rejected as novel, whatever their scores
    rejects_novel: bool = False

    def take(self, rows: Ints | Mask) -> "Part":
        groups = None if self.groups is None else self.groups[rows]
        columns = {name: getattr(self, name)[rows] for name in ("X", "y", "drawn", "barred")}
        return replace(self, groups=groups, **columns)

    def independent(self) -> "Part":
        return self.take(self.drawn)

    def error(self) -> float:
        return float(np.mean(self.classifier.predict(self.X) != self.y))

    def arguments(self, family: str) -> dict[str, Any]:
        return {"y_true": self.y} | output_to_certify(self.classifier, self.X, self.classes, family)

    def certified(self, family: str, lottery: Lottery, goal: dict[str, Any]) -> Certificate:
        """A barred row counts as an error with the lowest score.

        Every threshold then rejects it, but for accepting all, for which an error is no better.
        """
        arguments = self.arguments(family)
        scores = arguments["scores"].copy()
        classes = np.asarray(arguments["classes"])
        barred = np.flatnonzero(self.barred)
        wrong_column = np.argmax(classes != self.y[barred, None], axis=1)
        scores[barred] = 2 * _LOWEST_SCORE
        scores[barred, wrong_column] = _LOWEST_SCORE
        y_pred = arguments["y_pred"].copy()
        y_pred[barred] = classes[wrong_column]
        changed = arguments | {"scores": scores, "y_pred": y_pred}
        certificate = certified(
            certify, lottery, **changed, family=family, groups=self.groups, **goal
        )
        if not self.rejects_novel:
            return certificate
        sample = sample_of(**arguments, by_prototype=family == "prototype_threshold")
        (part,) = certificate._parts.values()
        answers = without_novel(part.rule._decide(sample.rows), self.barred, rejects_novel=True)
        real = sample.sampled(None, self.groups)
        observed = part.of(part.rule, part.claims, part.method, part.n_certifying, real, answers)
        return replace(
            certificate,
            _parts={None: replace(observed, hints=part.hints, frontiers=part.frontiers)},
            assumptions=(*certificate.assumptions, NOVEL_ROWS_REJECTED),
            rejects_novel=certificate.certified,
        )

    def risks(self, rejector: Rejector, reject_cost: float) -> Risks:
        y_pred, accepted = predicted_and_accepted(
            self.classifier, rejector, self.X, rejector.family
        )
        return risks(self.y, y_pred, accepted & ~self.barred, reject_cost=reject_cost)

    def marker(self, positive: Label) -> Floats:
        return diagnosis.marker_of(self.arguments("threshold")["scores"], self.classes, positive)

    def tested(self, test: Certificate, reject_cost: float) -> tuple[Risks, Ints]:
        """The risks of a diagnostic test's answers, and its 3×2 table."""
        results = diagnosis.results_of(test, self.marker(test.positive))
        y_pred = self.classifier.predict(self.X)
        decided = diagnosis.answers(results, y_pred, self.classes, test.positive)
        of_answers = risks(self.y, *decided, reject_cost=reject_cost)
        return of_answers, table_of(self.y == test.positive, results)
