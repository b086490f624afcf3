"""The scale that scores are on, as far as their values show it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

PROBABILITIES, LOG_PROBABILITIES = "probabilities", "log-probabilities"
FRACTIONS, ANY = "numbers from 0 to 1", "any numbers"

_OVERSHOOT = 0.001  # how far rounding may take a probability outside [0, 1]
_SAMPLED_ROWS = 1000
ROWS_TO_TELL = 50  # fewer may look like another scale by chance


def are_fractions(values: NDArray[Any]) -> bool:
    return bool(values.min(initial=0) >= -_OVERSHOOT and values.max(initial=0) <= 1 + _OVERSHOOT)


def may_be_logarithms(values: NDArray[Any]) -> bool:
    return len(values) >= ROWS_TO_TELL and bool(values.max() <= _OVERSHOOT)


def may_be_top_probabilities(values: NDArray[Any], n_classes: int) -> bool:
    return are_fractions(values) and bool(values.min() >= 0.99 / n_classes)


def scale_of(matrix: NDArray[Any], tolerance: float = 0.02) -> str:
    """Rows of probabilities add up to 1, on average to within ``tolerance``."""
    some = matrix[:: 1 + len(matrix) // _SAMPLED_ROWS].astype(float)
    if are_fractions(matrix):
        return PROBABILITIES if _add_up(some, tolerance) else FRACTIONS
    if matrix.max() <= _OVERSHOOT and _add_up(np.exp(some), tolerance):
        return LOG_PROBABILITIES
    return ANY


def _add_up(probabilities: NDArray[Any], tolerance: float) -> bool:
    return bool(np.abs(probabilities.sum(axis=1) - 1).mean() <= tolerance)


def other_scale(certified: str, values: NDArray[Any], found: str | None = None) -> ValueError:
    found = found or f"values from {values.min():.4g} to {values.max():.4g}"
    return ValueError(
        f"scores must be of the kind that the rule was made for, {certified}, got {found}. "
        "Compute them in the same way, or certify again"
    )
