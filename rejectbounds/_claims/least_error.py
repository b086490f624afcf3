"""The least bound on the error among accepted rows, which a cap on rejects alone comes with."""

from .._core.budget import Budget
from .._core.wording import rounded_up
from .._rejectors.evidence import Evidence
from .._stats.rungs import least_error_bound
from ._threshold_claim import Scope, Solution
from .max_error import MaxError


class LeastError(MaxError):
    name = "least_error"
    help = ""
    method = "exact binomial limits for the error at a few thresholds"

    def solve(self, evidence: Evidence, scope: Scope, budget: Budget) -> Solution:
        assert scope.fewest_accepted is not None
        most_rejected = len(evidence) - scope.fewest_accepted
        span, bound = least_error_bound(
            evidence.worst_case, most_rejected, budget.spend(), scope.allowed, evidence.end_of_tie
        )
        return Solution(span, bound)

    def sentence(self, bound: float, cases: str) -> str:
        return super().sentence(rounded_up(bound), cases)
