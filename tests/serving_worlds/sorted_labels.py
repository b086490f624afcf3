"""Rows sorted by label, with one score for all and a true error just above the cap."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier

from reject_geometry._common.arrays import Ints
from rejectbounds import Certificate, RejectClassifier, certify
from rejectbounds._certify.selection import LEARNING_SHARE
from rejectbounds._simulation.design import Design, as_by_default
from rejectbounds._simulation.truth import Outcome

from ._served import Served, fitted

SIZES = (2600, 3200)  # where the seed 0 alone splits badly: for the classifier, and for a family
ERROR = 0.1001
CAP = 0.1


def trial(design: Design, n: int, rng: np.random.Generator) -> list[Outcome]:
    y = _draw(n, rng)
    by_class = _certify(y, "class_threshold", design.confidence, rng)
    model = RejectClassifier(DummyClassifier(), max_error=CAP, confidence=design.confidence)
    trained = fitted(model, np.zeros((n, 1)), y, rng).certificate_
    return [_outcome("sorted rows", by_class), _outcome("RejectClassifier, sorted rows", trained)]


def control(n: int, rng: np.random.Generator) -> list[Outcome]:
    learning = np.random.default_rng(0).choice(n, int(LEARNING_SHARE * n), replace=False)
    certifying = np.delete(_draw(n, rng), learning)
    return [_outcome("constant split", _certify(certifying, "threshold", 0.95, rng))]


def _draw(n: int, rng: np.random.Generator) -> Ints:
    """Class 0 is always predicted, so the errors come last."""
    return np.sort(rng.random(n) < ERROR).astype(int)


def _certify(y: Ints, family: str, confidence: float, rng: np.random.Generator) -> Certificate:
    scores = np.ones(len(y))
    goal: dict[str, Any] = {"max_error": CAP, "family": family, "confidence": confidence}
    return as_by_default(partial(certify, y, scores, y_pred=0 * y, **goal), rng)


def _outcome(method: str, certificate: Certificate) -> Outcome:
    answered = np.array([certificate.n_accepted > 0])  # all rows are alike
    served = Served(np.array([ERROR]), np.array([0]), answered)
    return served.outcome(method, certificate.family, certificate)
