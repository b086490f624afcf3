"""What all trials of an audit share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core.dealer import Dealer, share_of_rows
from .truth import Outcome
from .world import Drawn

TRUTH_ROWS = 2**18


@dataclass(frozen=True)
class Design:
    """The fields are arguments of `audit`."""

    estimator: Any
    families: tuple[str, ...]
    claims: dict[str, float]  # by keyword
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
    # Seeds the trials. Without one the experiment's position does, so give each new one a key:
    # it then moves no other.
    key: str = ""


def as_by_default(certify: Callable[..., Any], rng: np.random.Generator) -> Any:
    """With the default seed. Where that is a fresh one it comes from ``rng``, so trials repeat."""
    result = certify()
    return result if result.fresh_seed is None else certify(rng=int(rng.integers(2**32)))


def split(sample: Drawn, kappa: float, dealer: Dealer | None = None) -> tuple[Drawn, Drawn]:
    """The training rows and the validation rows. A drawn sample is in random order already."""
    n = len(sample.y)
    dealer = dealer or Dealer(np.arange(n))
    return sample.take(dealer.deal(share_of_rows(kappa, n))), sample.take(dealer.deal())
