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
        The share of rows that train; for ``kappa="auto"``, the median of its choices.
    risk : float
        Its mean true risk.
    excess, excess_error : float
        How far that lies above the least, and the standard error of the difference.
    certified_bound, certified_excess, certified_excess_error : float
        The same three for the bound of its certificate.
    """

    kappa: float
    risk: float
    excess: float
    excess_error: float
    certified_bound: float
    certified_excess: float
    certified_excess_error: float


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
    kappa_interval, certified_interval : tuple of float
        The least and the greatest κ within two standard errors of the best, by the true risk and
        by the certified bound.
    choices : dict of SplitChoice
        The κ of ``"simulation"``, the least true risk; of ``"certificate"``, the least certified
        bound; and, with d_p, of ``"kappa_0"`` and ``"bound"``, the minimiser of (18).
    auto : SplitChoice or None
        What ``kappa="auto"`` gives on the same rows. None if the trials came from a file of an
        earlier release.
    auto_violations : int
        The trials in which its certified rule cost more on the other rows than its bound.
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
    certified_interval: tuple[float, float]
    choices: dict[str, SplitChoice]
    auto: SplitChoice | None
    auto_violations: int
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
        """The estimate as plain sentences."""
        low, high = self.kappa_interval
        best = self.choices["certificate"]
        sentences = [
            f"With {self.n:,} rows, the estimated risk is least at kappa = {self.kappa:.2f}; "
            f"{self.trials:,} trials cannot rule out values from {low:.2f} to {high:.2f}.",
            f"The certified bound is least at {best.kappa:.2f}, where it is "
            f"{best.certified_bound:.4f} on average.",
        ]
        if self.auto is not None:
            sentences.append(
                f'With kappa="auto" it is {self.auto.certified_bound:.4f}, and the certified rule '
                f"cost more than its bound on the other rows in {self.auto_violations:,} of the "
                "trials."
            )
        return " ".join(sentences)


def standard_error(trials: Floats) -> Floats:
    return trials.std(axis=0, ddof=1) / np.sqrt(len(trials))


@dataclass(frozen=True)
class Judged:
    """A row for each trial and a column for each κ. Each trial tried all, so they are paired."""

    kappas: Floats
    risks: Floats
    bounds: Floats  # of the certificates

    def fixed(self, position: int) -> SplitChoice:
        return self.choice(self.kappas[position], self.risks[:, position], self.bounds[:, position])

    def choice(self, kappa: float, risks: Floats, bounds: Floats) -> SplitChoice:
        return SplitChoice(float(kappa), *_beside(risks, self.risks), *_beside(bounds, self.bounds))

    def interval(self, values: Floats) -> tuple[float, float]:
        """Of the κ that cannot be told from the one with the least of these."""
        _, excess, error = np.transpose([_beside(column, values) for column in values.T])
        plausible = self.kappas[excess <= STANDARD_ERRORS * error].tolist()
        return plausible[0], plausible[-1]


def _beside(own: Floats, of_each_kappa: Floats) -> tuple[float, float, float]:
    """The mean, how far it lies above that of the best κ, and the standard error of that."""
    ran = np.isfinite(own)
    means = of_each_kappa.mean(axis=0)
    differences = (own - of_each_kappa[:, means.argmin()])[ran]
    mean = np.cumsum(own[ran])[-1] / ran.sum()  # added in order, as the columns' means are
    return float(mean), float(differences.mean()), float(standard_error(differences))
