"""A split chosen among models that are all just too bad, each of which errs on other rows.

The certificates of the splits are then independent, so that a choice costs all that it can.
"""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from reject_geometry._common.arrays import Floats, Ints
from rejectbounds import RejectClassifier
from rejectbounds._simulation.design import Design
from rejectbounds._simulation.truth import Outcome

from ._served import Served, fitted

SIZES = (600,)
KINDS = 10_000  # equally likely; the class is the kind's last bit
CAP = 0.25
EVERY_KIND = np.arange(KINDS)[:, None]
CLASSES = np.arange(KINDS) % 2
# Where a third of the trials may fail, few trials tell whether more do.
LOW_CONFIDENCE = 0.7
CONTROL_SHARES = np.linspace(0.2, 0.7, 16)


class Erratic(ClassifierMixin, BaseEstimator):
    """It errs on a share of the kinds just above the cap, which its training rows pick."""

    def fit(self, X: Any, y: Ints) -> Self:
        self.classes_ = np.array([0, 1])
        order = np.random.default_rng(int(X.sum())).permutation(KINDS)
        self.answers_ = CLASSES ^ (order <= CAP * KINDS)
        return self

    def predict(self, X: Any) -> Ints:
        return self.answers_[X[:, 0]]

    def predict_proba(self, X: Any) -> Floats:
        return np.eye(2)[self.predict(X)]


def trial(design: Design, n: int, rng: np.random.Generator) -> list[Outcome]:
    kinds = rng.integers(KINDS, size=n)
    patients = np.tile(np.arange(n), 2)
    cap = {"max_error": CAP, "planned_coverage": 1, "confidence": LOW_CONFIDENCE}
    models = {
        "max_error": _fitted(kinds, rng, **cap),
        "max_error, with groups": _fitted(kinds[patients], rng, patients, **cap),
        "max_reject": _fitted(kinds, rng, max_reject=0.1, confidence=design.confidence),
        "reject_cost": _fitted(kinds, rng, reject_cost=0.4, confidence=design.confidence),
    }
    return [_outcome(f"kappa='auto', {name}", model) for name, model in models.items()]


def control(n: int, rng: np.random.Generator) -> list[Outcome]:
    """Many shares, each with the whole of δ."""
    kinds = rng.integers(KINDS, size=n)
    for kappa in CONTROL_SHARES:
        model = _fitted(kinds, rng, max_error=CAP, planned_coverage=1, kappa=kappa)
        if model.certificate_:
            break
    return [_outcome("a choice that is not paid for", model)]


def _fitted(
    kinds: Ints, rng: np.random.Generator, groups: Ints | None = None, **settings: Any
) -> RejectClassifier:
    model = RejectClassifier(Erratic(), **settings)
    return fitted(model, kinds[:, None], CLASSES[kinds], rng, groups=groups)


def _outcome(method: str, model: RejectClassifier) -> Outcome:
    predicted = model.predict(EVERY_KIND)
    served = Served((predicted != CLASSES).astype(float), predicted, model.accepts(EVERY_KIND))
    return served.outcome(method, "threshold", model.certificate_)
