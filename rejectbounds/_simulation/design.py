"""What all trials of an audit share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .truth import Outcome
from .world import Sample

TRUTH_ROWS = 2**18


@dataclass(frozen=True)
class Design:
    """The fields are arguments of `audit`."""

    estimator: Any
    families: tuple[str, ...]
    reject_cost: float
    max_error: float
    max_reject: float
    confidence: float
    kappa: float
    truth_rows: int

    @property
    def delta(self) -> float:
        return round(1 - self.confidence, 15)


@dataclass(frozen=True)
class Experiment:
    """Trials of one kind. Each has an outcome for each of the same methods."""

    check: str
    world: str
    n: int
    trials: int
    run: Callable[[np.random.Generator], list[Outcome]]


def training_rows(n: int, kappa: float) -> int:
    return min(max(round(kappa * n), 1), n - 1)


def split(sample: Sample, kappa: float) -> tuple[Sample, Sample]:
    """The training rows and the validation rows, of a sample that is in random order."""
    n = len(sample.y)
    training, validation = np.split(np.arange(n), [training_rows(n, kappa)])
    return sample.take(training), sample.take(validation)
