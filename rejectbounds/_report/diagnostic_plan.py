"""A planned study of a diagnostic test."""

from .._core.dealer import fresh_seed_in_words
from .._planning.diagnostic.plan import DiagnosticPlan
from .blocks import Block, Figure, Grid, Page

FIGURES = ("power",)
_ESTIMATE = (
    "The power is an estimate from a pilot, and no guarantee. The pilot's patients must not be "
    "part of the study."
)
_SAMPLING = (
    "The patients are independent draws from the population of intended use, and their reference "
    "diagnoses are right."
)


def summary(plan: DiagnosticPlan) -> list[Block]:
    lead: list[Block] = [plan.statement, *_of_pilot(plan), _sizes(plan)]
    return [*lead, *_command(plan), "", "For the protocol:", plan.protocol]


def page(plan: DiagnosticPlan) -> Page:
    from .. import plots

    sections: dict[str, list[Block]] = {
        "For the protocol": [plan.protocol],
        "Patients": [_sizes(plan)],
    }
    if command := _command(plan):
        sections["The analysis"] = [*command]
    outcome = "so narrow an interval" if plan.width else "success"
    caption = f"The chance of {outcome} against the number enrolled, if the assumptions hold."
    figure = Figure(FIGURES[0], caption, lambda ax: plots.power_curve(plan, ax=ax))
    assumptions = [plan.assumption, _SAMPLING, *_of_pilot(plan)]
    return Page("Plan of a diagnostic study", plan.statement, assumptions, sections, [figure])


def _sizes(plan: DiagnosticPlan) -> Grid:
    sizes = {
        "Cases (patients with the disease)": plan.n_cases,
        "Controls (patients without it)": plan.n_controls,
        "Patients to enrol" + (", allowing for dropout" if plan.dropout else ""): plan.n,
    }
    return Grid((), [(name, f"{n:,}") for name, n in sizes.items() if n])


def _of_pilot(plan: DiagnosticPlan) -> list[str]:
    if not plan.is_estimate:
        return []
    seed = fresh_seed_in_words(plan.fresh_seed)
    if plan.pilot_cutoffs is None:
        return [_ESTIMATE, *seed]
    cuts = " and ".join(f"{cut:.6g}" for cut in dict.fromkeys(plan.pilot_cutoffs))
    return [f"{_ESTIMATE} The assumed rule divides the pilot's marker at {cuts}.", *seed]


def _command(plan: DiagnosticPlan) -> list[str]:
    arguments = plan.certify_arguments
    if not arguments:
        return []
    words = ["rejectbounds certify FILE --marker COLUMN --positive CLASS"]
    if plan.grouped:
        words.append("--group COLUMN")
    if plan.fixed:
        words.append("--cutoffs {} {}".format(*arguments.pop("cutoffs", ("LOW", "HIGH"))))
    for name, value in arguments.items():
        flag = "disease-prevalence" if name == "prevalence" else name.replace("_", "-")
        words.append(f"--{flag}={value}")
    return [f"When the patients are in, run once: {' '.join(words)}"]
