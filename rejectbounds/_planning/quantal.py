"""The size at which a random trial succeeds with a given chance, from few trials.

Each trial is run at the best estimate so far, so the assumed shape of the curve matters little
(Watson and Pelli, "QUEST: a Bayesian adaptive psychometric method").
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from reject_geometry._common.arrays import Floats

from .._core import special
from .._core.wording import rounded_up

MOST_RESAMPLED = 100_000
_FEWEST = 5
_SIZES = np.geomspace(_FEWEST, 10 * MOST_RESAMPLED, 400)
_CRITICAL_VALUES = np.array([1.6, 2.0, 2.5, 3.0, 4.0, 6.0])[:, None]  # of the unknown test
_SURPRISE = 0.002  # so that no one trial rules a size out


def power_through(n: Any, size: Any, power: float, critical_value: Any) -> Floats:
    """The power at ``n`` of a normal test that has this ``power`` at this ``size``."""
    effect = critical_value + special.ndtri(power)
    return special.ndtr(effect * np.sqrt(n / size) - critical_value)


def steepness_by_trials(
    succeeds: Callable[[int], bool], size: int, power: float, trials: int
) -> float:
    """The critical value for `power_through` that is likeliest after trials at smaller sizes."""
    sizes = np.ceil(size * np.linspace(0.25, 0.8, trials)).astype(int)
    outcomes = [succeeds(max(n, _FEWEST)) for n in sizes.tolist()]
    tried = np.geomspace(1, 12, 40)
    chances = power_through(sizes, size, power, tried[:, None]).clip(_SURPRISE, 1 - _SURPRISE)
    return float(tried[np.log(np.where(outcomes, chances, 1 - chances)).sum(axis=1).argmax()])


def size_by_trials(succeeds: Callable[[int], bool], power: float, trials: int) -> int | None:
    """To two digits; None if it seems to be beyond `MOST_RESAMPLED`."""
    belief = np.ones((len(_CRITICAL_VALUES), len(_SIZES)))
    n = 1000
    for _ in range(trials):
        chance = power_through(n, _SIZES, power, _CRITICAL_VALUES).clip(_SURPRISE, 1 - _SURPRISE)
        belief *= chance if succeeds(n) else 1 - chance
        belief /= belief.sum()
        of_size = belief.sum(axis=0)
        if of_size[_SIZES > MOST_RESAMPLED].sum() > 0.99:
            return None
        estimate = math.exp(of_size @ np.log(_SIZES))
        n = min(math.ceil(estimate), MOST_RESAMPLED)
    return None if estimate > MOST_RESAMPLED else two_digits(estimate)


def two_digits(size: float) -> int:
    return math.ceil(rounded_up(round(size, 6), 2) - 1e-6)
