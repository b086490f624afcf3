"""A trial of every certificate, and of the band of the risk–coverage curve."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from reject_geometry._common.arrays import Floats, Mask

from .._certify.certify import certify
from .._claims.max_error import MaxError
from .._rejectors.curves import risk_coverage_curve
from .._rejectors.rejector import Rejector
from .design import Design, as_by_default, split
from .model import Model, Scored
from .published import with_margin
from .truth import Limit, Outcome, Promise, counted_losses, judge
from .world import World

PLANNED_COVERAGE = 0.5
BAND_COVERAGES = (0.2, 0.4, 0.6, 0.8, 1.0)


def certificates_trial(
    design: Design, world: World, n: int, rng: np.random.Generator
) -> list[Outcome]:
    training, validation = split(world._draw(n, rng), design.kappa)
    model = Model(design.estimator, world, training, rng)
    # As users do: a file sorted by label, and the default seed.
    held_out = model.scored(validation.take(np.argsort(validation.y, kind="stable")))
    promises = []
    for method, family, goal in requests(design, len(world.classes), PLANNED_COVERAGE):
        call = partial(certify, **held_out.arguments(family), **goal)
        promises.append(Promise.of(method, family, as_by_default(call, rng)))
    if "threshold" in design.families:
        promises.append(_band(held_out, design))
    return judge(promises, model, design.truth_rows, rng)


def requests(
    design: Design, n_classes: int, coverage: float
) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each cell's method and family, and its other keywords for `certify`."""
    cap = design.claims["max_error"]
    goals = {name: {name: value} for name, value in design.claims.items()}
    goals["max_error and max_reject"] = goals["max_error"] | goals["max_reject"]
    confidence = {"confidence": design.confidence}
    for method, goal in goals.items():
        for family in design.families:
            yield method, family, goal | confidence
    if "class_threshold" in design.families:
        by_class = {"max_error": dict.fromkeys(range(n_classes), cap)}
        yield "max_error by class", "class_threshold", by_class | confidence
    if "threshold" in design.families:
        planned = {"max_error": cap, "planned_coverage": coverage}
        yield "max_error, planned coverage", "threshold", planned | confidence


def _band(held_out: Scored, design: Design) -> Promise:
    curve = risk_coverage_curve(**held_out.arguments(), confidence=design.confidence)
    limits = []
    for i in np.unique(np.searchsorted(curve.coverage, BAND_COVERAGES)):
        rejector = with_margin(Rejector("threshold", (curve.thresholds[i],), ()))
        upper = float(curve.upper[i])
        limits.append(Limit(counted_losses(MaxError(upper)), upper, rejector))
        limits.append(Limit(_accepted_hits, float(1 - curve.lower[i]), rejector, shown=False))
    return Promise("risk-coverage band", "threshold", design.delta, limits)


def _accepted_hits(error: Floats, accepted: Mask) -> Floats:
    return 1 - error.compress(accepted)
