"""`rejectbounds verify`."""

import click

from reject_geometry import verify
from reject_geometry._common.document import document

from . import _options as options
from ._jobs import JobsCommand
from ._output import FAILED, say_document, say_json

MAX_CASES = 10_000


@click.command("verify", cls=JobsCommand, sections={"The checks": ("--cases", "--seed", "--json")})
@options.option(
    "--cases", type=click.IntRange(1, MAX_CASES), default=28, help="Random pairs of prototypes."
)
@options.seed
@options.as_json
def command(cases: int, seed: int, as_json: bool) -> None:
    """Check the geometry's formulas by independent routes."""
    result = verify(cases=cases, rng=seed)
    if as_json:
        say_json(result)
    else:
        say_document(document(result))
    if not result.passed:
        raise SystemExit(FAILED)
