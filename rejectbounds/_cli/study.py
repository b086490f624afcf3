"""`rejectbounds study`."""

from pathlib import Path
from typing import Any

import click

from .._certify.keywords import asks_for_test, claims_of_test
from .._claims import CUTOFF_CLAIMS as CLAIMS
from .._claims._cutoff_request import INDETERMINATE_WAYS
from .._core.dealer import SplitSeed
from .._core.labels import Label, classes_in
from .._io.tables import Features, read_features
from .._models.study import study
from .._rejectors.families import KNOWN
from .._report import study as shown
from .._report.study_of_test import accuracy_on_test_rows
from . import _options as options
from ._caps import class_named
from ._files import PageFiles, check_outputs, open_table, page_options, save_result
from ._output import FAILED, plain, say, say_json

BUNDLED = ("breast_cancer", "wine", "digits")
_FOR_PLOTS_AND_FILES = ("model", "by_threshold", "projection", "validation_markers")
_test_options = options.group(
    *(
        options.option(options.as_flag(name), type=options.RATE, help=CLAIMS[name].help)
        for name in claims_of_test()
    ),
    options.option("--max-reject", type=options.RATE, help="Of a diagnostic test's results."),
    options.option(
        "--disease-prevalence",
        "prevalence",
        type=options.RATE,
        help="The clinic's, if cases and controls were sampled separately.",
    ),
    options.option(
        "--indeterminate",
        type=click.Choice(INDETERMINATE_WAYS),
        default="included",
        help="Whether sensitivity and specificity count indeterminate results.",
    ),
)


@click.command("study")
@click.argument("data", default=BUNDLED[0])
@options.label
@options.positive
@options.ignore
@options.group_column
@options.sheet
@options.option("--reject-cost", type=options.RATE, default=0.2, help="An error costs 1.")
@options.option("--max-error", type=options.RATE, help="Certify this cap instead of the cost.")
@_test_options
@options.option("--test-share", type=options.RATE, default=0.25, help="Rows held out to test.")
@options.option("--kappa", type=options.RATE, help="Of the rest, to train on.  [default: kappa_0]")
@options.prototypes
@options.option("--family", type=click.Choice(list(KNOWN)), default="threshold", help="To certify.")
@options.option("--false-alarm", type=options.RATE, default=0.05, help="Of the novelty test.")
@options.option("--reject-novel", is_flag=True, help="Reject novel rows, and certify that rule.")
@options.option("--theta", type=options.RATE, help="To explain at.  [default: as certified]")
@options.rule
@options.option("--slack", type=options.RATE, default=0.05, help="Of a useful published bound.")
@options.confidence
@options.method
@options.split_seed
@options.option("--save", metavar="FILE", help="Write the model and its scaler, for `explain`.")
@page_options(figures="study")
@options.option("--no-figures", is_flag=True, help="Write no plots.")
@options.as_json
def command(
    data: str, save: str | None, prototypes: int, seed: SplitSeed, as_json: bool, **flags: Any
) -> None:
    """Train a GMLVQ, bound and certify its rejectors, and explain its rejects.

    DATA is breast_cancer (the default), wine, digits, or a table (or -) of features and labels.

    \b
    rejectbounds study
    rejectbounds study patients.csv --label diagnosis --save model.json --report study.html
    rejectbounds study --min-sensitivity 90% --min-specificity 90% --positive malignant
    """
    is_test = asks_for_test(flags)
    _check_flags(flags, is_test)
    figures = shown.FIGURES_OF_TEST if is_test else shown.FIGURES
    files = PageFiles.take(flags, () if flags.pop("no_figures") else figures)
    check_outputs([save, *files.paths], data)
    group = flags.pop("group")
    rows, flags["groups"], source, notes = _read(
        data, group, *map(flags.pop, ("label", "ignore", "sheet"))
    )
    positive = _positive(flags.pop("positive"), rows, source)
    if is_test:
        flags["positive"] = positive
    result = study(
        rows.X, rows.y, feature_names=rows.names, prototypes_per_class=prototypes, rng=seed, **flags
    )
    if as_json:
        columns = {"label": rows.label, "features": rows.names, "group": group}
        say_json(
            plain(result, without=_FOR_PLOTS_AND_FILES),
            columns=columns,
            test_accuracy=accuracy_on_test_rows(result),
        )
    else:
        say(shown.summary(result, source))
    save_result(result.model, save)
    if files.paths:
        files.write(shown.page(result, source, positive), notes)
    if not result.certificate.certified:
        raise SystemExit(FAILED)


def _check_flags(flags: dict[str, Any], is_test: bool) -> None:
    if not is_test:
        claims = ", ".join(map(options.as_flag, claims_of_test()))
        why = f"is for a diagnostic test: give one or more of {claims}"
        options.refuse(why, "max_reject", "prevalence", "indeterminate")
        return
    first = options.typed(*claims_of_test())[0]
    options.refuse(f"does not go with {first}, which asks for a diagnostic test", "max_error")
    if flags["min_sensitivity"] is None and flags["min_specificity"] is None:
        options.refuse("needs --min-sensitivity or --min-specificity", "indeterminate")


def _positive(name: str | None, rows: Features, source: str) -> Label | None:
    """The class that sensitivity is for. Only the user can tell, but for one bundled data set."""
    if name is None:
        return "malignant" if source == BUNDLED[0] else None
    classes = classes_in(rows.y)
    if len(classes) != 2:
        raise ValueError(f"--positive needs two classes, got {len(classes):,}")
    return class_named("--positive", name, classes)


def _read(
    data: str, group: str | None, label: str | None, ignore: tuple[str, ...], sheet: str | None
) -> tuple[Features, Any, str, list[str]]:
    """The rows, their groups, their name in the answer, and the reader's notes."""
    if (name := data.lower().replace("-", "_")) in BUNDLED and not Path(data).is_file():
        from sklearn import datasets

        why = "is for a table, not for a bundled data set"
        options.refuse(why, "label", "ignore", "sheet", "group")
        bunch = getattr(datasets, f"load_{name}")()
        names = tuple(map(str, bunch.feature_names))
        rows = Features(bunch.data, bunch.target_names[bunch.target], names, "target")
        return rows, None, name, []
    if data != "-" and not Path(data).exists():
        raise ValueError(f"{data!r} is neither a file nor one of {', '.join(BUNDLED)}")
    with open_table(data, sheet) as table:
        rows = read_features(table, label=label, ignore=ignore, mixed=True, group=group)
    return rows, rows.groups, f"{table.source}, labelled by {rows.label!r}", table.notes
