"""Two claims that are known to be false. An audit that does not catch them cannot be trusted.

They have worlds, settings and numbers of trials of their own, since they need not fail elsewhere.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier

from reject_geometry import GMLVQ

from .._claims.max_error import MaxError
from .._rejectors.curves import risk_coverage_curve
from .._rejectors.rejector import Rejector
from .design import TRUTH_ROWS, Experiment, split
from .mixture import GaussianMixture
from .model import Model
from .presets import two_gaussians
from .published import Fit, promise_of_risk
from .truth import Limit, Outcome, Promise, counted_losses, judge

DELTA = 0.05
CAP = 0.05
REJECT_COST = 0.2
PLUG_IN_ROWS = 400
PLUG_IN_TRIALS = 100
FOREST_ROWS = 20_000
FOREST_TRIALS = 6
TREES = 10


def control_experiments() -> list[Experiment]:
    return [
        Experiment("controls", "two_gaussians", PLUG_IN_ROWS, PLUG_IN_TRIALS, _plug_in_trial),
        Experiment("controls", "memorised_score", FOREST_ROWS, FOREST_TRIALS, _memorising_trial),
    ]


def _plug_in_trial(rng: np.random.Generator) -> list[Outcome]:
    """The lowest threshold whose observed error meets the cap, passed off as a guarantee."""
    world = two_gaussians()
    training, validation = split(world._draw(PLUG_IN_ROWS, rng), 0.5)
    model = Model(GMLVQ(), world, training, rng)
    curve = risk_coverage_curve(**model.scored(validation).arguments())
    threshold = float(curve.thresholds[curve.risk <= CAP].min(initial=np.inf))
    limit = Limit(counted_losses(MaxError(CAP)), CAP, Rejector("threshold", (threshold,), (0, 1)))
    promise = Promise("plug-in threshold", "threshold", DELTA, [limit])
    return judge([promise], model, TRUTH_ROWS, rng)


class _ConstantWithForestScore(RandomForestClassifier):
    """Always says class 0, so d_p is 1. Its confidence is a forest fitted to its own hits."""

    def predict(self, X: Any) -> NDArray[Any]:
        return np.zeros(len(X), int)


def _memorising_trial(rng: np.random.Generator) -> list[Outcome]:
    """The one-sample (18), for a score that has learned the sample by heart."""
    world = GaussianMixture([[0.0], [0.0]], [0, 1], weights=[0.6, 0.4])
    sample = world._draw(FOREST_ROWS, rng)
    model = Model(_ConstantWithForestScore(TREES), world, sample, rng)
    fit = Fit.of(model.scored(sample), None, "threshold", REJECT_COST)
    promise = promise_of_risk(fit, fit.bound(1, 1 - DELTA), DELTA)
    return judge([promise], model, TRUTH_ROWS, rng)
