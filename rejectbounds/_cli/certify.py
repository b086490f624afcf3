"""`rejectbounds certify`."""

from dataclasses import replace
from typing import Any

import click

from .._certify.certificate import Certificate
from .._certify.certify import certify
from .._certify.describe import SegmentTable
from .._certify.groups import GROUP_METHODS
from .._claims._request import check_combination, keywords
from .._core.kinds.measures import MEASURES
from .._io.tables import Scores
from .._rejectors.families import FAMILIES
from .._report import certificate as shown
from . import _caps as caps
from . import _diagnostic as diagnostic
from . import _options as options
from ._costs import cost_matrix
from ._files import (
    PageFiles,
    check_outputs,
    named_arguments,
    open_scores,
    page_options,
    save_result,
)
from ._output import FAILED, say, say_json

# What the reader says of a table that may hold a marker.
_NO_SCORES = ("is not a probability", "hold the classifier's output")


@click.command("certify")
@click.argument("file")
@caps.claim_options()
@diagnostic.test_options
@options.option(
    "--family",
    type=click.Choice([*FAMILIES, "auto"]),
    default="threshold",
    help="The form of the rule. For a threshold for each prototype, use `study`.",
)
@options.option("--planned-coverage", type=options.RATE, help="As `plan` gave it, in advance.")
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
@options.option("--group-method", type=click.Choice(GROUP_METHODS), default="auto")
@options.option("--save", metavar="FILE", help="Write the certificate as JSON, for `apply`.")
@options.option("--require-all", is_flag=True, help="Exit with 3 if any class or segment fails.")
@page_options()
@options.as_json
def command(file: str, save: str | None, as_json: bool, **flags: Any) -> None:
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
    run = diagnostic.run if options.typed(*diagnostic.FLAGS) else _run
    if not run(file, save, as_json, flags):
        raise SystemExit(FAILED)


def _run(file: str, save: str | None, as_json: bool, flags: dict[str, Any]) -> bool:
    """Certify a classifier, write what was asked for, and say whether that succeeded."""
    flags = {name: value for name, value in flags.items() if name not in diagnostic.FLAGS}
    seed = flags.pop("seed")
    require_all = flags.pop("require_all")
    given = [name for name in keywords() if flags[name] not in (None, [])]
    try:
        check_combination(given, spelt=options.as_flag)
    except ValueError as error:
        raise ValueError(str(error) if given else f"{error}. {diagnostic.ADVICE}") from None
    files = PageFiles.take(flags, shown.FIGURES)
    check_outputs([save, *files.paths], file)
    describe_by = flags.pop("describe_by")
    if describe_by is not None:
        options.refuse("does not go with --describe-by, and shows its own segments", "by")
        flags["by"] = describe_by
    if flags["group"] is None:
        options.refuse("needs --group", "group_method")
    rows, notes = _open_scores(file, flags)
    described = None if describe_by is None else rows.segments
    if describe_by is not None:
        layout = {role: name for role, name in rows.layout.items() if role != "by"}
        rows = replace(rows, segments=None, layout=layout)
    certificate = certify(**named_arguments(rows), **_request(rows, flags), rng=seed)
    if rows.compared:
        chosen = certificate.scores_compared[0]
        layout = rows.layout | {"score": chosen}
        rows = replace(rows, scores=rows.compared[chosen], compared=None, layout=layout)
    needed = shown.rows_needed(certificate)
    table = None if described is None else _described(certificate, rows, described)

    save_result(certificate, save, rows.layout)
    if files.paths:
        page = shown.page(certificate, rows.layout, needed, named_arguments(rows), table)
        files.write(page, notes)
    if as_json:
        extra: dict[str, Any] = {"described": table} if table else {}
        accuracy = shown.accuracy_of(certificate)
        say_json(certificate, columns=rows.layout, rows_needed=needed, accuracy=accuracy, **extra)
    else:
        say(shown.summary(certificate, rows.layout, needed, table))
    return bool(certificate) and (certificate.all_certified or not require_all)


def _request(rows: Scores, flags: dict[str, Any]) -> dict[str, Any]:
    """The other arguments of `certify`. What does not fit the rows is refused by its flag."""
    classes = rows.classes.tolist()
    costs = cost_matrix(flags["costs"], classes)
    if rows.loss is None and costs is None:
        options.refuse("needs --loss or --cost. For errors, use --max-error", "max_loss")
    else:
        options.refuse("is for errors. With --loss or --cost, use --max-loss", "max_error")
    if len(rows.layout["probabilities"] or ()) < 2:
        options.refuse(
            "needs a column for each class. To compare others, repeat --score", "rank_by"
        )
    if not classes and any(name for name, _ in flags["max_error"]):
        raise ValueError("--max-error is one rate with --correct, since there are no classes")
    max_error = caps.by_class("--max-error", flags["max_error"], classes)
    return flags | {"max_error": max_error, "costs": costs, "rank_by": flags["rank_by"] or None}


def _described(certificate: Certificate, rows: Scores, segments: Any) -> SegmentTable:
    truth: dict[str, Any] = {"correct": rows.correct, "loss": rows.loss, "y_pred": rows.y_pred}
    return certificate.describe(rows.y_true, rows.scores, segments=segments, **truth)


def _open_scores(file: str, flags: dict[str, Any]) -> tuple[Scores, list[str]]:
    try:
        return open_scores(file, flags)
    except ValueError as error:
        if any(sign in str(error) for sign in _NO_SCORES):
            raise ValueError(f"{error}. {diagnostic.ADVICE}, and no --max-error") from None
        raise
