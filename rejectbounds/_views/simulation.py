"""Worlds, audits and simulated splits."""

from dataclasses import replace

from reject_geometry._common.blocks import Grid, View, share
from reject_geometry._common.facts import counted, some

from .._core.checks import overruled_in_words
from .._core.dealer import fresh_seed_in_words
from .._core.wording import percent
from .._report import simulation
from .._report.blocks import at_most
from .._report.published import why_vacuous
from .._simulation.cells import HEADER, TEXT_COLUMNS, Audit, AuditCell, table_row
from .._simulation.repeated import RepeatedSplits, SplitFit
from .._simulation.split_result import SplitChoice, SplitSimulation
from .._simulation.world import Population, World
from .pages import of_page
from .published import vapnik_bound_view

_ESTIMATE = "Estimated by simulation"
_WORST_FIRST = ("failed", "missed", "unclear", "held", "caught", "vacuous")


def world_view(world: World) -> View:
    lead = (
        f"{counted(world.n_features, 'feature')}, and the classes {some(world.classes, str)}. "
        "Its true risks are known, so that a promise can be checked against them."
    )
    if isinstance(world, Population):
        lead = f"{counted(len(world), 'row')}, drawn with replacement. {lead}"
    return View(f"The world {world.name!r}", lead)


def audit_view(audit: Audit) -> View:
    cells = sorted(audit.cells, key=lambda cell: _WORST_FIRST.index(cell.verdict))
    page = simulation.audit_page(replace(audit, cells=tuple(cells)))
    failed = [table_row(cell) for cell in cells if not cell.passed]
    return replace(
        of_page(page, "Passed" if audit.passed else "Failed", proviso=simulation.NO_PROOF),
        blocks=[Grid(HEADER, failed, TEXT_COLUMNS)] if failed else [],
    )


def audit_cell_view(cell: AuditCell) -> View:
    control = "A false claim, planted as a control: " if cell.check == "controls" else ""
    lead = (
        f"{control}{cell.method!r} in the world {cell.world!r} with {cell.n:,} rows was violated "
        f"in {cell.violations:,} of {cell.trials:,} trials, where {share(cell.allowed_rate)} is "
        "allowed."
    )
    table = Grid(HEADER, [table_row(cell)], TEXT_COLUMNS)
    assumptions = [simulation.NO_PROOF, simulation.READING]
    return View(cell.verdict.capitalize(), lead, [table], assumptions, failed=not cell.passed)


def split_simulation_view(result: SplitSimulation) -> View:
    page = simulation.split_page(result)
    return of_page(page, _ESTIMATE, *page.sections)


def split_choice_view(choice: SplitChoice) -> View:
    lead = (
        f"At kappa = {choice.kappa:.2f} the risk is about {choice.risk:.4f}, which is "
        f"{choice.excess:.4f} above the least (standard error {choice.excess_error:.4f})."
    )
    return View(_ESTIMATE, lead)


def split_fit_view(fit: SplitFit) -> View:
    view = vapnik_bound_view(fit.bound)
    pair = f"A {type(fit.estimator).__name__}, with the rule: {fit.rejector.rule}"
    return replace(view, blocks=[pair, *view.blocks])


def repeated_splits_view(result: RepeatedSplits) -> View:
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
    return View(
        f"Vacuous on each of {splits}" if best.vacuous else f"The published bound on {splits}",
        " ".join([lead, *overruled_in_words(result.overruled)]),
        [
            f"Each has {result.n_train:,} training and {result.n_validation:,} validation rows.",
            *fresh_seed_in_words(result.fresh_seed),
        ],
        [best.assumption, *result.assumptions],
        proviso="" if best.vacuous else "See the assumption of each fit's bound.",
        failed=best.vacuous,
        folded={"The fits, best first": [Grid(("Bound", "Observed mean cost"), rows, 0)]},
    )
