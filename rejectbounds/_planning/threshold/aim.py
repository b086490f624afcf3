"""What a study of a classifier is to prove, and the words for it."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from reject_geometry._common.checks import number_between

from ..._claims import CLAIMS
from ..._claims._request import Request, check_names, keywords, requested
from ..._claims._result import Stated, clauses_of
from ..._claims._threshold_claim import ThresholdClaim
from ..._core.labels import Classes, Label
from ..._core.outcomes import Range

MAX_PLANNED_CLASSES = 100


@dataclass(frozen=True)
class Aim:
    request: Request
    max_risk: float | None = None  # the bound that the certificate of a cost must reach
    focused: bool = False  # `certify` is to look only from the assumed coverage upward

    @classmethod
    def of(
        cls,
        asked: Mapping[str, Any],
        max_risk: float | None,
        focused: bool,
        classes: Classes | None = None,
        loss_range: Range | None = None,
    ) -> "Aim":
        """From the keywords of a planner. Only a pilot has ``classes`` or a ``loss_range``."""
        check_names(asked, keywords())
        given = [name for name, value in asked.items() if value is not None]
        if classes is None and (graded := [name for name in given if CLAIMS[name].graded]):
            raise ValueError(
                f"a plan for {graded[0]} depends on how the losses vary, so it needs a pilot: use "
                "plan_from_pilot with loss or costs"
            )
        _check_together(given if max_risk is None else [*given, "max_risk"], focused)
        request = requested(asked, classes, loss_range)
        if max_risk is not None:
            max_risk = _checked_risk(max_risk, *request.parts[None])
        return cls(request, max_risk, bool(focused))

    @property
    def keywords(self) -> dict[str, Any]:
        risk = {} if self.max_risk is None else {"max_risk": self.max_risk}
        return self.request.keywords | risk

    def check_parts(self, segments: Collection[Label]) -> None:
        n_claimed = sum(map(bool, self.request.parts.values()))
        if not 1 <= n_claimed <= MAX_PLANNED_CLASSES:
            raise ValueError(
                f"max_error must cap 1 to {MAX_PLANNED_CLASSES} classes, got {n_claimed}"
            )
        if len(segments) > MAX_PLANNED_CLASSES:
            raise ValueError(
                f"a plan takes 1 to {MAX_PLANNED_CLASSES} segments, got {len(segments)}"
            )
        if segments and self.request.is_by_class:
            raise ValueError(
                "a cap for each class has no plan together with segments: give one cap"
            )

    def clauses(self, segments: Collection[Label]) -> list[str]:
        """In the words of the certificate that is hoped for."""
        hoped = [
            Stated(
                claim,
                claim.value if self.max_risk is None else self.max_risk,
                predicted=predicted,
                segment=segment,
            )
            for predicted, claims in self.request.parts.items()
            for claim in claims
            for segment in segments or [None]
        ]
        return clauses_of(hoped)


def _check_together(given: list[str], focused: bool) -> None:
    pairs = ({"max_error", "max_reject"}, {"max_loss", "max_reject"}, {"reject_cost", "max_risk"})
    is_lone_cap = len(given) == 1 and given[0] not in ("max_reject", "reject_cost", "max_risk")
    if not (is_lone_cap or set(given) in pairs):
        raise ValueError(
            "give max_error, or max_reject with the max_error to prove beside it, or reject_cost "
            f"with the max_risk to prove; got {', '.join(given) or 'none of them'}"
        )
    if focused and given != ["max_error"]:
        raise ValueError(f"focused needs max_error alone, got {', '.join(given)}")


def _checked_risk(max_risk: float, cost: ThresholdClaim) -> float:
    max_risk = number_between("max_risk", max_risk, cost.loss_range[0], math.inf, ends=False)
    if max_risk >= cost.value:
        raise ValueError(
            f"max_risk={max_risk} needs no study: rejecting every case costs {cost.value}"
        )
    return max_risk
