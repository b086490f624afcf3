"""Ways to turn a row's strengths into one confidence. Each is larger for surer."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from _reject_common.arrays import Floats

from ..rows import Rows
from . import scales


class Measure(NamedTuple):
    words: str
    of: Callable[[Rows, str | None], Floats]  # from the rows and their scale
    needs_probabilities: bool = False

    def applied(self, rows: Rows, scale: str | None) -> Rows:
        return replace(rows, score=self.of(rows, scale))

    def in_words(self, scale: str | None) -> str:
        takes_softmax = self.needs_probabilities and scale != scales.PROBABILITIES
        return f"{self.words} after softmax" if takes_softmax else self.words


def _probabilities(rows: Rows, scale: str | None) -> Floats:
    """The strengths if they are probabilities, and otherwise their softmax."""
    assert rows.strengths is not None
    strengths = rows.strengths.astype(float)
    if scale == scales.PROBABILITIES:
        return strengths.clip(min=0)
    weights = np.exp((strengths - strengths.max(axis=1, keepdims=True)).clip(min=-700))
    return weights / weights.sum(axis=1, keepdims=True)


def _softmax(rows: Rows, scale: str | None) -> Floats:
    return _probabilities(rows, scale)[np.arange(len(rows)), rows.predicted]


def _minus_entropy(rows: Rows, scale: str | None) -> Floats:
    probabilities = _probabilities(rows, scale)
    return (probabilities * np.log(probabilities.clip(min=1e-300))).sum(axis=1)


MEASURES = {
    "top": Measure("the top score", lambda rows, scale: rows.score),
    "margin": Measure("the margin over the next class", lambda rows, scale: rows.margin),
    "entropy": Measure("minus the entropy (in nats)", _minus_entropy, needs_probabilities=True),
    "softmax": Measure("the predicted class's probability", _softmax, needs_probabilities=True),
}
