"""`rejectbounds bound`."""

from typing import Any

import click

from reject_geometry._common.document import document

from .._vc.bound import vapnik_bound
from . import _options as options
from ._jobs import JobsCommand
from ._output import say_document, say_json

_SECTIONS = {
    "What was observed": ("--n", "--n-validation", *options.RISKS),
    **options.RICHNESS,
    "The bound": ("--confidence", "--method", "--json"),
}


@click.command("bound", cls=JobsCommand, sections=_SECTIONS)
@options.option(
    "-n", "--n", type=options.COUNT, required=True, help="Rows; with two samples, training rows."
)
@options.option("--n-validation", type=options.COUNT, help="Other rows that fitted the rejector.")
@options.dimensions
@options.risks(required=True)
@options.confidence
@options.method
@options.as_json
def command(n: int, as_json: bool, **flags: Any) -> None:
    """The published VC bound on the cost of a classifier that may reject.

    \b
    rejectbounds bound --n 10000 --d-p 31 --train-error 0.05 --reject-risk -0.01 --reject-cost 0.2
    """
    bound = vapnik_bound(n, *options.take_dimensions(flags), **flags)
    if as_json:
        say_json(bound)
    else:
        say_document(document(bound))
