"""A plan whose assumptions come from a pilot sample."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reject_geometry._common.checks import number_between
from reject_geometry._common.display import Shown

from .._claims._request import Request
from .._core.checks import Finding, overruled_in_words
from .._core.labels import Label
from .._core.sample import Sample
from .._core.wording import percent
from .._rejectors.evidence import OneThreshold
from .._stats import binomial
from .._stats.power import MAX_ROWS
from .._stats.ranking import Ranking
from .comparison import Comparison
from .plan import Plan
from .planner import OutOfReach, planned
from .prospect import Assumed, Prospect, checked_prospect, rough_size
from .resampled_plan import ResampledPlan

RETRY_WARNING = (
    "Trying again on these rows, with more rows added or with another cap, spends confidence "
    "again: use new rows, or divide 1 - confidence among the attempts in advance."
)
NEW_ROWS_WARNING = "Certify on new rows only: the pilot's rows chose the size of the study."

Counts = Sequence[tuple[int, int]]  # accepted rows and errors at some thresholds


@dataclass(frozen=True)
class PilotPlan(Shown):
    """An estimate of the rows needed, never a guarantee. Print it for the answer in words.

    Attributes
    ----------
    plan : Plan or None
        For a threshold as bad as the pilot leaves plausible; None if the aim may be out of reach.
        If the size was found by resampling, it has ``n``, ``n_enrolled``, ``certify_arguments``
        and the sentences of a plan, but no power curve.
    optimistic_n : int or None
        The rows needed if the pilot's rates were the true ones; None if even they miss the aim.
    n_pilot : int
        The pilot's rows; its patients, if ``grouped``.
    pilot_confidence : float
        The one-sided confidence of the limits taken for coverage and error.
    warning : str
        Why the pilot's rows must not be used again.
    grouped : bool
        Whether the sizes count patients.
    limit : int
        The greatest size that was considered.
    overruled : tuple of Finding
        What would have stopped the call, had it not been overruled.
    """

    plan: Plan | ResampledPlan | None
    optimistic_n: int | None
    n_pilot: int
    pilot_confidence: float
    warning: str
    grouped: bool = False
    limit: int = MAX_ROWS
    overruled: tuple[Finding, ...] = ()

    @property
    def n(self) -> int | None:
        """The new rows needed, allowing for the pilot's sampling error."""
        return None if self.plan is None else self.plan.n

    @property
    def statement(self) -> str:
        """The estimate as plain sentences."""
        return " ".join([self._estimate, *overruled_in_words(self.overruled)])

    @property
    def _estimate(self) -> str:
        unit = "patients" if self.grouped else "rows"
        pilot = f"these {self.n_pilot:,} {unit}"
        if self.optimistic_n is None:
            return (
                f"No threshold on {pilot} is clear enough of the aim for {self.limit:,} {unit} to "
                "prove it, even at face value. Ask for less, or improve the classifier."
            )
        optimistic = f"At face value, {pilot} suggest a study of {self.optimistic_n:,} new {unit}."
        if self.plan is None:
            return (
                f"{optimistic} That is optimistic: within their {percent(self.pilot_confidence)} "
                "limits the aim may be out of reach, and only a larger pilot can tell."
            )
        return (
            f"{optimistic} Allowing for their sampling error ({percent(self.pilot_confidence)} "
            f"limits), the estimate is {self.plan.n:,}."
        )

    def __str__(self) -> str:
        return f"{self.statement} {self.warning}"


def from_counts(
    prospect: Prospect,
    pilots: Mapping[Label | None, Sample],
    coverage: float | None,
    pilot_confidence: float,
    comparison: Comparison,
) -> PilotPlan:
    """The exact plan for each part's most promising threshold. Errors are all that it counts."""
    counts = {
        label: _candidates(OneThreshold(part).ties_kept, coverage) for label, part in pilots.items()
    }
    sizes = {label: len(part) for label, part in pilots.items()}
    if (max_reject := prospect.request.keywords.get("max_reject")) is not None:
        tied = any(_has_ties(OneThreshold(part), max_reject) for part in pilots.values())
        prospect = replace(prospect, tied=tied)
    return _Pilot(counts, sizes, comparison).estimate(prospect, pilot_confidence, NEW_ROWS_WARNING)


