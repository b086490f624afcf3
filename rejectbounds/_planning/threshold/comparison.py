"""The rows that the published bound would need for a plan's claim."""

from dataclasses import dataclass

from reject_geometry._common.checks import count, one_of

from ..._claims._threshold_claim import Goal, ThresholdClaim
from ..._claims.reject_cost import RejectCost
from ..._vc.split import SampleSize, required_samples
from ..._vc.terms import METHODS


@dataclass(frozen=True)
class Comparison:
    d_p: int | None = None  # without it there is nothing to compare
    method: str = "vapnik"

    @classmethod
    def of(cls, d_p: int | None, method: str) -> "Comparison":
        return cls(None if d_p is None else count("d_p", d_p), one_of("method", method, METHODS))

    def rows(self, claim: ThresholdClaim, goal: Goal, confidence: float) -> SampleSize | None:
        # The error among accepted rows is at most r just when the risk at γ = r is at most r.
        cost = RejectCost(claim.value)
        train_error = goal.coverage * goal.error  # the least that the assumption allows
        reject_risk = cost.value * (1 - goal.coverage)
        slack = goal.bound - cost.best_bound(goal)
        return self.for_slack(slack, train_error, reject_risk, cost.value, confidence)

    def for_slack(
        self, slack: float, train_error: float, reject_risk: float, cost: float, confidence: float
    ) -> SampleSize | None:
        if self.d_p is None:
            return None
        try:
            return required_samples(
                slack,
                self.d_p,
                1,
                train_error=train_error,
                reject_risk=reject_risk,
                reject_cost=cost,
                confidence=confidence,
                method=self.method,
            )
        except ValueError:  # more rows than can be counted
            return None
