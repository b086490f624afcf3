"""`rejectbounds certify`."""

import datetime
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import click

from reject_geometry._common.document import document

from .._certify.certificate import Certificate
from .._certify.certify import certify
from .._certify.describe import SegmentTable
from .._certify.diagnostic import certify as certify_test
from .._certify.groups import GROUP_METHODS
from .._claims import CLAIMS, CUTOFF_CLAIMS
from .._claims._request import check_combination, keywords
from .._core.kinds.measures import MEASURES
from .._io.tables import Markers, NoScoresError, Scores, read_marker, with_partition
from .._rejectors.families import FAMILIES
from .._report import cutoffs, thresholds
from .._report.certificate import kind_of, rows_needed
from .._report.source import Source
from . import _caps as caps
from . import _diagnostic as diagnostic
from . import _options as options
from ._costs import cost_matrix
from ._files import PageFiles, named_arguments, open_scores, open_table, page_options, save_result
from ._jobs import Job, JobsCommand, current_job
from ._options import as_flag
from ._output import FAILED, say_document, say_json

Flags = dict[str, Any]

_FOR_A_MARKER = (
    "For a marker in its own units, such as a blood test, give --marker COLUMN and one or more of "
    f"{diagnostic.CHOOSING}"
)
_OF_ANY_THRESHOLD = (
    *(*options.SCORES, *options.SCALES, "--rank-by"),
    *("--family", "--planned-coverage", "--describe-by", "--group-method"),
)
_OF_A_TEST_ALONE = (
    *("--marker", *diagnostic.ASKING),
    *("--disease-prevalence", "--cutoffs", "--indeterminate", "--direction"),
)
_ERRORS = Job(
    "a classifier's threshold",
    (*(as_flag(it) for it in keywords() if not CLAIMS[it].graded), "--correct", *_OF_ANY_THRESHOLD),
    only_with={"--group-method": "--group"},
    advice="for errors, the cap is --max-error",
)
_LOSSES = Job(
    "a threshold for losses or costs",
    (
        *("--loss", "--loss-range", "--cost", "--reject-cost"),
        *(as_flag(it) for it in keywords() if CLAIMS[it].graded is not False),
        *_OF_ANY_THRESHOLD,
    ),
    asked_by=("--loss", "--cost"),
    only_with=_ERRORS.only_with,
    advice="here the cap is --max-loss",
)
_TEST = Job(
    "a diagnostic test",
    (*_OF_A_TEST_ALONE, *(as_flag(it) for it in CUTOFF_CLAIMS if it in keywords())),
    asked_by=_OF_A_TEST_ALONE,
    only_with={"--seed": "--group"} | diagnostic.ONLY_WITH,
    advice="a test has --marker and --direction, and an error cap of 5% on each of its results "
    "is --min-npv 95% --min-ppv 95%",
)
_SECTIONS = {
    "The rows": ("--label", "--positive", "--by", "--group", *options.TABLE),
    "The guarantee": ("--confidence", "--seed", "--require-all"),
    "Output": ("--save", *options.PAGE, "--json"),
}


@dataclass(frozen=True)
class _Made:
    certificate: Certificate
    rows: Scores | Markers
    notes: list[str]  # the reader's
    described: SegmentTable | None = None


@click.command("certify", cls=JobsCommand, jobs=[_ERRORS, _LOSSES, _TEST], sections=_SECTIONS)
@click.argument("file")
@caps.claim_options()
@diagnostic.test_options
@options.option(
    "--family",
    type=click.Choice([*FAMILIES, "auto"]),
    default="threshold",
    help="The form of the rule. For a threshold for each prototype, use `study`.",
)
@options.option(
    "--planned-coverage",
    type=options.RATE,
    help="The share to accept, as `plan --focused` gave it.",
)
@options.confidence
@options.split_seed
@options.label
@options.correct
@options.loss
@options.loss_range
@options.cost
@options.several_score_columns
@options.score_scale
@options.option(
    "--rank-by",
    type=click.Choice(list(MEASURES)),
    multiple=True,
    help="What to make of a column for each class. Repeat to compare.",
)
@options.positive
@options.by
@options.option("--describe-by", metavar="COLUMN", help="Show segments, with no promise for each.")
@options.group_column
@options.option(
    "--group-method",
    type=click.Choice(GROUP_METHODS),
    default="auto",
    help="Draw one row of each --group, or use the groups' means.",
)
@options.option("--save", metavar="FILE", help="Write the certificate as JSON, for `apply`.")
@options.option("--require-all", is_flag=True, help="Exit with 3 if any class or segment fails.")
@page_options()
@options.as_json
def command(file: str, save: str | None, require_all: bool, as_json: bool, **flags: Any) -> None:
    """Choose a reject threshold or a diagnostic test's cut-offs, with a guarantee.

    FILE is a table (or -) of true labels and a classifier's output, on rows that it never saw.
    Give --max-error, --max-reject, both, or --reject-cost. Without classes, name the column of
    --correct or --loss. For a loss or costs, the cap is --max-loss.

    For a diagnostic test, FILE has diagnoses and a marker or a probability. Give any of the --min
    claims, and --max-reject to cap the indeterminate results.

    \b
    rejectbounds certify scores.csv --max-error 0.02 --save certificate.json
    rejectbounds certify patients.csv --marker TSH --positive hypothyroid --min-sensitivity 95%
    """
    files = PageFiles.take(flags, (*thresholds.FIGURES, *cutoffs.FIGURES))
    files.check(file, save=save)
    made = (_cutoffs if current_job() is _TEST else _threshold)(file, flags)
    certificate = made.certificate
    save_result(certificate, save, made.rows.layout, require_all=require_all)
    _show(made, files, as_json)
    if not certificate or (require_all and not certificate.all_certified):
        raise SystemExit(FAILED)


