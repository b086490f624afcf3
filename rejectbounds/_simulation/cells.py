"""An audit's result: a cell for each world, method, family and size."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from reject_geometry._common.blocks import Grid
from reject_geometry._common.display import Shown
from reject_geometry._common.text import as_markdown

from .._stats import binomial
from .design import Experiment
from .truth import MISJUDGED, TOO_CLOSE, VIOLATED, Outcome

FALSE_ALARM = 0.01  # the most often that a whole audit of true promises may fail
INTERVAL_TAIL = 0.025
HEADER = (
    *("World", "Method", "Family", "Verdict", "n", "Trials", "Violated", "Undecided"),
    *("Rate (95% interval)", "Allowed", "Slack", "Vacuous", "Truth ±"),
)
TEXT_COLUMNS = 4


@dataclass(frozen=True)
class AuditCell(Shown):
    """How often one method broke its promise in one world, with ``n`` rows a trial.

    Attributes
    ----------
    check : str
        ``"bounds"``, ``"certificates"``, ``"planner"`` or ``"controls"``.
    world, method : str
        Their names. A certificate's method is the name of its claim.
    family : str or None
        The family that was asked for; None where there is no rejector.
    n, trials : int
        The rows of a trial, and the trials that tried this method.
    violations : int
        The trials whose truth was above the bound by more than its own error; for a plan, the
        studies that did not succeed.
    undecided : int
        Those whose truth was too close to the bound to call.
    interval : tuple of float
        The exact 95% interval of the rate. Its top counts the undecided as violations.
    allowed_rate : float
        The rate that the method promises not to exceed.
    mean_bound, mean_truth, truth_error : float or None
        Means over the trials that stated a bound. ``truth_error`` is how far a trial's truth may
        be off; 0 where it is exact.
    vacuous_share : float
        Of trials that promised nothing better than what can be had without data.
    verdict : str
        ``"held"``; ``"failed"``, for significantly too many violations; ``"unclear"``, if the
        undecided would make it so; ``"vacuous"``, if no trial gave evidence. A control is
        ``"caught"`` or ``"missed"``.
    """

    check: str
    world: str
    method: str
    family: str | None
    n: int
    trials: int
    violations: int
    undecided: int
    interval: tuple[float, float]
    allowed_rate: float
    mean_bound: float | None
    mean_truth: float | None
    truth_error: float | None
    vacuous_share: float
    verdict: str

    @property
    def violation_rate(self) -> float:
        """The share of trials that broke the promise."""
        return self.violations / self.trials

    @property
    def mean_slack(self) -> float | None:
        """How far the bound lay above the truth."""
        if self.mean_bound is None or self.mean_truth is None:
            return None
        return self.mean_bound - self.mean_truth

    @property
    def passed(self) -> bool:
        """Whether the verdict is neither ``"failed"`` nor ``"missed"``."""
        return self.verdict not in ("failed", "missed")


@dataclass(frozen=True)
class Audit(Shown):
    """What `audit` returns. Print it for a Markdown table of its ``cells``.

    Attributes
    ----------
    cells : tuple of AuditCell
        One for each world, method, family and size.
    estimator : str
        The classifier's name.
    d_p : dict
        Its VC dimension in each world; None if unknown.
    reject_cost, max_error, max_reject, confidence, kappa : float
        The arguments of `audit`.
    other_claims : dict
        Its further claims, by name.
    """

    cells: tuple[AuditCell, ...]
    estimator: str
    d_p: dict[str, int | None]
    reject_cost: float
    max_error: float
    max_reject: float
    confidence: float
    kappa: float
    other_claims: dict[str, float] = field(default_factory=dict)

    @property
    def passed(self) -> bool:
        """No promise was broken significantly too often, and no control was missed."""
        return all(cell.passed for cell in self.cells)

    @property
    def statement(self) -> str:
        """The outcome as a plain sentence."""
        verdicts = Counter(cell.verdict for cell in self.cells).most_common()
        counts = ", ".join(f"{number:,} {verdict}" for verdict, number in verdicts)
        return f"The audit {'passed' if self.passed else 'FAILED'}. Its cells: {counts}."

    def __str__(self) -> str:
        return as_markdown(Grid(HEADER, list(map(table_row, self.cells)), TEXT_COLUMNS))


def table_row(cell: AuditCell) -> tuple[str, ...]:
    low = math.floor(1000 * cell.interval[0]) / 10
    high = math.ceil(1000 * cell.interval[1]) / 10
    return (
        *(cell.world, cell.method, cell.family or "", cell.verdict),
        *(f"{k:,}" for k in (cell.n, cell.trials, cell.violations, cell.undecided)),
        f"{cell.violation_rate:.1%} ({low:.1f}–{high:.1f})",
        f"{cell.allowed_rate:.1%}",
        "" if cell.mean_slack is None else f"{cell.mean_slack:.3f}",
        f"{cell.vacuous_share:.0%}",
        "" if cell.truth_error is None else f"{cell.truth_error:.4f}",
    )


@dataclass
class Tally:
    """One cell's running sums. They are exact, so the order of the trials cannot matter.

    It counts its own trials, since those of an older file may lack this cell.
    """

    experiment: Experiment
    method: str
    family: str | None
    statuses: Counter[int] = field(default_factory=Counter)
    vacuous: int = 0
    allowed: Fraction = Fraction(0)  # a plan's power may differ between releases
    measured: int = 0
    sums: Sequence[Fraction] = (Fraction(0),) * 3

    def add(self, outcome: Outcome) -> None:
        self.statuses[outcome.status] += 1
        self.vacuous += outcome.vacuous
        self.allowed += Fraction(outcome.allowed)
        if outcome.bound is not None:
            self.measured += 1
            values = outcome.bound, outcome.truth, outcome.truth_error
            self.sums = [s + Fraction(v or 0) for s, v in zip(self.sums, values, strict=True)]

    def cell(self, n_cells: int) -> AuditCell:
        trials = self.statuses.total()
        violations = self.statuses[VIOLATED]
        at_most = violations + self.statuses[TOO_CLOSE]
        allowed = float(self.allowed / trials)
        bound, truth, error = (
            float(s / self.measured) if self.measured else None for s in self.sums
        )
        least_rates = binomial.lower_limit([violations, at_most], trials, FALSE_ALARM / n_cells)
        too_many = least_rates > allowed + (MISJUDGED if error else 0)
        return AuditCell(
            check=self.experiment.check,
            world=self.experiment.world,
            method=self.method,
            family=self.family,
            n=self.experiment.n,
            trials=trials,
            violations=violations,
            undecided=self.statuses[TOO_CLOSE],
            interval=(
                float(binomial.lower_limit(violations, trials, INTERVAL_TAIL)),
                float(binomial.upper_limit(at_most, trials, INTERVAL_TAIL)),
            ),
            allowed_rate=allowed,
            mean_bound=bound,
            mean_truth=truth,
            truth_error=error,
            vacuous_share=self.vacuous / trials,
            verdict=self._verdict(*too_many),
        )

    def _verdict(self, surely_too_many: bool, perhaps_too_many: bool) -> str:
        if self.experiment.check == "controls":
            return "caught" if surely_too_many else "missed"
        if perhaps_too_many:
            return "failed" if surely_too_many else "unclear"
        return "vacuous" if self.vacuous == self.statuses.total() else "held"
