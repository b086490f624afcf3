"""The checks on new rows that `validate` and `Monitor` share."""

from .._core.checks import stop
from .._core.checks.copies import copies
from .._core.checks.order import in_blocks_of, sorted_by
from .batch import Batch

_FEWEST_ROWS = 10  # in which either check could find anything


def check_copies(batch: Batch) -> None:
    if len(batch) >= _FEWEST_ROWS:
        stop(copies(batch.scores[:, 0], batch.outcomes > 0, batch.answered))


def check_order(batch: Batch) -> None:
    if len(batch) < _FEWEST_ROWS:
        return
    labelled = batch.is_labelled
    findings = [sorted_by("score", column) for column in batch.scores.T]
    if batch.truth is not None:
        findings.append(in_blocks_of("label", batch.truth[labelled]))
    if batch.predicted is not None:
        findings.append(in_blocks_of("prediction", batch.predicted))
    findings += [sorted_by("outcome", batch.outcomes[labelled]), sorted_by("answer", batch.answers)]
    stop(next(filter(None, findings), None))
