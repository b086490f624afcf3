"""A cap on the mean loss among accepted rows, from each group's mean over all its rows."""

import math

import numpy as np

from reject_geometry._common.arrays import Floats, Ints

from . import betting

# How far each start lies from the first to the end of the path, and its share of δ.
STARTS = {0.0: 0.7, 0.25: 0.2, 0.6: 0.1}


def last_cleared_step(
    steps: Ints, groups: Ints, losses: Floats, n_steps: int, cap: float, delta: float
) -> int | None:
    """Test a path's steps in order from a few starts, each run handing its level on to the next.

    ``steps`` holds the first step that accepts each row, and ``groups`` numbers from 0.
    """
    sizes = np.bincount(groups)
    order = np.argsort(groups * n_steps + steps)
    groups = groups[order]
    gains = (cap - losses[order]) / sizes[groups]
    running = np.cumsum(gains)
    firsts = np.cumsum(sizes) - sizes
    after = running - (running - gains)[firsts][groups]  # its group's mean, once a row is in
    before = after - gains
    steps = steps[order]
    log_wealth = np.array(
        [
            np.bincount(steps, np.log((1 + stake * after) / (1 + stake * before)), n_steps).cumsum()
            # A mean of several rows varies less than one row, so the shyest stake is left out.
            for stake in betting.stakes(len(sizes), cap, delta)[1:]
        ]
    )
    # A bet gains at most the cap times the coverage from a group, so a start needs room.
    first = min(-2.5 * math.log(delta) / (len(sizes) * cap), 0.6)
    fresh = {int((first + way * (1 - first)) * n_steps): it * delta for way, it in STARTS.items()}
    best = None
    level = 0.0
    for step in range(n_steps):
        level += fresh.get(step, 0)
        if level and betting.has_won(log_wealth[:, step], level):
            best = step
        else:
            level = 0.0
    return best
