"""Five distinct feature rows, certified in a batch and decided one by one."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from reject_geometry import GMLVQ
from reject_geometry._common.arrays import Floats
from rejectbounds import RejectClassifier
from rejectbounds._simulation.design import Design
from rejectbounds._simulation.truth import Outcome

from ._served import Served, fitted, without_margin

SIZES = (3000,)
FEATURES = 8
POSITIONS = np.array([-1.0, -0.2, 0.0, 0.2, 1.0])
CHANCE_OF_CLASS_1 = np.array([0.01, 0.3, 0.5, 0.7, 0.99])  # the cap admits only the outer rows


class _RoundsLoneRowsUp(LogisticRegression):
    """Does on every machine what linear algebra does on some: a lone row's last digits differ."""

    def predict_proba(self, X: Any) -> Floats:
        return super().predict_proba(X) * (1 + 1e-14 * (len(X) == 1))


def trial(design: Design, n: int, rng: np.random.Generator) -> list[Outcome]:
    estimators = {"logistic regression": _RoundsLoneRowsUp(), "GMLVQ": GMLVQ(random_state=0)}
    distinct, X, y = _draw(n, rng)
    outcomes = []
    for name, estimator in estimators.items():
        for family in design.families:
            model = RejectClassifier(estimator, family=family, confidence=design.confidence)
            outcomes.append(_row_by_row(f"{name}, row by row", fitted(model, X, y, rng), distinct))
    return outcomes


def control(n: int, rng: np.random.Generator) -> list[Outcome]:
    distinct, X, y = _draw(n, rng)
    model = fitted(RejectClassifier(_RoundsLoneRowsUp()), X, y, rng)
    model.certificate_ = without_margin(model.certificate_, model.predict_proba(X).max(axis=1))
    return [_row_by_row("no margin, row by row", model, distinct)]


def _draw(n: int, rng: np.random.Generator) -> tuple[Floats, Floats, np.ndarray]:
    distinct = POSITIONS[:, None] + rng.normal(0, 0.05, (len(POSITIONS), FEATURES))
    rows = rng.integers(len(distinct), size=n)
    return distinct, distinct[rows], (rng.random(n) < CHANCE_OF_CLASS_1[rows]).astype(int)


def _row_by_row(method: str, model: RejectClassifier, distinct: Floats) -> Outcome:
    decided = np.ma.concatenate([model.decide(row[None]) for row in distinct])
    predicted = np.ma.filled(decided, 0).astype(int)
    error = np.where(predicted == 1, 1 - CHANCE_OF_CLASS_1, CHANCE_OF_CLASS_1)
    served = Served(error, predicted, ~np.ma.getmaskarray(decided))
    return served.outcome(method, model.family, model.certificate_)
