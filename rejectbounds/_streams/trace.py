"""The evidence over time, at a bounded number of rows."""

import math
from dataclasses import dataclass

import numpy as np

from reject_geometry._common.arrays import Floats, Ints
from reject_geometry._common.display import Shown
from reject_geometry._common.results import ComparedByValue

MOST_POINTS = 512
CHUNK = 2**12  # rows whose bets are held in memory at once
LOG_10 = math.log(10)


@dataclass(frozen=True, eq=False)
class Trace(Shown, ComparedByValue):
    """The evidence at up to 512 evenly spaced rows, at each decision and at the last row.

    Evidence is the factor by which bets have multiplied their stake, as a logarithm to base 10.

    Attributes
    ----------
    rows : ndarray of int
        The rows read, rising from 0.
    against : ndarray
        ``against[i][j]`` is the evidence against claim ``i`` after ``rows[j]``.
    needed_against : float
        What refutes a claim, or raises the alarm.
    in_favour : ndarray or None
        The evidence for each claim. A monitor has none.
    needed_in_favour : float or None
        What confirms a claim.
    """

    rows: Ints
    against: Floats
    needed_against: float
    in_favour: Floats | None = None
    needed_in_favour: float | None = None


def spacing(n: int) -> int:
    """Of the points kept among ``n`` rows. It doubles, so no point is needed once it is dropped."""
    return 1 << (n // MOST_POINTS).bit_length()


@dataclass(frozen=True)
class Path:
    """The natural logarithm of one claim's evidence."""

    read: Ints  # the rows read when it moved
    values: Floats
    before: float = 0.0

    def at(self, read: Ints) -> Floats:
        return np.append(self.before, self.values)[self.read.searchsorted(read, "right")]

    def first_win(self, level: float) -> int | None:
        """The rows read when it first reached 1 / ``level``."""
        has_won = self.values >= -math.log(level)
        return int(self.read[has_won.argmax()]) if has_won.any() else None
