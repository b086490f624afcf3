"""The errors that keep the cost certificate's bound below a wanted risk."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from reject_geometry._common.arrays import Floats, Ints

from . import binomial
from .cost import Levels, risk_bounds

# A bound takes a search, so the allowed errors are solved for at a few sizes and counts (these
# many standard deviations from the mean) and interpolated, less a margin for the interpolation.
DEVIATIONS = np.array([-6.5, -4, -2.5, -1.5, -0.5, 0.5, 1.5, 2.5, 4, 6.5])
# The bound bends sharply as the last rows are accepted, so these counts of rejects are solved too.
FEW_REJECTED = np.array([1, 2, 3, 4, 5, 7, 10, 14])
MARGIN = 0.001  # in units of √n errors


@dataclass(frozen=True)
class CostAllowance:
    reject_cost: float
    bound: float
    levels: Levels
    coverage: float  # near which the counts of accepted rows lie
    variance: float  # of one row's cost, for a first guess

    def errors(self, sizes: Ints, accepted: Ints, exactly: bool) -> Ints:
        n = sizes[:, None]
        allowed = np.floor(self._without_slack(n, accepted) - self._slack(sizes, accepted) * n**0.5)
        allowed = np.minimum(allowed.clip(min=-1), accepted).astype(np.intp)
        if exactly:
            for row, size in enumerate(sizes.tolist()):
                self._correct(allowed[row], accepted, size)
        # Accepting every row may suffice too, even if all below the threshold are errors.
        of_all = binomial.critical_count(n, self.bound, self.levels.accept_all)
        allowed = np.where(accepted == n, of_all, np.maximum(allowed, of_all - (n - accepted)))
        return np.where(accepted == 0, -1, allowed)

    def _without_slack(self, n: Ints | int, accepted: Ints | Floats) -> Floats:
        """The errors at which the empirical risk is the wanted bound."""
        return n * self.bound - self.reject_cost * (n - accepted)

    def _spread(self, n: Ints | int) -> Floats:
        return np.sqrt(n * self.coverage * (1 - self.coverage) + 1)

    def _slack(self, sizes: Ints, accepted: Ints) -> Floats:
        n = sizes[:, None]
        deviations = (accepted - n * self.coverage) / self._spread(n)
        rejected = n - accepted
        few = rejected <= FEW_REJECTED[-1]
        position = 2 * np.log2(n)
        slack = np.full(deviations.shape, MARGIN)
        for node in range(math.floor(position.min()), math.ceil(position.max()) + 1):
            size = max(round(2 ** (node / 2)), 2)
            at_node = np.interp(deviations, DEVIATIONS, _solved_slack(self, size, False))
            if few.any():
                solved = _solved_slack(self, size, True)
                at_node[few] = np.interp(rejected[few], FEW_REJECTED, solved)
            slack += np.maximum(1 - np.abs(position - node), 0) * at_node
        return slack

    def _correct(self, allowed: Ints, accepted: Ints, n: int) -> None:
        """Move each count up while the next one passes, then down while it fails."""
        for step in (1, -1):
            moving = np.flatnonzero((accepted > 0) & (accepted < n))
            while len(moving):
                tried = allowed[moving] + max(step, 0)
                possible = (tried >= 0) & (tried <= accepted[moving])
                moving, tried = moving[possible], tried[possible]
                bounds = risk_bounds(accepted[moving], tried, n, self.reject_cost, self.levels)
                moving = moving[(bounds <= self.bound) == (step > 0)]
                allowed[moving] += step


@lru_cache(maxsize=512)
def _solved_slack(goal: CostAllowance, n: int, few_rejected: bool) -> Floats:
    """Newton's method for the errors, whole or not, at which the bound is the wanted one."""
    usual = n * goal.coverage + DEVIATIONS * goal._spread(n)
    accepted = (n - FEW_REJECTED if few_rejected else usual).clip(0.5, n - 1)
    most = goal._without_slack(n, accepted)
    errors = most - 2.6 * math.sqrt(n * goal.variance)
    for _ in range(3):
        tried = errors.clip(0, accepted - 0.25)
        pair = np.stack([accepted, accepted]), np.stack([tried, tried + 0.25])
        here, there = risk_bounds(*pair, n, goal.reject_cost, goal.levels)
        step = (goal.bound - here) / np.maximum(4 * (there - here), 0.25 / n)
        errors = tried + step
        if np.abs(step).max() < MARGIN * math.sqrt(n):
            break
    slack = (most - errors) / math.sqrt(n)
    one_reject = accepted == n - 1
    if one_reject.any():
        # Here the bound is a staircase in the errors, on which Newton's method may fail.
        two_rejects = (slack if few_rejected else _solved_slack(goal, n, True))[1]
        slack[one_reject] = slack[one_reject].clip(min=two_rejects)
    return slack
