"""When the sequential test of an error cap stops: its exact law, from the test's boundaries."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from reject_geometry._common.arrays import Floats, Ints

from ..._core.search import first_true
from ..._stats.power import Power, thinned
from ..._stats.sequential import confirming_errors, refuting_errors

MAX_LABELS = 500_000
_NEGLIGIBLE = 1e-10  # the chance of the streams that are left undecided
_LABELS_AT_ONCE = 1000


@dataclass(frozen=True)
class Stopping:
    """The chance of each outcome by each count of labels, from 0 until next to all have stopped."""

    confirmed: Floats
    decided: Floats

    def power(self, coverage: float) -> Power:
        """The chance of a confirmation by each count of rows."""
        return _by_rows(self.confirmed, coverage)

    def summary(self, coverage: float) -> dict[str, float]:
        """The labels and rows until either verdict, as the attributes of a plan."""
        expected = float((1 - self.decided).sum())
        labels = int(np.searchsorted(self.decided, 0.9))
        decided = _by_rows(self.decided, coverage)
        return {
            "expected_labels": expected,
            "labels_90": labels,
            "expected_rows": expected / coverage,  # Wald's identity
            "rows_90": first_true(lambda n: bool(decided(np.array([n]))[0] >= 0.9), labels),
        }


def _by_rows(by_labels: Floats, coverage: float) -> Power:
    def looked_up(labels: Ints) -> Floats:
        return by_labels[np.minimum(labels, len(by_labels) - 1)]

    return thinned(looked_up, coverage)


@lru_cache(maxsize=4)
def stopping(cap: float, error: float, delta: float) -> Stopping:
    """Follow the law of the errors label by label, taking out the streams that stop."""
    confirmed = [0.0]
    refuted = [0.0]
    law = np.ones(1)  # law[i] is the chance of going on with least + i errors
    least = 0
    step = np.array([1 - error, error])
    while law.sum() > _NEGLIGIBLE:
        if len(confirmed) > MAX_LABELS:
            raise ValueError(
                f"the sequential test may take more than the limit of {MAX_LABELS:,} labels: what "
                "is to be proved is too near what is assumed, or too small"
            )
        labels = len(confirmed) + np.arange(_LABELS_AT_ONCE)
        lower = confirming_errors(labels, cap, delta).tolist()
        upper = refuting_errors(labels, cap, delta).tolist()
        for most, fewest in zip(lower, upper, strict=True):
            law = np.convolve(law, step)
            start = max(most + 1 - least, 0)
            end = fewest - least
            confirmed.append(law[:start].sum())
            refuted.append(law[end:].sum())
            law = law[start:end]
            least += start
            if not len(law):
                break
    return Stopping(np.cumsum(confirmed), np.cumsum(np.add(confirmed, refuted)))
