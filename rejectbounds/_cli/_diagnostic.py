"""The flags of a diagnostic test, and `certify` for one."""

import datetime
from functools import partial
from typing import Any

import click

from .._certify.diagnostic import certify
from .._claims import CUTOFF_CLAIMS as CLAIMS
from .._claims._cutoff_request import INDETERMINATE_WAYS
from .._claims._request import keywords
from .._io.tables import read_marker, with_partition
from .._rejectors.cutoffs import DIRECTIONS
from .._report import diagnostic as shown
from . import _options as options
from ._files import PageFiles, check_outputs, open_table, save_result
from ._output import say, say_json

_OWN_CLAIMS = [name for name in CLAIMS if name not in keywords()]
_SETTINGS = ("prevalence", "cutoffs", "indeterminate", "direction")
FLAGS = ("marker", *_OWN_CLAIMS, *_SETTINGS)  # any of them asks for a diagnostic test
_CHOOSING = ", ".join(options.as_flag(c.name) for c in CLAIMS.values() if c.rules_out is not None)
ADVICE = (
    "For a marker in its own units, such as a blood test, give --marker COLUMN and one or more of "
    f"{_CHOOSING}"
)

marker_option = options.option(
    "--marker", metavar="COLUMN", help="A diagnostic test's marker, in any units."
)
test_options = options.group(
    marker_option,
    *(
        options.option(options.as_flag(name), type=options.RATE, help=CLAIMS[name].help)
        for name in _OWN_CLAIMS
    ),
    options.option(
        "--disease-prevalence",
        "prevalence",
        type=options.RATE,
        help="The clinic's, if cases and controls were sampled separately.",
    ),
    options.option(
        "--cutoffs",
        type=float,
        nargs=2,
        metavar="LOW HIGH",
        help="Test a rule that was fixed in advance.",
    ),
    options.option(
        "--indeterminate",
        type=click.Choice(INDETERMINATE_WAYS),
        default="included",
        help="Whether sensitivity and specificity count indeterminate results.",
    ),
    options.option(
        "--direction",
        type=click.Choice(list(DIRECTIONS)),
        help="How the marker goes with the disease.",
    ),
)


def run(file: str, save: str | None, as_json: bool, flags: dict[str, Any]) -> bool:
    """Certify a diagnostic test, write what was asked for, and say whether it is certified."""
    _check_flags(flags)
    files = PageFiles.take(flags, shown.FIGURES)
    check_outputs([save, *files.paths], file)
    with open_table(file, flags["sheet"]) as table:
        named = {name: flags[name] for name in ("label", "marker", "positive")}
        table.require([flags[name] for name in ("label", "marker", "by", "group")])
        read = partial(read_marker, table, **named)
        rows = with_partition(table, read, flags["by"], flags["group"])
    asked = {name: flags[name] for name in (*CLAIMS, *_SETTINGS, "confidence")}
    test = certify(**rows.arguments, **asked, rng=flags["seed"])
    date = datetime.date.today().isoformat()

    save_result(test, save, rows.layout)
    if files.paths:
        page = shown.page(test, rows, date)
        files.write(page, table.notes)
    if as_json:
        say_json(test, columns=rows.layout, accuracy=shown.accuracy_of(test), date=date)
    else:
        say(shown.summary(test, rows.layout))
    return test.certified and (test.all_certified or not flags["require_all"])


def _check_flags(flags: dict[str, Any]) -> None:
    options.refuse("is not for a diagnostic test: use --marker", "logit")
    options.refuse("is not for a diagnostic test, which has --direction", "lower_is_surer")
    first = options.typed(*FLAGS)[0]
    apart = f"does not go with {first}, which asks for a diagnostic test"
    options.refuse(
        f"{apart}. State its claims with {_CHOOSING}: an error cap of 5% on each result is "
        "--min-npv 95% --min-ppv 95%",
        *(name for name in keywords() if name not in CLAIMS),
    )
    options.refuse(
        f"{apart}: name its column with --marker", "prediction", "score", "probabilities"
    )
    options.refuse(apart, "family", "planned_coverage", "correct", "loss", "loss_range", "costs")
    options.refuse(apart, "rank_by", "describe_by", "group_method")
    if flags["group"] is None:
        options.refuse(f"{apart}, unless --group draws rows", "seed")
    claims = [claim for name, claim in CLAIMS.items() if flags[name] is not None]
    chooses = any(claim.rules_out is not None for claim in claims)
    if not (chooses or (claims and flags["cutoffs"])):
        raise ValueError(f"{first} needs a claim: give one or more of {_CHOOSING}")
    if not any(claim.one_class for claim in claims):
        options.refuse("needs --min-sensitivity or --min-specificity", "indeterminate")
