"""Losses from −2 to 8, most of them small and a few as large as can be."""

from typing import Any

import numpy as np

from reject_geometry._common.arrays import Floats, Ints
from rejectbounds import certify
from rejectbounds._simulation.design import Design
from rejectbounds._simulation.truth import Outcome

from ._served import Served

SIZES = (1000,)
LOSS_RANGE = (-2.0, 8.0)
SMALL_LOSSES = (-2.0, -1.6)
SCORE = np.linspace(1, 0, 200)
CHANCE_OF_LARGE = 0.02 + 0.4 * (1 - SCORE) ** 2
MEAN_LOSS = CHANCE_OF_LARGE * LOSS_RANGE[1] + (1 - CHANCE_OF_LARGE) * np.mean(SMALL_LOSSES)
CLAIMS: dict[str, dict[str, Any]] = {
    "max_loss": {"max_loss": -0.8},
    "reject_cost": {"reject_cost": 0.0},
    "max_reject": {"max_reject": 0.4},
    "max_loss and max_reject": {"max_loss": -0.6, "max_reject": 0.5},
}


def trial(design: Design, n: int, rng: np.random.Generator) -> list[Outcome]:
    rows, loss = _draw(n, rng)
    given = {"loss_range": LOSS_RANGE, "confidence": design.confidence}
    return [_outcome(method, rows, loss, given | goal) for method, goal in CLAIMS.items()]


def control(n: int, rng: np.random.Generator) -> list[Outcome]:
    rows, loss = _draw(n, rng)
    too_narrow = (-2.0, 0.0)
    goal = CLAIMS["max_loss"] | {"loss_range": too_narrow}
    return [_outcome("losses clipped to a narrow range", rows, loss.clip(*too_narrow), goal)]


def _draw(n: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
    rows = rng.integers(len(SCORE), size=n)
    is_large = rng.random(n) < CHANCE_OF_LARGE[rows]
    return rows, np.where(is_large, LOSS_RANGE[1], rng.uniform(*SMALL_LOSSES, n))


def _outcome(method: str, rows: Ints, loss: Floats, goal: dict[str, Any]) -> Outcome:
    certificate = certify(scores=SCORE[rows], loss=loss, **goal)
    served = Served(MEAN_LOSS, np.zeros(len(SCORE), np.intp), certificate.accepts(SCORE))
    return served.outcome(method, "threshold", certificate)
