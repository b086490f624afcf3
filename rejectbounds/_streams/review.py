"""The checks on new rows that `validate` and `Monitor` share."""

from collections.abc import Iterator

from reject_geometry._common.arrays import Ints

from .._core.checks import Finding, stop
from .._core.checks.copies import copies
from .._core.checks.order import in_blocks_of, sorted_by
from .batch import Batch
from .rule import FrozenRule

_FEWEST_ROWS = 10  # in which either check could find anything


def check_copies(batch: Batch) -> None:
    if len(batch) >= _FEWEST_ROWS:
        stop(copies(batch.scores[:, 0], batch.outcomes > 0, batch.answered))


def check_order(batch: Batch, rule: FrozenRule) -> None:
    """Each segment's claims see only its own rows, so the segments may come in any order."""
    if len(batch) >= _FEWEST_ROWS:
        for segment in dict.fromkeys(claim.stated.segment for claim in rule.claims):
            stop(next(filter(None, _sortings(batch, batch.rows_of(segment))), None))


def _sortings(batch: Batch, rows: Ints) -> Iterator[Finding | None]:
    labelled = rows[batch.is_labelled[rows]]
    for column in batch.scores.T:
        yield sorted_by("score", column[rows])
    if batch.truth is not None:
        yield in_blocks_of("label", batch.truth[labelled])
    if batch.predicted is not None:
        yield in_blocks_of("prediction", batch.predicted[rows])
    yield sorted_by("outcome", batch.outcomes[labelled])
    yield sorted_by("answer", batch.answers[rows])
