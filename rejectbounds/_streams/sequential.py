"""The test of a rule's claims that reads rows until it has a verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reject_geometry._common.arrays import Floats, Ints

from .._stats.sequential import Bets
from .claims import Scaled, Terms
from .result import CONFIRMED, REFUTED, UNDECIDED, ClaimVerdict, interval_of
from .trace import CHUNK, LOG_10, Path, Trace, spacing

METHOD = "one-sided sequential tests that stay valid however often you look (Ville's inequality)"


@dataclass(frozen=True)
class _Side:
    """The bets for one claim, or those against it."""

    bets: Bets
    level: float
    losses: Floats
    path: Path
    won_at: float  # the rows read; infinite if they never won

    @classmethod
    def of(cls, bets: Bets, level: float, read: Ints, losses: Floats) -> "_Side":
        evidence = np.empty(len(losses))
        log_wealth = np.zeros((len(bets.shares), 1))
        for start in range(0, len(losses), CHUNK):
            steps = bets.log_factors(losses[start : start + CHUNK])
            steps[:, 0] += log_wealth[:, -1]
            log_wealth = steps.cumsum(axis=1)
            evidence[start : start + CHUNK] = bets.mixed(log_wealth)
        path = Path(read, evidence)
        return cls(bets, level, losses, path, path.first_win(level) or math.inf)


def sequential_verdicts(
    claims: Sequence[Scaled],
    terms: Sequence[Terms],
    n_readable: int,
    to_confirm: float,
    to_refute: float,
) -> tuple[list[ClaimVerdict], int, Trace]:
    """Each claim's verdict, the rows read, and the evidence up to there."""
    in_favour = []
    against = []
    for claim, of_claim in zip(claims, terms, strict=True):
        used = of_claim.counted & (of_claim.rows < n_readable)
        stream = of_claim.rows[used] + 1, of_claim.losses[used]
        in_favour.append(_Side.of(Bets.at_odds(claim.cap, above=False), to_confirm, *stream))
        against.append(_Side.of(Bets.at_odds(claim.cap, above=True), to_refute, *stream))
    all_confirmed_at = max(side.won_at for side in in_favour)
    any_refuted_at = min(side.won_at for side in against)
    n_read = int(min(all_confirmed_at, any_refuted_at, n_readable))
    verdicts = [_verdict(*each, n_read) for each in zip(claims, in_favour, against, strict=True)]

    decisions = [verdict.decided_at or n_read for verdict in verdicts]
    points = np.union1d(np.arange(0, n_read, spacing(n_read)), [*decisions, n_read])
    trace = Trace(
        rows=points,
        against=np.array([side.path.at(points) for side in against]) / LOG_10,
        needed_against=-math.log10(to_refute),
        in_favour=np.array([side.path.at(points) for side in in_favour]) / LOG_10,
        needed_in_favour=-math.log10(to_confirm),
    )
    return verdicts, n_read, trace


def _verdict(claim: Scaled, in_favour: _Side, against: _Side, n_read: int) -> ClaimVerdict:
    verdict = UNDECIDED
    decided_at = None
    for outcome, side in (CONFIRMED, in_favour), (REFUTED, against):  # the last overrules
        if side.won_at <= n_read:
            verdict = outcome
            decided_at = int(side.won_at)
    losses = against.losses[against.path.read <= n_read]
    lower = against.bets.limit(losses, against.level)
    upper = in_favour.bets.limit(losses, in_favour.level)
    return ClaimVerdict(
        **vars(claim.stated),
        verdict=verdict,
        decided_at=decided_at,
        n=len(losses),
        estimate=claim.in_own_units(float(losses.mean())) if len(losses) else None,
        interval=interval_of(claim, lower, upper, verdict),
        method=METHOD,
    )
