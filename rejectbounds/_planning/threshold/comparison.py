"""The rows that the published bound would need for a plan's claim."""

from dataclasses import dataclass

from reject_geometry._common.checks import count, one_of

from ..._claims._threshold_claim import Goal, ThresholdClaim
from ..._claims.reject_cost import RejectCost
from ..._vc.split import SampleSize, required_samples
from ..._vc.terms import METHODS


@dataclass(frozen=True)
class Comparison:
    d_p: int = 1
    method: str = "vapnik"

    @classmethod
    def of(cls, d_p: int, method: str) -> "Comparison":
        return cls(count("d_p", d_p), one_of("method", method, METHODS))

    def rows(self, claim: ThresholdClaim, goal: Goal, confidence: float) -> SampleSize | None:
        # The error among accepted rows is at most r just when the risk at γ = r is at most r.
        cost = RejectCost(claim.value)
        try:
            return required_samples(
                goal.bound - cost.best_bound(goal),
                self.d_p,
                1,
                train_error=goal.coverage * goal.error,  # the least that the assumption allows
                reject_risk=cost.value * (1 - goal.coverage),
                reject_cost=cost.value,
                confidence=confidence,
                method=self.method,
            )
        except ValueError:  # more rows than can be counted
            return None
