"""The test of one claim on a number of rows that was fixed in advance."""

import math

import numpy as np

from reject_geometry._common.arrays import Floats

from .._stats import binomial
from .._stats.sequential import Bets
from .claims import Scaled
from .result import CONFIRMED, REFUTED, UNDECIDED, ClaimVerdict, interval_of

EXACT = "one-sided exact binomial tests (Clopper and Pearson)"
BY_BETS = "one-sided tests of a bounded mean, for any distribution (Markov's inequality)"


def fixed_verdict(
    claim: Scaled, losses: Floats, n_read: int, to_confirm: float, to_refute: float
) -> ClaimVerdict:
    """The last two arguments are the levels of the two tests."""
    n = len(losses)
    if claim.is_binary:
        errors = np.count_nonzero(losses)
        lower = float(binomial.lower_limit(errors, n, to_refute))
        upper = float(binomial.upper_limit(errors, n, to_confirm))
        is_refuted = lower > claim.cap
        is_confirmed = upper <= claim.cap
    else:
        is_refuted, lower = _by_bets(losses, claim.cap, True, to_refute)
        is_confirmed, upper = _by_bets(losses, claim.cap, False, to_confirm)
    verdict = REFUTED if is_refuted else CONFIRMED if is_confirmed else UNDECIDED
    return ClaimVerdict(
        **vars(claim.stated),
        verdict=verdict,
        decided_at=None if verdict == UNDECIDED else n_read,
        n=n,
        estimate=claim.in_own_units(float(losses.mean())) if n else None,
        interval=interval_of(claim, lower, upper, verdict),
        method=EXACT if claim.is_binary else BY_BETS,
    )


def _by_bets(losses: Floats, cap: float, above: bool, level: float) -> tuple[bool, float]:
    """Whether they win, and their limit."""
    bets = Bets.for_size(cap, above, len(losses), level)
    evidence = bets.mixed(bets.log_factors(losses).sum(axis=1, keepdims=True))
    return bool(evidence[0] >= -math.log(level)), bets.limit(losses, level)
