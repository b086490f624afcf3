"""Whether what was claimed of a trained model is true in its world."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np

from reject_geometry._common.arrays import Floats, Mask

from .._certify.certificate import Certificate
from .._claims._claim import Claim
from .._core.decided import Decided
from .._rejectors.rejector import Rejector
from .mixture import BLOCK_ROWS
from .model import Model, Scored
from .world import Population

MISJUDGED = 1e-3  # the most often that Monte-Carlo error may put a trial on the wrong side
ROUNDING = 1e-12
HELD, TOO_CLOSE, VIOLATED = range(3)


def counted_losses(claim: Claim) -> Callable[[Floats, Mask], Floats]:
    """What a claim takes the mean of, given each row's expected loss and whether it is accepted."""

    def losses(error: Floats, accepted: Mask) -> Floats:
        rows = Decided(accepted, error)
        return claim.losses(rows).compress(claim.counted(rows))

    return losses


@dataclass(frozen=True)
class Limit:
    """A rejector's true mean loss is at most ``bound``. The losses span at most 1."""

    losses: Callable[[Floats, Mask], Floats]  # as `counted_losses` gives them
    bound: float
    rejector: Rejector
    predicted: int | None = None  # only the rows with this prediction count
    scored_for: str | None = None  # as in `Scored.accepted`
    shown: bool = True
    trivial: float = 1.0  # the bound that can be had without data

    def values(self, block: Scored) -> Floats:
        accepted = block.accepted(self.rejector, self.scored_for)
        part = slice(None) if self.predicted is None else block.predicted == self.predicted
        return self.losses(block.error[part], accepted[part])

    @property
    def is_constant(self) -> bool:
        """Every row is rejected, and a rejected hit and error lose the same."""
        of_rejected = self.losses(np.array([0.0, 1.0]), np.zeros(2, bool))
        return self.rejector._rejects_all and len(set(of_rejected)) <= 1


@dataclass(frozen=True)
class Promise:
    """Limits that are to hold together. Results have the tightest of those that are shown."""

    method: str
    family: str | None
    allowed: float  # how often it may be broken
    limits: Sequence[Limit]

    @property
    def vacuous(self) -> bool:
        """Nothing that is shown is better than what can be had without data."""
        return not any(limit.shown and limit.bound < limit.trivial for limit in self.limits)

    @classmethod
    def of(cls, method: str, family: str, certificate: Certificate) -> "Promise":
        """All that a certificate says. The claim that picked its threshold is shown."""
        limits = []
        for result in (result for result in certificate.claims if result.certified):
            claim: Any = result._claim
            shown = result.name == certificate.claims[-1].name
            rows = cast(Rejector, certificate.rejector), result.predicted, family
            limits.append(
                Limit(counted_losses(claim), result.bound, *rows, shown, claim.trivial_bound)
            )
        return cls(method, family, round(1 - certificate.confidence, 15), limits)


class Outcome(NamedTuple):
    """What became of one promise in one trial. The file of trials holds these fields, in order."""

    method: str
    family: str | None
    allowed: float
    status: int
    vacuous: bool = False
    bound: float | None = None
    truth: float | None = None
    truth_error: float | None = None


@dataclass
class _Estimate:
    """A limit's true mean, within ``error``, from the rows seen so far."""

    limit: Limit
    level: float = 0.0
    rows: int = 0
    total: float = 0.0
    squares: float = 0.0
    error: float = 0.0

    def add(self, block: Scored) -> None:
        values = self.limit.values(block)
        self.rows += len(values)
        self.total += float(values.sum())
        self.squares += float(np.square(values).sum())

    @property
    def mean(self) -> float:
        return self.total / max(self.rows, 1)

    def look(self) -> None:
        if self.limit.is_constant:
            self.error = 0.0
        elif self.rows < 2:
            self.error = 1.0
        else:
            variance = max(self.squares - self.total * self.mean, 0) / (self.rows - 1)
            self.error = bernstein_radius(variance, self.rows, self.level)

    @property
    def status(self) -> int:
        excess = self.mean - self.limit.bound - ROUNDING
        return VIOLATED if excess > self.error else TOO_CLOSE if excess > -self.error else HELD


def bernstein_radius(variance: float, n: int, level: float) -> float:
    """Maurer and Pontil's two-sided limit for the mean of ``n`` values that span at most 1."""
    log_odds = math.log(4 / level)
    return min(1.0, math.sqrt(2 * variance * log_odds / n) + 7 * log_odds / (3 * (n - 1)))


def judge(
    promises: Sequence[Promise], model: Model, max_rows: int, rng: np.random.Generator
) -> list[Outcome]:
    """Measure each limit, on ever more fresh rows for as long as it is too close to call."""
    if isinstance(model.world, Population):
        everyone = model.scored(model.world._all)
        return [judge_exactly(promise, everyone) for promise in promises]
    looks = _blocks_at_each_look(max_rows)
    estimates = [
        [_Estimate(limit, MISJUDGED / len(looks) / len(promise.limits)) for limit in promise.limits]
        for promise in promises
    ]
    undecided = [estimate for group in estimates for estimate in group]
    for blocks in np.diff(looks, prepend=0):
        for _ in range(blocks if undecided else 0):
            block = model.scored(model.world._reference(rng))
            for estimate in undecided:
                estimate.add(block)
        for estimate in undecided:
            estimate.look()
        undecided = [estimate for estimate in undecided if estimate.status == TOO_CLOSE]
    return [_outcome(p, group) for p, group in zip(promises, estimates, strict=True)]


def judge_exactly(promise: Promise, everyone: Scored) -> Outcome:
    estimates = [_Estimate(limit) for limit in promise.limits]
    for estimate in estimates:
        estimate.add(everyone)
    return _outcome(promise, estimates)


def _blocks_at_each_look(max_rows: int) -> list[int]:
    most = math.ceil(max_rows / BLOCK_ROWS)
    return [2**i for i in range((most - 1).bit_length())] + [most]


def _outcome(promise: Promise, estimates: list[_Estimate]) -> Outcome:
    status = max((estimate.status for estimate in estimates), default=HELD)
    measured = [e for e in estimates if e.rows and e.limit.shown]
    outcome = Outcome(promise.method, promise.family, promise.allowed, status, promise.vacuous)
    if not measured:
        return outcome
    tightest = min(measured, key=lambda e: e.limit.bound - e.mean)
    return outcome._replace(
        bound=tightest.limit.bound, truth=tightest.mean, truth_error=tightest.error
    )
