"""The rates that a user expects of a classifier, checked and divided among classes or segments."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from reject_geometry._common.checks import fraction, number_between

from ..._core.labels import Label, listed
from .aim import Aim
from .study import AssumedRates, Rates

Shares = float | Mapping[Label, float]


def assumed_rates(
    aim: Aim,
    coverage: Shares,
    expected_error: Shares,
    predicted_share: Mapping[Label, float] | None,
    segment_share: Mapping[Label, float] | None,
) -> AssumedRates:
    request = aim.request
    if segment_share is not None:
        if predicted_share is not None:
            raise ValueError("predicted_share has no plan together with segment_share")
        if not isinstance(segment_share, Mapping) or not segment_share or None in segment_share:
            raise ValueError(
                f"segment_share must map each segment to its share, got {segment_share!r}"
            )
        aim.check_parts(segment_share)
        parts = _Parts("segments", list(segment_share), list(segment_share))
        shares = parts.shares("segment_share", segment_share)
    elif request.is_by_class != (predicted_share is not None):
        raise ValueError(
            "a max_error for each class and a predicted_share go together, "
            f"got max_error={request.keywords.get('max_error')!r} and {predicted_share!r}"
        )
    else:
        claimed = [part for part, claims in request.parts.items() if claims]
        parts = _Parts("classes", list(request.parts), claimed)
        shares = {None: 1.0}
        if predicted_share is not None:
            shares = parts.shares("predicted_share", predicted_share)
    coverages = parts.values("coverage", coverage, _not_zero)
    if aim.focused and len(set(coverages.values())) > 1:
        raise ValueError(f"focused needs one coverage for all {parts.kind}, got {coverages!r}")
    errors = parts.values("expected_error", expected_error, fraction)
    rates = {part: Rates(coverages[part], errors[part]) for part in parts.claimed}
    return AssumedRates(rates, shares, by_segment=segment_share is not None)


@dataclass(frozen=True)
class _Parts:
    kind: str
    labels: list[Label | None]  # None alone stands for all rows
    claimed: list[Label | None]

    def values(
        self, name: str, values: Shares, check: Callable[[str, Any], float]
    ) -> dict[Label | None, float]:
        if not isinstance(values, Mapping) or None in self.labels:
            return dict.fromkeys(self.claimed, check(name, values))
        if not set(self.claimed) <= set(values) <= set(self.labels):
            raise ValueError(
                f"{name} must have a value for each of the {self.kind} "
                f"{listed(tuple(self.claimed))}, got values for {listed(tuple(values))}"
            )
        return {label: check(f"{name}[{label!r}]", values[label]) for label in self.claimed}

    def shares(self, name: str, shares: Mapping[Label, float]) -> dict[Label | None, float]:
        if not isinstance(shares, Mapping):
            raise ValueError(f"{name} must map each class to its share, got {shares!r}")
        checked = _Parts(self.kind, self.labels, self.labels).values(name, shares, fraction)
        if not math.isclose(total := sum(checked.values()), 1, abs_tol=1e-6):
            raise ValueError(f"{name} must add up to 1, got {total:g}")
        self.values(name, checked, _not_zero)
        return {label: share / total for label, share in checked.items()}


def _not_zero(name: str, value: Any) -> float:
    return number_between(name, value, 1e-6, 1, ends=True)
