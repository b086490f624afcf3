"""Ways to turn a row's strengths into one confidence. Each is larger for surer."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reject_geometry._common.arrays import Floats

from .. import rounding
from ..rows import Formula, Rows
from . import scales


class Measure(NamedTuple):
    words: str
    of: Callable[[Rows, str | None], Floats]  # from the rows and their scale
    formula: Callable[[str | None], Formula | None]  # from the scale
    needs_probabilities: bool = False

    def applied(self, rows: Rows, scale: str | None) -> Rows:
        return replace(rows, score=self.of(rows, scale), formula=self.formula(scale))

    def in_words(self, scale: str | None) -> str:
        takes_softmax = self.needs_probabilities and scale != scales.PROBABILITIES
        return f"{self.words} after softmax" if takes_softmax else self.words


def _probabilities(rows: Rows, scale: str | None) -> Floats:
    """The strengths if they are probabilities, and otherwise their softmax."""
    assert rows.strengths is not None
    strengths = rows.strengths.astype(float)
    if scale == scales.PROBABILITIES:
        return strengths.clip(min=0)
    weights = _weights(strengths, strengths.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def _weights(strengths: Floats, top: Floats) -> Floats:
    return np.exp((strengths - top).clip(min=-700))


def _probability_range(rows: Rows, scale: str | None) -> tuple[Floats, Floats]:
    """A probability is greatest with its strength rounded up and all the others down."""
    assert rows.strengths is not None
    strengths = np.asfortranarray(rows.strengths, float)  # quicker to sum over a few classes
    margin = rounding.margin(strengths)
    low, high = rounding.moved(strengths, -margin), rounding.moved(strengths, margin)
    if scale == scales.PROBABILITIES:
        return low.clip(min=0), high.clip(min=0)
    top = high.max(axis=1, keepdims=True)
    low, high = _weights(low, top), _weights(high, top)
    least = low / (low + (high.sum(axis=1, keepdims=True) - high))
    most = high / (high + (low.sum(axis=1, keepdims=True) - low))
    # Strengths that rounding may move by whole units leave the probabilities open.
    is_open = (low.max(axis=1) < 0.1)[:, None]
    return np.where(is_open, 0, least), np.where(is_open, 1, most)


def _softmax(rows: Rows, scale: str | None) -> Floats:
    return _probabilities(rows, scale)[np.arange(len(rows)), rows.predicted]


def _softmax_drift(rows: Rows, scale: str | None) -> Floats:
    least, most = _probability_range(rows, scale)
    own = np.arange(len(rows)), rows.predicted
    return np.maximum(rows.score - least[own], most[own] - rows.score)


def _entropy_terms(probabilities: Floats) -> Floats:
    return probabilities * np.log(probabilities.clip(min=1e-300))


def _minus_entropy(rows: Rows, scale: str | None) -> Floats:
    return _entropy_terms(_probabilities(rows, scale)).sum(axis=1)


def _entropy_drift(rows: Rows, scale: str | None) -> Floats:
    """Each term is convex, and least at 1/e."""
    least, most = _probability_range(rows, scale)
    at_ends = _entropy_terms(least), _entropy_terms(most)
    lowest = np.where((least < 1 / np.e) & (most > 1 / np.e), -1 / np.e, np.minimum(*at_ends))
    highest = np.maximum(*at_ends)
    return np.maximum(rows.score - lowest.sum(axis=1), highest.sum(axis=1) - rows.score)


def _all_strengths(rows: Rows) -> NDArray[Any]:
    """The predicted class's first, and then in an order that does not depend on the classes."""
    assert rows.strengths is not None
    return np.column_stack([rows.top_two[0], np.sort(rows.strengths, axis=1)])


def _softmax_formula(scale: str | None) -> Formula | None:
    if scale == scales.PROBABILITIES:
        return None
    return Formula(_all_strengths, partial(_softmax_drift, scale=scale))


_MARGIN = Formula(lambda rows: np.column_stack(rows.top_two), lambda rows: rows.margin_drift)

MEASURES = {
    "top": Measure("the top score", lambda rows, scale: rows.score, lambda scale: None),
    "margin": Measure(
        "the margin over the next class", lambda rows, scale: rows.margin, lambda scale: _MARGIN
    ),
    "entropy": Measure(
        "minus the entropy (in nats)",
        _minus_entropy,
        lambda scale: Formula(_all_strengths, partial(_entropy_drift, scale=scale)),
        needs_probabilities=True,
    ),
    "softmax": Measure(
        "the predicted class's probability", _softmax, _softmax_formula, needs_probabilities=True
    ),
}
