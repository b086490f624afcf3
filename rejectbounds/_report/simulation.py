"""Worlds, audits and simulated splits."""

from dataclasses import replace

from reject_geometry._common.facts import counted, some

from .. import plots
from .._core.checks import overruled_in_words
from .._core.dealer import fresh_seed_in_words
from .._core.wording import percent
from .._simulation.cells import HEADER, TEXT_COLUMNS, Audit, AuditCell, table_row
from .._simulation.repeated import RepeatedSplits, SplitFit
from .._simulation.split_result import SplitChoice, SplitSimulation
from .._simulation.world import Population, World
from .blocks import Document, Figure, Grid, Sections, at_most, share, shows
from .published import of_vapnik_bound, why_vacuous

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
_ESTIMATE = "Estimated by simulation"
_WORST_FIRST = ("failed", "missed", "unclear", "held", "caught", "vacuous")
_NO_PROOF = "A simulation is evidence about these worlds only, and no proof."
_READING = (
    "A cell fails if its promise was broken significantly more often than allowed. Slack is how "
    "far the bound lay above the truth. A vacuous bound, or a cap that was not certified, is no "
    "evidence. An undecided trial was within the error of its measured truth."
)


@shows
def of_world(world: World) -> Document:
    lead = (
        f"{counted(world.n_features, 'feature')}, and the classes {some(world.classes, str)}. "
        "Its true risks are known, so that a promise can be checked against them."
    )
    if isinstance(world, Population):
        lead = f"{counted(len(world), 'row')}, drawn with replacement. {lead}"
    return Document(f"The world {world.name!r}", lead)


@shows
def of_audit(audit: Audit) -> Document:
    return Document(
        "Passed" if audit.passed else "Failed",
        audit.statement,
        [_setting(audit), _READING],
        [_NO_PROOF],
        _NO_PROOF,
        failed=not audit.passed,
        subject="Audit",
        sections=_tables(audit),
        figures=lambda: _audit_figures(audit),
    )


def _audit_figures(audit: Audit) -> list[Figure]:
    from ..plots._simulation import RISK_BOUNDS

    shown = [c for c in audit.cells if c.method in RISK_BOUNDS and c.check != "controls"]
    return [
        Figure(
            AUDIT_FIGURES[0],
            f"Mean bounds and mean true risk in the world {cell.world}, family {cell.family}.",
            lambda ax: plots.audit(audit, ax=ax),
        )
        for cell in shown[:1]
    ]


def _setting(audit: Audit) -> str:
    others = "".join(f"{name} = {value:g}, " for name, value in audit.other_claims.items())
    return (
        f"Each trial trains {audit.estimator} on fresh rows (kappa = {audit.kappa:g}), with a "
        f"reject cost of {audit.reject_cost:g}, caps of {percent(audit.max_error)} on the error "
        f"and {percent(audit.max_reject)} on rejects, {others}and "
        f"{percent(audit.confidence)} confidence."
    )


def _tables(audit: Audit) -> Sections:
    cells = sorted(audit.cells, key=lambda cell: _WORST_FIRST.index(cell.verdict))
    return {
        title: [Grid(HEADER, rows, TEXT_COLUMNS)]
        for check, title in _CHECKS.items()
        if (rows := [table_row(cell) for cell in cells if cell.check == check])
    }


@shows
def of_audit_cell(cell: AuditCell) -> Document:
    control = "A false claim, planted as a control: " if cell.check == "controls" else ""
    lead = (
        f"{control}{cell.method!r} in the world {cell.world!r} with {cell.n:,} rows was violated "
        f"in {cell.violations:,} of {cell.trials:,} trials, where {share(cell.allowed_rate)} is "
        "allowed."
    )
    table = Grid(HEADER, [table_row(cell)], TEXT_COLUMNS)
    assumptions = [_NO_PROOF, _READING]
    return Document(cell.verdict.capitalize(), lead, [table], assumptions, failed=not cell.passed)


@shows
def of_split_simulation(result: SplitSimulation) -> Document:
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
    return Document(
        _ESTIMATE,
        result.statement,
        ["What each choice costs, with standard errors:", _choices(result)],
        assumptions,
        subject="The split",
        figures=lambda: figures,
    )


def _choices(result: SplitSimulation) -> Grid:
    choices = {_CHOICES[name]: choice for name, choice in result.choices.items()}
    if result.auto is not None:
        choices["auto (its median)"] = result.auto
    rows = [
        (
            name,
            f"{c.kappa:.2f}",
            f"{c.risk:.4f}",
            f"{c.excess:.4f} ± {c.excess_error:.4f}",
            f"{c.certified_bound:.4f}",
            f"{c.certified_excess:.4f} ± {c.certified_excess_error:.4f}",
        )
        for name, c in choices.items()
    ]
    above = "Above the least"
    return Grid(("Choice", "kappa", "True risk", above, "Certified", above), rows)


@shows
def of_split_choice(choice: SplitChoice) -> Document:
    lead = (
        f"At kappa = {choice.kappa:.2f} the risk is about {choice.risk:.4f}, which is "
        f"{choice.excess:.4f} above the least (standard error {choice.excess_error:.4f})."
    )
    return Document(_ESTIMATE, lead)


@shows
def of_split_fit(fit: SplitFit) -> Document:
    shown = of_vapnik_bound(fit.bound)
    pair = f"A {type(fit.estimator).__name__}, with the rule: {fit.rejector.rule}"
    return replace(shown, blocks=[pair, *shown.blocks])


@shows
def of_repeated_splits(result: RepeatedSplits) -> Document:
    best = result.best.bound
    splits = counted(len(result.fits), "split")
    lead = (
        f"With {percent(result.confidence)} confidence, the best fit's true mean cost is at most "
        f"{at_most(best.risk_bound, 4)}, and the mean of all at most "
        f"{at_most(result.mean_bound, 4)}."
    )
    if best.vacuous:
        lead = f"The least bound is {at_most(best.risk_bound, 4)}: {why_vacuous(best.reject_cost)}."
    bounds = sorted((fit.bound for fit in result.fits), key=lambda bound: bound.risk_bound)
    rows = [(at_most(it.risk_bound, 4), f"{it.empirical_risk:.4g}") for it in bounds]
    return Document(
        f"Vacuous on each of {splits}" if best.vacuous else f"The published bound on {splits}",
        " ".join([lead, *overruled_in_words(result.overruled)]),
        [
            f"Each has {result.n_train:,} training and {result.n_validation:,} validation rows.",
            *fresh_seed_in_words(result.fresh_seed),
        ],
        [best.assumption, *result.assumptions],
        failed=best.vacuous,
        details=lambda: {"The fits, best first": [Grid(("Bound", "Observed mean cost"), rows, 0)]},
    )
