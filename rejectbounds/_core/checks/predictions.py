"""True classes that are a copy of the model's own predictions."""

import numpy as np

from reject_geometry._common.arrays import Floats, Ints

from .finding import Finding
from .review import worded

_CLOSE = 0.2  # of the usual lead of the strongest class
_FEWEST_CLOSE = 20  # among fewer close calls, a good model may make no error
_THINNING = 2.5  # how much denser the rows may lie one step further from a tie


def truth_without_errors(strengths: Floats, truth_positions: Ints) -> Finding | None:
    """A model may make no error, but not if its rows crowd right up to a tie and none crosses it.

    Classes that are truly apart thin out toward the tie, however badly the scores are calibrated.
    ``truth_positions`` are each row's column, masked without a label and -1 for an unknown class.
    """
    is_labelled = ~np.ma.getmaskarray(truth_positions)
    truth, strengths = np.ma.getdata(truth_positions)[is_labelled], strengths[is_labelled]
    if strengths.ndim != 2 or strengths.shape[1] < 2 or len(truth) < _FEWEST_CLOSE:
        return None
    if not np.all((truth >= 0) & (truth < strengths.shape[1])):
        return None
    if (strengths[np.arange(len(truth)), truth] < strengths.max(axis=1)).any():
        return None
    second, first = np.sort(strengths, axis=1)[:, -2:].T
    is_decided = first > second  # either class is right in an exact tie
    lead = np.sort(first[is_decided] - second[is_decided])
    n_close = int(np.sum(lead < _CLOSE * np.median(lead))) if len(lead) else 0
    if n_close < _FEWEST_CLOSE:
        return None
    step = lead[_FEWEST_CLOSE - 1]
    within_one, within_two = lead.searchsorted([step, 2.001 * step], "right")  # spare for rounding
    if within_two - within_one > _THINNING * within_one:
        return None
    cause = (
        "the labels seem to be the model's own predictions: each is the most probable class, "
        f"even in {n_close:,} rows where two classes nearly tie"
    )
    remedy = worded("Give the true classes as y_true", "Name the true classes with --label")
    return Finding("predictions", cause, remedy, {"n": len(truth), "n_close": n_close})
