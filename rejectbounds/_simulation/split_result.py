"""What a simulation says about κ."""

from dataclasses import dataclass

import numpy as np

from reject_geometry._common.arrays import Floats
from reject_geometry._common.display import Shown
from reject_geometry._common.results import ComparedByValue

STANDARD_ERRORS = 2  # by which a κ must be worse than the best to be ruled out


@dataclass(frozen=True)
class SplitChoice(Shown):
    """One way to choose κ, and what it costs.

    Attributes
    ----------
    kappa : float
        The share of rows that train.
    risk : float
        Its mean true risk.
    excess, excess_error : float
        How far that lies above the least, and the standard error of the difference.
    """

    kappa: float
    risk: float
    excess: float
    excess_error: float


@dataclass(frozen=True, eq=False)
class SplitSimulation(Shown, ComparedByValue):
    """What `simulate_split` returns. All of it is an estimate. Print it for the answer in words.

    Attributes
    ----------
    kappas : ndarray
        The shares tried, rising. The next four hold a mean over the trials for each.
    risk, risk_error : ndarray
        The true risk R₂ and its standard error.
    bound : ndarray or None
        The two-sample bound (18); None if d_p is not known.
    certified_bound : ndarray
        The bound of `certify` on the validation rows, for its own rejector.
    kappa_interval : tuple of float
        The least and the greatest κ within two standard errors of the best.
    choices : dict of SplitChoice
        The κ of ``"simulation"``, the least true risk; of ``"certificate"``, the least certified
        bound; and, with d_p, of ``"kappa_0"`` and ``"bound"``, the minimiser of (18).
    world, family : str
        The names of those that were simulated.
    n, trials : int
        The rows of a trial, and the number of trials.
    reject_cost, confidence : float
        The arguments of `simulate_split`.
    """

    kappas: Floats
    risk: Floats
    risk_error: Floats
    bound: Floats | None
    certified_bound: Floats
    kappa_interval: tuple[float, float]
    choices: dict[str, SplitChoice]
    world: str
    n: int
    trials: int
    family: str
    reject_cost: float
    confidence: float

    @property
    def kappa(self) -> float:
        """The share with the least mean true risk."""
        return self.choices["simulation"].kappa

    @property
    def statement(self) -> str:
        """The estimate as a plain sentence."""
        low, high = self.kappa_interval
        return (
            f"With {self.n:,} rows, the estimated risk is least at kappa = {self.kappa:.2f}; "
            f"{self.trials:,} trials cannot rule out values from {low:.2f} to {high:.2f}."
        )


def standard_error(trials: Floats) -> Floats:
    return trials.std(axis=0, ddof=1) / np.sqrt(len(trials))


def compared(
    kappas: Floats, risks: Floats, positions: dict[str, int]
) -> tuple[dict[str, SplitChoice], tuple[float, float]]:
    """The choices and the interval. Each trial tried every κ, so differences are paired."""
    mean = risks.mean(axis=0)
    best = int(mean.argmin())
    excess = mean - mean[best]
    error = standard_error(risks - risks[:, [best]])
    columns = np.column_stack([kappas, mean, excess, error]).tolist()
    plausible = kappas[excess <= STANDARD_ERRORS * error].tolist()
    choices = {
        name: SplitChoice(*columns[i]) for name, i in ({"simulation": best} | positions).items()
    }
    return choices, (plausible[0], plausible[-1])