def _show(made: _Made, files: PageFiles, as_json: bool) -> None:
    certificate, rows, table = made.certificate, made.rows, made.described
    needed = rows_needed(certificate)
    extra: dict[str, Any] = {"accuracy": kind_of(certificate).accuracy_of(certificate)}
    if isinstance(rows, Markers):
        arguments = rows.arguments
        extra |= {"date": datetime.date.today().isoformat()}
    else:
        arguments = named_arguments(rows)
        extra |= {"rows_needed": needed} | ({"described": table} if table else {})
    source = Source(layout=rows.layout, rows=arguments, needed=needed, described=table)
    shown = document(certificate, source)
    files.write(shown, made.notes)
    if as_json:
        say_json(certificate, columns=rows.layout, **extra)
    else:
        say_document(shown)


def _cutoffs(file: str, flags: Flags) -> _Made:
    claims = [claim for name, claim in CUTOFF_CLAIMS.items() if flags[name] is not None]
    if not (any(it.rules_out is not None for it in claims) or (claims and flags["cutoffs"])):
        raise ValueError(
            f"a diagnostic test needs a claim: give one or more of {diagnostic.CHOOSING}"
        )
    with open_table(file, flags["sheet"]) as table:
        table.require([flags[name] for name in ("label", "marker", "by", "group")])
        named = {name: flags[name] for name in ("label", "marker", "positive")}
        read = partial(read_marker, table, **named)
        rows = with_partition(table, read, flags["by"], flags["group"])
    settings = ("prevalence", "cutoffs", "indeterminate", "direction", "confidence")
    asked = {name: flags[name] for name in (*CUTOFF_CLAIMS, *settings)}
    return _Made(certify_test(**rows.arguments, **asked, rng=flags["seed"]), rows, table.notes)


def _threshold(file: str, flags: Flags) -> _Made:
    given = [name for name in keywords() if flags[name] not in (None, [])]
    try:
        check_combination(given, spelt=as_flag)
    except ValueError as error:
        raise ValueError(str(error) if given else f"{error}. {_FOR_A_MARKER}") from None
    describe_by = flags["describe_by"]
    if None not in (describe_by, flags["by"]):
        raise ValueError("--by does not go with --describe-by, and shows its own segments")
    try:
        rows, notes = open_scores(
            file, flags if describe_by is None else flags | {"by": describe_by}
        )
    except NoScoresError as error:
        raise ValueError(f"{error}. {_FOR_A_MARKER}, and no --max-error") from None
    segments = rows.segments
    if describe_by is not None:
        layout = {role: name for role, name in rows.layout.items() if role != "by"}
        rows = replace(rows, segments=None, layout=layout)
    certificate = certify(**named_arguments(rows), **_request(rows, flags))
    if rows.compared:
        chosen = certificate.scores_compared[0]
        layout = rows.layout | {"score": chosen}
        rows = replace(rows, scores=rows.compared[chosen], compared=None, layout=layout)
    described = None if describe_by is None else _described(certificate, rows, segments)
    return _Made(certificate, rows, notes, described)


def _request(rows: Scores, flags: Flags) -> Flags:
    """The other arguments of `certify`. What does not fit the rows is refused by its flag."""
    classes = rows.classes.tolist()
    if flags["rank_by"] and len(rows.layout["probabilities"] or ()) < 2:
        raise ValueError(
            "--rank-by needs a column for each class. To compare others, repeat --score"
        )
    if not classes and any(name for name, _ in flags["max_error"]):
        raise ValueError("--max-error is one rate with --correct, since there are no classes")
    settings = ("family", "planned_coverage", "confidence", "loss_range", "group_method")
    return {name: flags[name] for name in (*keywords(), *settings)} | {
        "max_error": caps.by_class("--max-error", flags["max_error"], classes),
        "costs": cost_matrix(flags["costs"], classes),
        "rank_by": flags["rank_by"] or None,
        "rng": flags["seed"],
    }


def _described(certificate: Certificate, rows: Scores, segments: Any) -> SegmentTable:
    truth: dict[str, Any] = {"correct": rows.correct, "loss": rows.loss, "y_pred": rows.y_pred}
    return certificate.describe(rows.y_true, rows.scores, segments=segments, **truth)
