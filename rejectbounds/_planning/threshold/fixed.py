"""What `validate` asks of a rule that was frozen before the study."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from reject_geometry._common.arrays import Ints

from ..._claims._threshold_claim import Goal
from ..._claims.max_error import MaxError
from ..._stats import binomial


@dataclass(frozen=True)
class FrozenCaps(MaxError):
    """Exact binomial tests, each at the whole δ, since all must pass."""

    max_reject: float | None = None

    def best_bound(self, goal: Goal) -> float:
        if self.max_reject is not None and round(goal.coverage + self.max_reject, 12) <= 1:
            return 1.0
        return goal.error

    def variance(self, goal: Goal, gap: float) -> float:
        of_error = super().variance(goal, gap)
        if self.max_reject is None:
            return of_error
        spare = goal.coverage + self.max_reject - 1
        return max(of_error, self.max_reject * (1 - self.max_reject) * (gap / spare) ** 2)

    def allowed_errors(self, goal: Goal, sizes: Ints, accepted: Ints) -> Ints:
        allowed = binomial.critical_count(accepted, goal.bound, goal.delta)
        most_rejected = sizes
        if self.max_reject is not None:
            most_rejected = binomial.critical_count(sizes, self.max_reject, goal.delta)
        return np.where(accepted >= (sizes - most_rejected)[:, None], allowed, -1)


def check_frozen(keywords: Mapping[str, Any], *, focused: bool, tied: bool) -> None:
    if others := [name for name in keywords if name not in ("max_error", "max_reject")]:
        raise ValueError(f"a fixed rule has a plan for max_error and max_reject, got {others[0]}")
    if focused or tied:
        raise ValueError(
            f"{'focused' if focused else 'tied'} is about choosing a threshold, so it does not go "
            "with a fixed rule"
        )
