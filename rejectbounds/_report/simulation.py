"""An audit, and a simulation of the split."""

from .._core.wording import percent
from .._simulation.cells import HEADER, TEXT_COLUMNS, Audit, table_row
from .._simulation.split_result import SplitSimulation
from .blocks import Block, Figure, Grid, Page

AUDIT_FIGURES = ("audit",)
SPLIT_FIGURES = ("split", "split-risk")
_CHECKS = {
    "bounds": "The published bounds",
    "certificates": "Certificates",
    "planner": "Plans",
    "controls": "False claims that must be caught",
}
_CHOICES = {
    "simulation": "least true risk",
    "certificate": "least certified bound",
    "kappa_0": "the paper's kappa_0",
    "bound": "least published bound",
}
NO_PROOF = "A simulation is evidence about these worlds only, and no proof."
READING = (
    "A cell fails if its promise was broken significantly more often than allowed. Slack is how "
    "far the bound lay above the truth. A vacuous bound, or a cap that was not certified, is no "
    "evidence. An undecided trial was within the error of its measured truth."
)


def audit_summary(audit: Audit) -> list[Block]:
    tables = [block for title, grid in _tables(audit).items() for block in (f"{title}:", *grid)]
    return [_setting(audit), "", *tables, READING, "", audit.statement]


def audit_page(audit: Audit) -> Page:
    from .. import plots
    from ..plots._simulation import RISK_BOUNDS

    shown = [c for c in audit.cells if c.method in RISK_BOUNDS and c.check != "controls"]
    figures = [
        Figure(
            AUDIT_FIGURES[0],
            f"Mean bounds and mean true risk in the world {cell.world}, family {cell.family}.",
            lambda ax: plots.audit(audit, ax=ax),
        )
        for cell in shown[:1]
    ]
    assumptions = [
        _setting(audit),
        NO_PROOF,
        READING,
    ]
    return Page("Audit", audit.statement, assumptions, _tables(audit), figures, not audit.passed)


def _setting(audit: Audit) -> str:
    others = "".join(f"{name} = {value:g}, " for name, value in audit.other_claims.items())
    return (
        f"Each trial trains {audit.estimator} on fresh rows (kappa = {audit.kappa:g}), with a "
        f"reject cost of {audit.reject_cost:g}, caps of {percent(audit.max_error)} on the error "
        f"and {percent(audit.max_reject)} on rejects, {others}and "
        f"{percent(audit.confidence)} confidence."
    )


def _tables(audit: Audit) -> dict[str, list[Block]]:
    return {
        title: [Grid(HEADER, rows, TEXT_COLUMNS)]
        for check, title in _CHECKS.items()
        if (rows := [table_row(cell) for cell in audit.cells if cell.check == check])
    }


def split_summary(result: SplitSimulation) -> list[Block]:
    return [result.statement, _choices(result)]


def split_page(result: SplitSimulation) -> Page:
    from .. import plots

    figures = [
        Figure(
            SPLIT_FIGURES[0],
            "The mean true risk and the mean bounds at each split.",
            lambda ax: plots.split_simulation(result, ax=ax),
        ),
        Figure(
            SPLIT_FIGURES[1],
            "The true risk alone, within two standard errors.",
            lambda ax: plots.split_simulation(result, bounds=False, ax=ax),
        ),
    ]
    assumptions = [
        f"This is an estimate for the world {result.world}, and no guarantee.",
        f"The family is {result.family}. An error costs 1 and a reject {result.reject_cost:g}.",
    ]
    sections = {"What each choice costs": [_choices(result)]}
    return Page("The split", result.statement, assumptions, sections, figures)


def _choices(result: SplitSimulation) -> Grid:
    rows = [
        (
            _CHOICES[name],
            f"{c.kappa:.2f}",
            *(f"{v:.4f}" for v in (c.risk, c.excess, c.excess_error)),
        )
        for name, c in result.choices.items()
    ]
    return Grid(("Choice", "kappa", "True risk", "Above the least", "Standard error"), rows)