def rows_needed(
    request: Request,
    frontiers: Sequence[Counts],
    confidence: float,
    power: float,
    pilot_confidence: float,
) -> PilotPlan:
    """From the frontiers of a certificate that failed, which do not say whether scores tie."""
    is_joint = len(request.keywords) > 1
    prospect = checked_prospect(request.keywords, confidence=confidence, power=power, tied=is_joint)
    counts = dict(zip(request.parts, frontiers, strict=True))
    sizes = {label: frontier[-1][0] for label, frontier in counts.items()}
    return _Pilot(counts, sizes, Comparison()).estimate(prospect, pilot_confidence, RETRY_WARNING)


def _has_ties(evidence: OneThreshold, max_reject: float) -> bool:
    """Among the rows that a study's threshold may fall between."""
    n = len(evidence)
    count = int(max_reject * n + 2 * math.sqrt(n)) + 2
    lowest, highest = (np.sort(evidence.scores(direction))[:count] for direction in (-1, 1))
    return bool((highest[:-1] >= lowest[1:]).any())


def _candidates(ranking: Ranking, coverage: float | None) -> Counts:
    n = len(ranking)
    if not n:
        return []
    if coverage is None:
        evenly = ranking.whole_groups(np.linspace(0, n, 101).astype(np.intp))
        accepted = np.union1d(ranking.frontier()[0], evenly)
    else:
        last_score = ranking.ascending[n - math.ceil(coverage * n - 1e-9)]
        accepted = np.array([n - np.searchsorted(ranking.ascending, last_score)])
    return list(zip(accepted.tolist(), ranking.errors(accepted).tolist(), strict=True))


@dataclass(frozen=True)
class _Pilot:
    counts: Mapping[Label | None, Counts]
    sizes: Mapping[Label | None, int]
    comparison: Comparison

    def estimate(self, prospect: Prospect, pilot_confidence: float, warning: str) -> PilotPlan:
        level = 1 - number_between("pilot_confidence", pilot_confidence, 0.5, 0.9999, ends=True)
        optimistic = self._best_plan(replace(prospect, dropout=0.0), None)
        return PilotPlan(
            plan=self._best_plan(prospect, level) if optimistic else None,
            optimistic_n=optimistic.n if optimistic else None,
            n_pilot=sum(self.sizes.values()),
            pilot_confidence=float(pilot_confidence),
            warning=warning,
            grouped=prospect.grouped,
        )

    def _best_plan(self, prospect: Prospect, level: float | None) -> Plan | None:
        """The plan for each part's most promising threshold, at face value or at a limit."""
        n = sum(self.sizes.values())
        assumed = {}
        for part in (part for part, claims in prospect.parts.items() if claims):
            rates = [_rates(k, e, self.sizes[part], n, level) for k, e in self.counts[part] if k]
            if not rates:
                return None
            rough_sizes = [rough_size(*prospect.goal(part, *pair)) for pair in rates]
            assumed[part] = Assumed(self.sizes[part] / n, *rates[np.argmin(rough_sizes)])
        shares = {part: size / n for part, size in self.sizes.items()}
        by_part = None if None in shares else shares
        try:
            plan = planned(replace(prospect, assumed=assumed), by_part, self.comparison)
        except OutOfReach:
            return None
        return replace(plan, is_estimate=True)


def _rates(k: int, e: int, n_part: int, n: int, level: float | None) -> tuple[float, float]:
    """A threshold's coverage of its part, and its error rate."""
    if level is None:
        return k / n_part, e / k
    # The limit is for the share of all rows, so it allows for the part's uncertain size too.
    coverage = binomial.lower_limit(k, n, level) * n / n_part
    return float(coverage), float(binomial.upper_limit(e, k, level))
