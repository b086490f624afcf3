"""The planned analysis, run on resamples of rows that models of each size have scored."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reject_geometry._common.arrays import Floats

from ..._certify.certificate import Certificate
from ..._core import special
from ..._core.budget import Budget
from ..._models.ladder import ladder
from ..._planning.quantal import size_by_trials
from .learning import LearningCurve


class Success(NamedTuple):
    rung: int  # its position in the ladder
    certificate: Certificate


@dataclass(frozen=True)
class Rehearsal:
    """What is taken to be true of new rows: they are the curve's, drawn with these chances."""

    curve: LearningCurve
    max_risk: float | None
    chances: Floats
    mislabelled: float = 0.0  # the chance that a drawn row gets a wrong label

    def successes(self, n: int, rng: np.random.Generator) -> Iterator[Success]:
        """Of one study, rung by rung. The rungs share their rows, as those of a real one do."""
        goal = self.curve.goal
        rows = rng.permutation(
            np.repeat(np.arange(len(self.chances)), rng.multinomial(n, self.chances))
        )
        mislabelled = rng.random(n) < self.mislabelled
        for position, (n_train, share) in enumerate(ladder(n, goal.keywords, goal.confidence)):
            if (scored := self.curve.at(n_train)) is None:
                continue
            rounds = self.curve.rounds_for(scored, n - n_train, rng)
            samples = scored.take(rows[n_train:], rounds, mislabelled[n_train:])
            certificate = goal.certify(samples, rng, Budget(share * (1 - goal.confidence)))
            is_low_enough = self.max_risk is None or certificate.bound <= self.max_risk
            if certificate.all_certified and is_low_enough:
                yield Success(position, certificate)

    def succeeds(self, n: int, rng: np.random.Generator) -> bool:
        return next(self.successes(n, rng), None) is not None

    def search(
        self, power: float, trials: int, rng: np.random.Generator
    ) -> tuple[int | None, list[Certificate]]:
        """The size that has this power, and certificates of studies of about that size."""
        seen = []

        def succeeds(n: int) -> bool:
            success = next(self.successes(n, rng), None)
            seen.extend([success.certificate] if success else [])
            return success is not None

        n = size_by_trials(succeeds, power, trials)
        return n if seen else None, seen[len(seen) // 2 :]

    def harms(self, typical: list[Certificate]) -> Floats:
        """What each row's unit does against the claims under these rules; of length 1 in all."""
        best, units = self.curve.best, self.curve.units
        samples = best.all_rounds
        weights = np.tile(self.chances, best.rounds)
        harm = np.zeros(self.curve.n_units)
        for certificate in typical:
            sample = samples[next(iter(certificate.scores_compared), "")]
            rows = sample.decided(certificate.rejector._decide(sample.rows))
            for result in certificate.claims:
                counted = weights * result._claim.counted(rows)
                if result.predicted is not None:
                    counted *= rows.answer == sample.rows.classes.index(result.predicted)
                losses = result._claim.losses(rows)
                mean = counted @ losses / (counted.sum() or 1)
                harm += _of_length_1(
                    np.bincount(np.tile(units, best.rounds), counted * (losses - mean))
                )
        return _of_length_1(harm)[units]

    def at_limit(self, harms: Floats, confidence: float) -> "Rehearsal":
        """Weights of exp(z times the harms) move the claims' means by about z standard errors.

        They cannot add errors where a pilot has none, so Jeffreys' limit for a count of 0 does.
        """
        chances = self.chances * np.exp(special.ndtri(confidence) * harms)
        unseen_errors = special.ndtri((1 + confidence) / 2) ** 2 / 2
        mislabelled = float(unseen_errors / self.curve.n_units)
        return replace(self, chances=chances / chances.sum(), mislabelled=mislabelled)


def _of_length_1(values: NDArray[Any]) -> Floats:
    return values / (np.linalg.norm(values) or 1)
