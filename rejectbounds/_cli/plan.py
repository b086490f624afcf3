"""`rejectbounds plan`."""

from typing import Any

import click

from .._claims._request import keywords
from .._planning.from_pilot import plan_from_pilot
from .._planning.pilot import PilotPlan
from .._planning.plan import Plan
from .._planning.planner import plan_for_size, plan_validation
from .._report import plan as shown
from .._report import published
from .._vc.split import required_samples
from . import _caps as caps
from . import _options as options
from . import plan_diagnostic as diagnostic
from ._costs import cost_matrix
from ._files import PageFiles, check_outputs, named_arguments, open_scores, page_options
from ._output import FAILED, note, say, say_json

_ASSUMED = ("coverage", "expected_error", "class_share", "segment_share")
_DESIGN = ("grouped", "fixed", "sequential")
_OTHER_CLAIMS = [name for name in keywords() if name not in ("reject_cost", "max_reject")]
_AIM = (*_OTHER_CLAIMS, "max_risk", "dropout")
_ANY_PLAN = ("reject_cost", "max_reject", "power", "confidence", "focused", "method")
_PUBLISHED = ("train_error", "reject_risk", "reject_cost")
_OF_LOSSES = ("loss_range", "costs")
_PILOT = (*options.SCORE_FLAGS, *options.ROW_FLAGS, *_OF_LOSSES, "sheet", "pilot_confidence")


@click.command("plan")
@caps.claim_options()
@caps.by_class_option("--coverage", "Assumed: the share of cases that some threshold accepts.")
@caps.by_class_option("--expected-error", "Assumed: the error rate among those.")
@caps.by_class_option("--predicted-share", "With caps by class: the share predicted as each.")
@options.option(
    "--prevalence",
    "class_share",
    metavar="[CLASS=]RATE",
    multiple=True,
    callback=caps.parse,
    help="The same as --predicted-share.",
)
@options.option(
    "--segment-share",
    metavar="SEGMENT=RATE",
    multiple=True,
    callback=caps.parse,
    help="Once for each segment. All of them are to be certified.",
)
@options.option("--grouped", is_flag=True, help="Patients have several rows: count patients.")
@options.option("--fixed", is_flag=True, help="The rule or the cut-offs are fixed beforehand.")
@options.option("--sequential", is_flag=True, help="Test a fixed rule, and stop early.")
@options.option("--max-risk", type=options.RATE, help="With --reject-cost: the cost to prove.")
@options.option("--power", type=options.RATE, default=0.9, help="The chance of success.")
@options.confidence
@options.option("--dropout", type=options.RATE, default=0.0, help="The share of cases lost.")
@options.option("--focused", is_flag=True, help="Fewer rows, with no lower coverage to fall to.")
@options.option("--tied", is_flag=True, help="With --max-reject: scores may be tied.")
@options.option("-n", "--n", type=options.COUNT, help="Ask what so many rows can certify.")
@options.option("--pilot", metavar="FILE", help="Take the assumptions from a table of scores.")
@options.option("--pilot-confidence", type=options.RATE, default=0.8, help="Of the pilot's limits.")
@options.label
@options.correct
@options.loss
@options.loss_range
@options.cost
@options.score_columns
@options.score_scale
@options.positive
@options.by
@options.group_column
@diagnostic.plan_options
@options.option("--slack", type=options.RATE, help="Plan only for the published bound's C_p + C_r.")
@options.risks(required=False, flags=("--train-error", "--reject-risk"))
@options.dimensions
@options.method
@page_options()
@options.as_json
def command(
    n: int | None, pilot: str | None, slack: float | None, as_json: bool, **flags: Any
) -> None:
    """How many rows a study needs, or what a number of rows can prove.

    \b
    rejectbounds plan --max-error 0.02 --coverage 0.8 --expected-error 0.01
    rejectbounds plan --max-error 0.02 --coverage 0.8 --expected-error 0.01 --fixed
    rejectbounds plan --n 1000 --coverage 0.8 --expected-error 0.01
    rejectbounds plan --pilot scores.csv --max-error 0.02
    rejectbounds plan --min-sensitivity 0.95 --expected-sensitivity 0.98 --disease-prevalence 0.1
    rejectbounds plan --slack 0.05 --d-p 31 --train-error 0.05 --reject-risk -0.01 --reject-cost 0.2
    """
    if diagnostic.is_asked_for():
        return diagnostic.run(n, pilot, as_json, flags)
    if flags["predicted_share"]:
        options.refuse("is the same as --predicted-share: give one", "class_share")
        flags["class_share"] = flags["predicted_share"]
    if slack is not None:
        return _for_the_published_bound(slack, as_json, flags)
    options.refuse("goes only with --slack", "train_error", "reject_risk", "d_r")
    if pilot is None:
        options.refuse("goes only with --slack or --pilot", "family")
    family = flags["family"] or "threshold"
    files = PageFiles.take(flags, shown.FIGURES)
    check_outputs(files.paths, pilot)
    d_p, _ = options.take_dimensions(flags, default_d_p=1)
    common = {name: flags[name] for name in _ANY_PLAN} | {"d_p": d_p}
    result: Plan | PilotPlan
    notes: list[str] = []
    if pilot is None:
        result = _from_assumptions(n, flags, common)
    else:
        result, notes = _from_pilot(pilot, flags, common | {"family": family})
    column_flags = options.repeated(*options.SCORE_FLAGS, "correct")
    if as_json:
        say_json(result)
    else:
        say(shown.summary(result, column_flags))
    if files.paths:
        files.write(shown.page(result, column_flags), notes)
    if result.n is None:
        raise SystemExit(FAILED)
    return None


