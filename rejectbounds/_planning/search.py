"""From a power curve to a size."""

import math

import numpy as np

from .._stats.power import MAX_ROWS, Power, lasting_size


class OutOfReach(ValueError):
    """No size within the limit meets the aim."""


def beyond_the_limit() -> OutOfReach:
    return OutOfReach(
        f"this plan needs more than the limit of {MAX_ROWS:,} rows or patients: what is to be "
        "proved is too near what is expected, or too few of them count toward it"
    )


def lasting(power: Power, target: float, guess: float) -> int:
    """The least size from which the power stays at the target."""
    n = lasting_size(power, target, guess) if guess < 4 * MAX_ROWS else None
    if n is None:
        raise beyond_the_limit()
    return n


def confirmed(exact: Power, target: float, n: int, growth: float = 1) -> int:
    """A search takes shortcuts, so its size is raised until the exact power agrees."""
    while power_with(exact, n) < target:
        n = max(math.ceil(growth * n), n + 1)
    return n


def power_with(power: Power, n: int) -> float:
    return float(power(np.array([n]))[0])
