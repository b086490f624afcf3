"""The chance that a claim about a threshold is certified."""

from functools import partial

import numpy as np

from reject_geometry._common.arrays import Floats, Ints

from .._stats import binomial
from .._stats.power import Power, binomial_mean, remembered
from ._threshold_claim import Goal, ThresholdClaim


def power_of(claim: ThresholdClaim, goal: Goal) -> Power:
    def passing_chance(sizes: Ints, accepted: Ints) -> Floats:
        allowed = claim.allowed_errors(goal, sizes, accepted)
        # Neighbouring sizes mostly allow the same, and then share one binomial tail.
        is_new_row = np.append(True, (allowed[1:] != allowed[:-1]).any(axis=1))
        allowed = allowed[is_new_row]
        is_new = np.diff(allowed, axis=0, prepend=allowed[:1] - 1) != 0
        chance = np.zeros(allowed.shape)
        chance[is_new] = binomial.cdf(allowed[is_new], accepted[np.nonzero(is_new)[1]], goal.error)
        latest = np.maximum.accumulate(is_new * np.arange(len(allowed))[:, None])
        return np.take_along_axis(chance, latest, axis=0)[is_new_row.cumsum() - 1]

    return remembered(partial(binomial_mean, goal.coverage, passing_chance))
