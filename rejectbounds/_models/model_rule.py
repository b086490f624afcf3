"""A rejector of any family as a rule on a prototype model's standardised rows."""

from dataclasses import dataclass, replace

import numpy as np

from reject_geometry import Explanation, PrototypeModel
from reject_geometry._common.arrays import Floats, Mask

from .._rejectors.rejector import Rejector

Theta = float | tuple[float, ...]
Limits = tuple[float, float]

USUAL_THETA = 0.5  # where the rejectors give none
NO_LIMITS = (-np.inf, -np.inf)  # every row is accepted, whatever θ is


def accepts_all(rejector: Rejector) -> bool:
    lowest_score = -np.inf if rejector.family == "two_threshold" else 0.0  # RelSim's
    return max(rejector.thresholds) <= lowest_score


def accepts_none(rejector: Rejector) -> bool:
    if rejector.family == "two_threshold":
        return max(rejector.thresholds) == np.inf
    return min(rejector.thresholds) >= 1  # RelSim's greatest


def rule_of(rejector: Rejector, model: PrototypeModel) -> tuple[Theta, Limits | None]:
    """The model's θ, and the two thresholds that take its place if the family is on distances."""
    thresholds = rejector.thresholds
    if rejector.family == "two_threshold":
        return USUAL_THETA, (thresholds[0], thresholds[1])
    if rejector.family == "class_threshold":
        return tuple(thresholds[rejector.classes.index(it)] for it in model.labels.tolist()), None
    return (thresholds if rejector.family == "prototype_threshold" else thresholds[0]), None


@dataclass(frozen=True)
class ModelRule:
    model: PrototypeModel
    theta: Theta
    limits: Limits | None

    def explain(self, standard: Floats, rule: str) -> Explanation:
        """Under two thresholds, a row that fails the first is an outlier, and else borderline."""
        explanation = self.model.explain(standard, self.theta, rule="pair" if self.limits else rule)
        if self.limits is None:
            return explanation
        is_near, is_clear = self._passes(standard, self.limits)
        kind = np.where(is_near, np.where(is_clear, "accepted", "borderline"), "outlier")
        return replace(explanation, kind=kind)

    def accepts(self, standard: Floats, spare: float = 0.0) -> Mask:
        """``spare`` is a relative margin, for points that must stay accepted when written out."""
        if self.limits is None:
            return self.model.explain(standard, self.tightened(spare)).accepted
        first, second = (it + spare * abs(it) if np.isfinite(it) else it for it in self.limits)
        return np.logical_and(*self._passes(standard, (first, second)))

    def tightened(self, spare: float) -> Floats:
        theta = np.clip(self.theta, -1, 1)
        return np.where(theta > 0, theta + spare * (1 - theta), theta)[()]

    def attributions(self, standard: Floats) -> tuple[Floats, Floats, Mask | None]:
        """Remoteness and ambiguity; under two thresholds, only that of the one that a row fails."""
        parts = self.model.attributions(standard, self.theta)
        if self.limits is None:
            return parts.remoteness, parts.ambiguity, parts.always_rejected
        is_near = self._passes(standard, self.limits)[0][:, None]
        return parts.remoteness * ~is_near, parts.ambiguity * is_near, None

    def _passes(self, standard: Floats, limits: Limits) -> tuple[Mask, Mask]:
        second, best = np.sort(self.model.strengths(standard, "distance"), axis=1)[:, -2:].T
        return best >= limits[0], best - second >= limits[1]
