"""The checks on new rows that `validate` and `Monitor` share."""

from collections.abc import Iterator

import numpy as np

from reject_geometry._common.arrays import Ints

from .._core.checks import Finding, stop
from .._core.checks.copies import copies
from .._core.checks.order import in_blocks_of, sorted_by
from .._core.checks.predictions import truth_without_errors
from .batch import Batch
from .rule import FrozenRule

_FEWEST_ROWS = 10  # in which any of these checks could find anything


def check_rows(batch: Batch, has_groups: bool = False) -> None:
    if len(batch) < _FEWEST_ROWS:
        return
    rows, decided = batch.rows, batch.decided
    if rows.strengths is not None and decided.truth is not None:
        stop(
            truth_without_errors(
                rows.strengths, np.ma.array(decided.truth, mask=~batch.is_labelled)
            )
        )
    if not has_groups:
        stop(copies(rows.score, batch.outcomes > 0, decided.answered))


def check_order(batch: Batch, rule: FrozenRule) -> None:
    """Each segment's claims see only its own rows, so the segments may come in any order."""
    if len(batch) >= _FEWEST_ROWS:
        for segment in dict.fromkeys(claim.stated.segment for claim in rule.claims):
            stop(next(filter(None, _sortings(batch, batch.rows_of(segment))), None))


def _sortings(batch: Batch, rows: Ints) -> Iterator[Finding | None]:
    labelled = rows[batch.is_labelled[rows]]
    yield sorted_by("score", batch.rows.score[rows])
    if batch.rows.strengths is not None:
        yield sorted_by("score", batch.rows.strengths[rows, 0])
    if batch.decided.truth is not None:
        yield in_blocks_of("label", batch.decided.truth[labelled])
    if batch.rows.known_predictions is not None:
        yield in_blocks_of("prediction", batch.rows.known_predictions[rows])
    yield sorted_by("outcome", batch.decided.loss[labelled])
    yield sorted_by("answer", batch.decided.answered[rows])
