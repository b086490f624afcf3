"""`rejectbounds plan` for a diagnostic test."""

from functools import partial
from typing import Any

import click

from .._claims import CUTOFF_CLAIMS as CLAIMS
from .._claims._request import keywords
from .._planning.diagnostic.pilot import plan_from_pilot
from .._planning.diagnostic.plan import DiagnosticPlan
from .._planning.diagnostic.planner import NO_SEGMENTS, plan
from .._report import diagnostic_plan as shown
from . import _options as options
from ._diagnostic import test_options
from ._files import PageFiles, check_outputs, open_table
from ._output import note, say, say_json

_OWN_CLAIMS = [name for name in CLAIMS if name not in keywords()]
_MEASURES = {name.replace("min", "expected"): CLAIMS[name].measure for name in _OWN_CLAIMS}
_DESIGN = ("case_control", "controls_per_case", "cutoffs", "indeterminate", "direction")
_WITHOUT_PILOT = (*_MEASURES, "expected_indeterminate", "n_cases", "n_controls", "width")
_ASKING = (*_OWN_CLAIMS, *_WITHOUT_PILOT, *_DESIGN, "prevalence", "marker", "seed")
_COLUMNS = ("label", "marker", "positive")
_WITH_PILOT = (*_COLUMNS, "group", "sheet", "pilot_confidence", "seed")
_OF_ANY_PLAN = ("max_reject", "dropout", "power", "confidence")
_OTHERS = ("n", "pilot", "fixed", "grouped", "report", "figures", "formats", "as_json")

plan_options = options.group(
    test_options,
    *(
        options.option(options.as_flag(name), type=options.RATE, help=f"Assumed: the {measure}.")
        for name, measure in _MEASURES.items()
    ),
    options.option(
        "--expected-indeterminate",
        type=options.RATE,
        multiple=True,
        help="Assumed: the indeterminate share. Or twice: among cases, then among controls.",
    ),
    options.option("--case-control", is_flag=True, help="Cases and controls are sampled apart."),
    options.option("--controls-per-case", type=float, help="If they are sampled apart."),
    options.option("--n-cases", type=options.COUNT, help="Ask for the power with so many cases."),
    options.option("--n-controls", type=options.COUNT, help="And with so many controls."),
    options.option("--width", type=options.RATE, help="Plan for an interval of this whole width."),
    options.split_seed,
)


def is_asked_for() -> bool:
    source_of = click.get_current_context().get_parameter_source
    return any(source_of(name) is click.core.ParameterSource.COMMANDLINE for name in _ASKING)


def run(n: int | None, pilot: str | None, as_json: bool, flags: dict[str, Any]) -> None:
    options.refuse("is not that of a disease: give --disease-prevalence", "class_share")
    options.refuse(f"is refused: {NO_SEGMENTS}", "segment_share", "by")
    known = {*_ASKING, *_WITH_PILOT, *_OF_ANY_PLAN, *_OTHERS}
    unused = [name for name in click.get_current_context().params if name not in known]
    options.refuse("does not go with the plan of a diagnostic test", *unused)
    files = PageFiles.take(flags, shown.FIGURES)
    check_outputs(files.paths, pilot)
    arguments = {name: flags[name] for name in (*_OWN_CLAIMS, *_OF_ANY_PLAN, *_DESIGN)}
    arguments["prevalence"] = flags["prevalence"]
    notes: list[str] = []
    if pilot is None:
        result = _from_assumptions(n, flags, arguments)
    else:
        result, notes = _from_pilot(pilot, flags, arguments)
    if files.paths:
        files.write(shown.page(result), notes)
    if as_json:
        say_json(result)
    else:
        say(shown.summary(result))


def _from_assumptions(
    n: int | None, flags: dict[str, Any], arguments: dict[str, Any]
) -> DiagnosticPlan:
    options.refuse("goes only with --pilot", *_WITH_PILOT)
    if any(flags[name] is not None for name in ("n_cases", "n_controls")) or n is not None:
        options.refuse("does not go with a given size, whose power is reported", "power")
    arguments["power"] = flags["power"] if options.typed("power") else None
    arguments |= {name: flags[name] for name in (*_WITHOUT_PILOT, "fixed", "grouped")}
    shares = flags["expected_indeterminate"]
    arguments["expected_indeterminate"] = shares[0] if len(shares) == 1 else shares or None
    arguments["direction"] = flags["direction"] or "rising"
    return plan(n=n, **arguments)


def _from_pilot(
    path: str, flags: dict[str, Any], arguments: dict[str, Any]
) -> tuple[DiagnosticPlan, list[str]]:
    from .._io.tables import read_marker, with_partition

    options.refuse("does not go with --pilot", "n", "grouped", *_WITHOUT_PILOT)
    if flags["cutoffs"] is None:
        options.refuse("needs --cutoffs LOW HIGH when there is a pilot", "fixed")
    if flags["group"] is None:
        options.refuse("has no effect unless --group draws rows", "seed")
    with open_table(path, flags["sheet"]) as table:
        read = partial(read_marker, table, **{name: flags[name] for name in _COLUMNS})
        rows = with_partition(table, read, None, flags["group"])
    used = "The pilot's marker is {marker!r} and its diagnoses are {label!r}.".format(**rows.layout)
    note(used)
    arguments |= {"pilot_confidence": flags["pilot_confidence"], "rng": flags["seed"]}
    pilot = {name: value for name, value in rows.arguments.items() if name != "segments"}
    return plan_from_pilot(**pilot, **arguments), [used, *table.notes]