def _for_the_published_bound(slack: float, as_json: bool, flags: dict[str, Any]) -> None:
    unused: tuple[str, ...] = (
        *_ASSUMED,
        *_AIM,
        *_PILOT,
        "max_reject",
        "power",
        "focused",
        "n",
        "pilot",
    )
    unused += ("predicted_share", "tied", *_DESIGN)
    options.refuse("does not go with --slack", *unused, "report", "figures", "formats")
    arguments = {name: flags[name] for name in (*_PUBLISHED, "confidence", "method")}
    options.require("--slack", **arguments)
    size = required_samples(slack, *options.take_dimensions(flags), **arguments)
    if as_json:
        say_json(size)
    else:
        say([published.rows_needed(size)])


def _from_assumptions(n: int | None, flags: dict[str, Any], common: dict[str, Any]) -> Plan:
    options.refuse("goes only with --pilot", *_PILOT)
    options.refuse("needs --pilot FILE, since its plan depends on how the losses vary", "max_loss")
    by_segment = bool(flags["segment_share"])
    if by_segment:
        options.refuse(
            "has no plan together with --segment-share", "class_share", "predicted_share"
        )
        if any(name for name, _ in flags["max_error"]):
            raise ValueError("with --segment-share, --max-error is one rate for all segments")
    shares = flags["segment_share"] or flags["class_share"]
    classes = list(dict.fromkeys(name for name, _ in shares if name is not None))
    if not classes and any(name for key in ("max_error", *_ASSUMED) for name, _ in flags[key]):
        raise ValueError(
            "values by class need --predicted-share (or --prevalence) CLASS=RATE for each class, "
            "and values by segment --segment-share SEGMENT=RATE"
        )
    max_error = caps.by_class("--max-error", flags["max_error"], classes)
    capped = [c for c in classes if not isinstance(max_error, dict) or max_error[c] < 1]
    assumed: dict[str, Any] = {
        name: caps.by_class(options.as_flag(name), flags[name], classes, needed=capped)
        for name in ("coverage", "expected_error")
    }
    options.require("a plan without --pilot or --slack", **assumed)
    assumed["prevalence"] = caps.by_class("--prevalence", flags["class_share"], classes)
    assumed["segment_share"] = caps.by_class("--segment-share", flags["segment_share"], classes)
    assumed |= {name: flags[name] for name in ("tied", "grouped", "fixed")}
    if n is not None:
        options.refuse("does not go with --n, which asks what can be proved", *_AIM, "sequential")
        return plan_for_size(n, **assumed, **common)
    if classes and not by_segment and isinstance(max_error, float):
        max_error = dict.fromkeys(classes, max_error)
    aim: dict[str, Any] = {name: flags[name] for name in _AIM} | {"max_error": max_error}
    return plan_validation(**aim, **assumed, **common, sequential=flags["sequential"])


def _from_pilot(
    path: str, flags: dict[str, Any], common: dict[str, Any]
) -> tuple[PilotPlan, list[str]]:
    from .._report.certificate import columns_used

    options.refuse("does not go with --pilot", "n", "expected_error", "class_share")
    options.refuse("does not go with --pilot", "predicted_share", "tied", "fixed", "sequential")
    options.refuse("does not go with --pilot: name the segments with --by", "segment_share")
    options.refuse("does not go with --pilot: name the patients with --group", "grouped")
    if any(name for name, _ in flags["coverage"]):
        raise ValueError("with --pilot, --coverage is one rate for all classes")
    rows, notes = open_scores(path, flags)
    note(columns_used(rows.layout))
    aim = {name: flags[name] for name in (*_AIM, "pilot_confidence", "loss_range")}
    aim["costs"] = cost_matrix(flags["costs"], rows.classes.tolist())
    if rows.loss is None and aim["costs"] is None:
        options.refuse("needs --loss or --cost. For errors, use --max-error", "max_loss")
    else:
        options.refuse("is for errors. With --loss or --cost, use --max-loss", "max_error")
    aim["max_error"] = caps.by_class("--max-error", flags["max_error"], rows.classes.tolist())
    aim["coverage"] = caps.by_class("--coverage", flags["coverage"], [])
    result = plan_from_pilot(**named_arguments(rows), **aim, **common)
    return result, [columns_used(rows.layout), *notes]
