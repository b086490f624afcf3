"""A few of the certified scores, by which those rows are recognised among others."""

import numpy as np
from numpy.typing import NDArray

from _reject_common.arrays import Floats

from .. import special

_KEPT = 32
_BY_CHANCE = 1e-6


def fingerprints_of(score: Floats) -> tuple[int, ...]:
    some = score[np.linspace(0, len(score) - 1, _KEPT).astype(np.intp)]
    return tuple(np.unique(_codes(some)).tolist())


def are_found_in(fingerprints: tuple[int, ...], score: Floats) -> bool:
    """Whether far more of them occur just once among the scores than new draws would.

    Rounded scores recur by chance. The scores that occur twice show how often: by Good and
    Turing, a new draw meets one that occurs once with a chance of about 2 · twice / rows.
    """
    codes, counts = np.unique(_codes(score), return_counts=True)
    once = codes[counts == 1]
    sought = np.array(fingerprints, np.uint32)
    n_found = int((once.searchsorted(sought, "right") - once.searchsorted(sought)).sum())
    if not n_found:
        return False
    most_twice = (np.sqrt(np.count_nonzero(counts == 2)) + 2) ** 2
    chance = min(2 * most_twice / len(once), 1.0)
    return bool(special.bdtrc(n_found - 1, len(fingerprints), chance) < _BY_CHANCE)


def _codes(score: Floats) -> NDArray[np.uint32]:
    """The bits of a 32-bit float, which a last digit lost in a text file leaves as they are."""
    with np.errstate(over="ignore"):
        return (score + 0.0).astype(np.float32).view(np.uint32)
