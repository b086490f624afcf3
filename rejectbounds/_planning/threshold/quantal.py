"""The size at which a random trial succeeds with a given chance, from few trials.

Each trial is run at the best estimate so far, so the assumed shape of the curve matters little
(Watson and Pelli, "QUEST: a Bayesian adaptive psychometric method").
"""

import math
from collections.abc import Callable

import numpy as np

from ..._core import special
from ..._core.wording import rounded_up

MOST_RESAMPLED = 100_000
_SIZES = np.geomspace(5, 10 * MOST_RESAMPLED, 400)
_CRITICAL_VALUES = np.array([1.6, 2.0, 2.5, 3.0, 4.0, 6.0])[:, None]  # of the unknown test
_SURPRISE = 0.002  # so that no one trial rules a size out


def size_by_trials(succeeds: Callable[[int], bool], power: float, trials: int) -> int | None:
    """To two digits; None if it seems to be beyond `MOST_RESAMPLED`."""
    z = special.ndtri(power)
    belief = np.ones((len(_CRITICAL_VALUES), len(_SIZES)))
    n = 1000
    for _ in range(trials):
        chance = special.ndtr((_CRITICAL_VALUES + z) * np.sqrt(n / _SIZES) - _CRITICAL_VALUES)
        chance = chance.clip(_SURPRISE, 1 - _SURPRISE)
        belief *= chance if succeeds(n) else 1 - chance
        belief /= belief.sum()
        of_size = belief.sum(axis=0)
        if of_size[_SIZES > MOST_RESAMPLED].sum() > 0.99:
            return None
        estimate = math.exp(of_size @ np.log(_SIZES))
        n = min(math.ceil(estimate), MOST_RESAMPLED)
    return None if estimate > MOST_RESAMPLED else math.ceil(rounded_up(estimate, 2) - 1e-6)
