"""What the worlds of serving share."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reject_geometry._common.arrays import Floats, Ints, Mask
from rejectbounds import Certificate, RejectClassifier, Rejector
from rejectbounds._simulation.truth import Outcome, Promise, judge_exactly


@dataclass(frozen=True)
class Served:
    """A world's equally likely rows, each with its chance of an error and what it was told."""

    error: Floats
    predicted: Ints
    answered: Mask

    def accepted(self, rejector: Rejector, scored_for: str | None) -> Mask:
        return self.answered

    def outcome(self, method: str, family: str, certificate: Certificate) -> Outcome:
        return judge_exactly(Promise.of(method, family, certificate), self)


def fitted(
    model: RejectClassifier, X: Any, y: Ints, rng: np.random.Generator, **columns: Any
) -> RejectClassifier:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Not certified")  # the cell counts these as vacuous
        return model.set_params(random_state=int(rng.integers(2**32))).fit(X, y, **columns)


def without_margin(certificate: Certificate, scores: Floats) -> Certificate:
    """The planted fault: a single threshold, one float above the best score that it rejects."""
    rejected = scores.max(where=scores < certificate.rejector.thresholds[0], initial=-np.inf)
    thresholds = (float(np.nextafter(rejected, np.inf)),)
    return certificate._with_rules(lambda rule: replace(rule, thresholds=thresholds))
