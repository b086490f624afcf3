"""Limits for the probabilities of nested events, which hold for all of them at once."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from reject_geometry._common.arrays import Floats, Ints

from . import binomial


@dataclass(frozen=True)
class Band:
    """For events that hold some of ``n`` rows. Each side fails anywhere with chance ``level``."""

    n: int
    level: float
    density: float = 4  # checkpoints for each √n
    most_checkpoints: int = 400

    @cached_property
    def checkpoints(self) -> Ints:
        """The counts with limits of their own. One in between takes its safer neighbour's."""
        wanted = min(math.ceil(self.density * math.sqrt(self.n)), self.most_checkpoints)
        # The arcsine spaces them evenly in standard deviations.
        angles = np.linspace(0, math.pi / 2, max(wanted, 2))
        return np.unique(np.round(self.n * np.sin(angles) ** 2)).astype(np.intp)

    def lower(self, counts: ArrayLike) -> Floats:
        return self._lower_limits[self.checkpoints.searchsorted(np.asarray(counts), "right") - 1]

    def upper(self, counts: ArrayLike) -> Floats:
        return self._upper_limits[self.checkpoints.searchsorted(np.asarray(counts))]

    @cached_property
    def _lower_limits(self) -> Floats:
        return binomial.lower_limit(self.checkpoints, self.n, self._level_of_each)

    @cached_property
    def _upper_limits(self) -> Floats:
        return binomial.upper_limit(self.checkpoints, self.n, self._level_of_each)

    @property
    def _level_of_each(self) -> float:
        return self.level / max(len(self.checkpoints) - 1, 1)


@dataclass(frozen=True)
class Windows:
    """Upper limits for the probabilities of all intervals at once, from their rows' ranks."""

    n: int
    level: float

    @property
    def stride(self) -> int:
        """An interval is widened downward to a rank that is a multiple of this."""
        return max(math.isqrt(self.n) // 4, 1)

    def most_inside(self, cap: float) -> int:
        """The most rows that a widened interval may hold, for a probability of at most ``cap``."""
        return int(binomial.critical_count(self.n, cap, self.level / (self.n // self.stride + 1)))

    def widened(self, below: Ints, up_to_top: Ints) -> Ints:
        """The rows inside, from those below the interval and those not above it."""
        return up_to_top - below // self.stride * self.stride
