"""A miss costs 20, a false alarm 1 and a reject 0.5, and the model understates the risk."""

import warnings
from typing import Any

import numpy as np

from reject_geometry._common.arrays import Ints
from rejectbounds import certify
from rejectbounds._certify.threshold_hints import RareClassWarning
from rejectbounds._simulation.design import Design
from rejectbounds._simulation.truth import Outcome

from ._served import Served

SIZES = (2000,)
COSTS = np.array([[0.0, 1.0], [20.0, 0.0]])
REJECT_COST = 0.5
PROBABILITY = np.linspace(0.01, 0.99, 200) ** 6
CHANCE_OF_CLASS_1 = PROBABILITY**0.9
PREDICTED = (PROBABILITY > 0.5).astype(np.intp)
MEAN_COST = (1 - CHANCE_OF_CLASS_1) * COSTS[0, PREDICTED] + CHANCE_OF_CLASS_1 * COSTS[1, PREDICTED]


def trial(design: Design, n: int, rng: np.random.Generator) -> list[Outcome]:
    rows, y = _draw(n, rng)
    families = [family for family in design.families if family != "auto"]
    goal = {"costs": COSTS, "confidence": design.confidence, "rng": rng}
    return [_outcome("reject_cost", rows, y, family, goal) for family in families]


def control(n: int, rng: np.random.Generator) -> list[Outcome]:
    return [_outcome("costs transposed", *_draw(n, rng), "threshold", {"costs": COSTS.T})]


def _draw(n: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    rows = rng.integers(len(PROBABILITY), size=n)
    return rows, (rng.random(n) < CHANCE_OF_CLASS_1[rows]).astype(np.intp)


def _outcome(method: str, rows: Ints, y: Ints, family: str, goal: dict[str, Any]) -> Outcome:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RareClassWarning)
        certificate = certify(y, PROBABILITY[rows], reject_cost=REJECT_COST, family=family, **goal)
    served = Served(MEAN_COST, PREDICTED, certificate.accepts(PROBABILITY))
    return served.outcome(method, family, certificate)
