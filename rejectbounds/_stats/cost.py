"""A bound on the risk R₂ that holds at every threshold at once.

Each *bet* is a likelihood ratio that grows when the accepted rows are more, and hold fewer
errors, than the true risk should allow. Their mean is a martingale in the threshold, so by
Ville's inequality it never reaches 1/δ; the bound is the largest risk under which it has not.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from reject_geometry._common.arrays import Floats

from .._core.search import largest_values
from . import binomial

SEARCH_MARGIN = 1e-6  # added for the last bracket, which is under 1e-9 wide
NEWTON_TOLERANCE = 1e-11
MAX_NEWTON_STEPS = 200
# The bets aim at these risks, as shares of γ, of which errors cause a small or a usual share.
AIMED_RISKS = 1.05 * ((np.arange(24) + 0.5) / 24) ** 1.2
SHARES_OF_ERRORS = np.array([0.05, 0.45])
SHARE_WEIGHTS = np.array([0.1, 0.9])


class Levels(NamedTuple):
    accept_all: float  # for the one threshold at which the bets are weak
    bets: float


@dataclass(frozen=True)
class Bets:
    """Bet j scales an accepted hit's probability by ``hit[j]`` and an error's by ``error[j]``."""

    hit: Floats
    error: Floats
    log_weight: Floats

    def log_gain(self, hits: Floats, errors: Floats) -> Floats:
        """What the accepted rows bring each weighted bet, along a new last axis."""
        gain = hits[..., None] * np.log(self.hit) + errors[..., None] * np.log(self.error)
        return gain + self.log_weight


@lru_cache(maxsize=64)
def bets_for(n: int, gamma: float, delta: float) -> Bets:
    """Chernoff's best tilt for each of a spread of risks and of ways to split them by cause."""
    risk = np.minimum(gamma * AIMED_RISKS, 1)[:, None]
    errors = risk * SHARES_OF_ERRORS
    rejected = np.minimum((risk - errors) / gamma, 1 - errors)
    variance = errors + gamma**2 * rejected - (errors + gamma * rejected) ** 2
    tilt = np.sqrt(2 * (0.5 - math.log(delta)) / (n * variance.clip(min=0) + 1e-12))
    tilt = np.minimum(tilt, min(3 / gamma, 100))
    hit = 1 / (1 + errors * np.expm1(-tilt) + rejected * np.expm1(-tilt * gamma))
    log_weight = np.log(np.broadcast_to(SHARE_WEIGHTS / len(risk), hit.shape))
    return Bets(hit.ravel(), (hit * np.exp(-tilt)).ravel(), log_weight.ravel())


def risk_bounds(
    accepted: ArrayLike, errors: ArrayLike, n: int, gamma: float, levels: Levels
) -> Floats:
    """The bound of each threshold that accepts so many of n rows with so many errors."""
    k, e = np.asarray(accepted, dtype=float), np.asarray(errors, dtype=float)
    bounds = np.where(k == n, binomial.upper_limit(e, n, levels.accept_all), gamma)
    inner = (k > 0) & (k < n)
    if inner.any() and gamma > 0:
        bounds[inner] = _largest_risk(k[inner], e[inner], n, gamma, levels.bets)
    elif inner.any():
        bounds[inner] = 1.0  # rejects are free, so nothing beats rejecting all
    return bounds


def _largest_risk(k: Floats, e: Floats, n: int, gamma: float, delta: float) -> Floats:
    bets = bets_for(n, gamma, delta)
    gain = bets.log_gain(k - e, e)
    return largest_in_reach(lambda rate, errors: gamma * rate + errors, gain, n - k, bets, delta)


def largest_in_reach(
    value: Callable[[Floats, Floats], Floats],
    log_gain: Floats,
    rejected: Floats,
    bets: Bets,
    delta: float,
) -> Floats:
    """The largest ``value(reject rate, error mass)`` at which the bets stay below 1/δ.

    The largest error mass is concave in the rate, so a golden-section search finds it.
    """
    rejected = rejected[:, None]
    # The mean of the bets is below 1/δ just when the norm of scale * left_over is below the rate.
    # A smaller scale only raises the bound, and a huge one would stall Newton's method in rounding.
    scale = np.exp(((log_gain + math.log(delta)) / rejected).clip(-300, 20))

    def value_at(rate: Floats) -> Floats:
        error_mass = _largest_error_mass(rate[:, None], scale, rejected, bets)
        # Outside 0 <= errors <= 1 - rate no world exists; a steep fall there stays concave.
        return value(rate, np.minimum(np.minimum(error_mass, 100 * error_mass), 1 - rate))

    return np.minimum(largest_values(value_at, np.ones(len(scale)), 44) + SEARCH_MARGIN, 1)


def _largest_error_mass(rate: Floats, scale: Floats, power: Floats, bets: Bets) -> Floats:
    """The probability of an accepted error at which the bets reach 1/δ, never from below.

    The norm is convex in it, so Newton's method descends from where one bet alone would do.
    """
    offset = scale * (1 - bets.hit * (1 - rate)) / rate
    slope = scale * (bets.hit - bets.error) / rate
    mass = ((1 - offset) / slope).min(axis=1, keepdims=True)
    negligible = np.exp(-300 / power)  # a power that underflows is ten times as slow
    for _ in range(MAX_NEWTON_STEPS):
        value = np.minimum(np.maximum(offset + slope * mass, 0.0), 1.0)
        lower_power = np.maximum(value, negligible) ** (power - 1) * (value > 0)
        total = np.maximum((lower_power * value).sum(axis=1, keepdims=True), 1.0)
        steepness = (lower_power * slope).sum(axis=1, keepdims=True) + 1e-300
        step = total * np.expm1(-np.log(total) / power) / steepness
        mass = mass + step
        if (np.abs(step) <= NEWTON_TOLERANCE * np.maximum(np.abs(mass), 1)).all():
            return mass[:, 0]
    raise ArithmeticError("the search for the bound on the cost did not converge")
