"""Two classes, each with a reliable prototype and a poor one, served in float32."""

from typing import Any

import numpy as np

from rejectbounds import Certificate, certify
from rejectbounds._simulation.design import Design
from rejectbounds._simulation.truth import Outcome

from ._served import Served

SIZES = (3000,)
FAMILY = "prototype_threshold"
OWNERS = np.array([0, 0, 1, 1])
LEVELS = 10
GOALS = {"max_error": 0.1, "reject_cost": 0.2, "max_reject": 0.3}
# The kinds of row, all equally likely.
NEAREST, _LEVEL = np.indices((len(OWNERS), LEVELS)).reshape(2, -1)
SCORES = np.where(NEAREST[:, None] == np.arange(len(OWNERS)), (_LEVEL[:, None] + 1) / LEVELS, -1)
ERROR = np.where(NEAREST % 2, 0.5, 0.1) * (1 - _LEVEL / LEVELS)


def trial(design: Design, n: int, rng: np.random.Generator) -> list[Outcome]:
    outcomes = []
    for name, value in GOALS.items():
        certificate = _certify(n, rng, {name: value, "confidence": design.confidence})
        outcomes.append(_outcome(name, certificate, SCORES))
    return outcomes


def control(n: int, rng: np.random.Generator) -> list[Outcome]:
    certificate = _certify(n, rng, {"max_error": GOALS["max_error"]})
    return [_outcome("a class's prototypes swapped", certificate, SCORES[:, [1, 0, 3, 2]])]


def _certify(n: int, rng: np.random.Generator, goal: dict[str, Any]) -> Certificate:
    kind = rng.integers(len(ERROR), size=n)
    y = OWNERS[NEAREST[kind]] ^ (rng.random(n) < ERROR[kind])
    return certify(y, SCORES[kind], classes=OWNERS, family=FAMILY, rng=rng, **goal)


def _outcome(method: str, certificate: Certificate, scores: Any) -> Outcome:
    served = Served(ERROR, OWNERS[NEAREST], certificate.accepts(scores.astype(np.float32)))
    return served.outcome(method, FAMILY, certificate)
