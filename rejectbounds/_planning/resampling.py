"""Sizes for losses, costs and richer families, by certifying resamples of a pilot."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from reject_geometry._common.arrays import Floats, Mask

from .._certify.selection import Settings, choose_for
from .._claims._request import Request
from .._core import special
from .._core.budget import Budget
from .._core.labels import Label
from .._core.sample import Sample
from .._rejectors.families import FAMILIES
from .quantal import size_by_trials

# A trial for a cost takes ten times as long as one for a cap.
_TRIALS_FOR_A_CAP = 160
_TRIALS_FOR_A_COST = 60


@dataclass(frozen=True)
class World:
    """Rows from which one segment's studies are drawn."""

    sample: Sample
    weights: Floats
    share: float


@dataclass(frozen=True)
class Resampling:
    """The study to size, and what counts as its success."""

    request: Request
    settings: Settings
    confidence: float
    power: float
    max_risk: float | None
    coverage: float | None

    def sizes(
        self, pilots: Mapping[Label | None, Sample], pilot_confidence: float
    ) -> tuple[int | None, int | None]:
        """At face value, and allowing for the pilot's sampling error."""
        n_pilot = sum(map(len, pilots.values()))
        worlds = [
            World(pilot, np.full(len(pilot), 1 / len(pilot)), len(pilot) / n_pilot)
            for pilot in pilots.values()
        ]
        trials = _TRIALS_FOR_A_CAP if self.max_risk is None else _TRIALS_FOR_A_COST
        optimistic, rules = self._size(worlds, trials // 2)
        if optimistic is None or not rules:
            return None, None
        latest = rules[len(rules) // 2 :]  # from trials near that size
        worse = []
        for position, world in enumerate(worlds):
            by_coverage = sorted((rule[position] for rule in latest), key=np.count_nonzero)
            worse.append(self._worse(world, by_coverage[len(latest) // 2], pilot_confidence))
        n, _ = self._size(worse, trials)
        return optimistic, n and max(n, optimistic)

    def _size(self, worlds: list[World], trials: int) -> tuple[int | None, list[list[Mask]]]:
        """With the rows of each world that each successful trial's rule accepts."""
        rng = np.random.default_rng(0)
        rules = []

        def succeeds(n: int) -> bool:
            sizes = rng.multinomial(n, [world.share for world in worlds])
            budgets = Budget(1 - self.confidence).among_independent([""] * len(worlds))
            rule = []
            for world, size, budget in zip(worlds, sizes, budgets, strict=True):
                accepted = self._trial(world, size, budget, rng) if size else None
                if accepted is None:
                    return False
                rule.append(accepted)
            rules.append(rule)
            return True

        return size_by_trials(succeeds, self.power, trials), rules

    def _trial(self, world: World, n: int, budget: Budget, rng: np.random.Generator) -> Mask | None:
        """The world's rows that one study's rule accepts; None if the study fails."""
        study = world.sample.take(rng.choice(len(world.sample), n, p=world.weights))
        settings = replace(self.settings, lottery=study.lottery(0))
        choice = choose_for(self.request, study, budget, settings)
        last = choice.results[-1]
        if not last.certified or (self.max_risk is not None and last.bound > self.max_risk):
            return None
        accepted = FAMILIES[choice.family].accepts(np.array(choice.thresholds), world.sample.rows)
        return accepted if world.weights @ accepted >= (self.coverage or 0) - 1e-9 else None

    def _worse(self, world: World, accepted: Mask, pilot_confidence: float) -> World:
        """Weights under which each mean that this rule must keep low is at its upper limit."""
        sample = _with_a_worst_row(world.sample, accepted)
        accepted = np.append(accepted, True)
        tilt = np.zeros(len(sample))
        for claim in self.request.parts[None]:
            tilt[claim.counted(accepted)] += _standardised(claim.losses(sample.loss, accepted))
        if self.coverage is not None and "max_reject" not in self.request.keywords:
            tilt += _standardised((~accepted).astype(float))
        weights = np.exp(special.ndtri(pilot_confidence) * tilt)
        return World(sample, weights / weights.sum(), world.share)


def _with_a_worst_row(sample: Sample, accepted: Mask) -> Sample:
    """One more accepted row with the greatest loss, for what a small pilot may have missed.

    Clopper and Pearson's upper limit adds one error in the same way.
    """
    candidates = np.flatnonzero(accepted | ~accepted.any())
    typical = candidates[np.argsort(sample.rows.score[candidates])[len(candidates) // 2]]
    grown = sample.take(np.append(np.arange(len(sample)), typical))
    wrong = np.append(sample.wrong, True)
    if sample.loss_range is None:
        return replace(grown, wrong=wrong)
    return replace(grown, wrong=wrong, graded=np.append(sample.loss, sample.loss_range[1]))


def _standardised(values: Floats) -> Floats:
    """Weights of exp(z times these) raise the values' mean by about z standard errors."""
    deviations = values - values.mean()
    return deviations / (np.linalg.norm(deviations) or 1)
