"""`rejectbounds monitor`."""

from typing import Any

import click

from reject_geometry._common.document import document

from .._io.tables.gaps import read_whole_rows
from .._report.source import Source
from .._report.streams import FIGURES
from .._streams.monitor import Monitor
from . import _options as options
from ._files import PageFiles, open_table, page_options
from ._jobs import JobsCommand
from ._log import LOG_COLUMNS, in_terms_of, load_certificate, log_options, read_log
from ._output import FAILED, say_document, say_json

_IN_JSON = (
    *("n", "alarm", "alarm_at", "change_at", "alarm_claim", "claims", "untested"),
    *("warning", "warning_at", "shares", "false_alarm", "rule", "assumptions"),
    *("statement", "unchecked"),
)
_SECTIONS = {
    "The alarm": ("--false-alarm",),
    "Columns, if not named as when certified": LOG_COLUMNS,
    "The rows": ("--on-missing", "--allow-new-classes", *options.TABLE),
    "Output": (*options.PAGE, "--json"),
}


@click.command("monitor", cls=JobsCommand, sections=_SECTIONS)
@click.argument("saved", metavar="CERTIFICATE")
@click.argument("file", metavar="LOG")
@options.option(
    "--false-alarm",
    type=options.RATE,
    help="The chance of ever raising a false one.  [default: 1 - the certificate's confidence]",
)
@options.option(
    "--on-missing",
    type=click.Choice(["raise", "skip"]),
    default="raise",
    help="What to do with rows that have no score, which `apply` may have rejected.",
)
@log_options
@page_options()
@options.as_json
def command(saved: str, file: str, as_json: bool, **flags: Any) -> None:
    """Raise an alarm when a certificate's promise stops holding.

    LOG is a table (or -) of all rows since the rule came into use, in their order of arrival. Run
    the command again whenever it has grown. Labels may be missing, if the labelled rows were drawn
    at random and no claim is on the cost. With none, it can only warn that the accepted share has
    moved. An alarm exits with 3.

    \b
    rejectbounds monitor certificate.json log.csv --report monitor.html
    """
    files = PageFiles.take(flags, FIGURES)
    files.check(saved, file)
    certificate, layout = load_certificate(saved)
    with open_table(file, flags["sheet"]) as whole:
        log, table, is_read = read_whole_rows(
            whole,
            lambda part: read_log(part, certificate, layout, flags),
            skip=flags["on_missing"] == "skip",
            advice="To watch only the rows that have a score, use --on-missing skip",
        )
        if log is None:
            raise ValueError(f"{table.source} has no row with a score")
        with in_terms_of(table):
            monitor = Monitor(log.rule, false_alarm=flags["false_alarm"])
            monitor.update(**log.arguments)
    n_missing = len(is_read) - len(table)
    hints = []
    if n_missing:
        hints.append(
            f"Warning: {n_missing:,} rows have no score and were skipped. They count as neither "
            "answers nor rejects, and all that is said here is about rows with a score."
        )
    source = Source(layout=log.layout, file_row=table.row_number, hints=hints)

    shown = document(monitor, source)
    files.write(shown, table.notes)
    if as_json:
        began = monitor.change_at
        say_json(
            {name: getattr(monitor, name) for name in _IN_JSON},
            file_rows={
                "alarm": source.last_of(monitor.alarm_at),
                "change": None if began is None else table.row_number(began),
                "warning": source.last_of(monitor.warning_at),
            },
            n_missing=n_missing,
            hints=hints,
            columns=log.layout,
        )
    else:
        say_document(shown)
    if monitor.alarm:
        raise SystemExit(FAILED)
