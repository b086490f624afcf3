"""`rejectbounds verify`."""

import click

from reject_geometry import Verification, verify

from .._report.blocks import Block, Grid
from . import _options as options
from ._jobs import JobsCommand
from ._output import FAILED, say, say_json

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
        say(_summary(result))
    if not result.passed:
        raise SystemExit(FAILED)


def _summary(result: Verification) -> list[Block]:
    failed, lemma = [check for check in result.checks if not check.passed], result.printed_lemma
    rows = [
        (c.name, "passed" if c.passed else "FAILED", f"{c.cases:,}", f"{c.worst_disagreement:.1e}")
        for c in result.checks
    ]
    return [
        f"{len(rows) - len(failed)} of {len(rows)} checks passed.",
        Grid(("Check", "Result", "Cases", "Worst disagreement"), rows, text_columns=2),
        *(f"Worst case of {check.name}: {check.worst_case}" for check in failed),
        *dict.fromkeys(check.diagnosis for check in failed if check.diagnosis),
        "The cone checked is the corrected one. Lemma 1's inequality as printed, as we read it, "
        f"calls the point {lemma.point} {lemma.printed!r} where the axioms say {lemma.actual!r} "
        f"(prototypes {lemma.w_plus} and {lemma.w_minus}, theta {lemma.theta:g}).",
    ]
