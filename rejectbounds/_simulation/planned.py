"""Trials of the planner's power, in the least favourable world that its assumption allows.

The assumed threshold exists exactly, and every row below it is wrong. No other threshold can help
much, as it would for a trained model and so hide a power that was overstated.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from .._certify.certify import certify
from .._planning.plan import Plan
from .._planning.threshold.from_rates import plan_validation
from .design import Experiment
from .truth import HELD, VIOLATED, Outcome

COVERAGE = 0.8
ERROR = 0.02
SHARES = {0: 0.7, 1: 0.3}
TIED_LEVELS = 5  # the lowest holds the rows below the threshold
AIMS: dict[str, dict[str, Any]] = {
    "reject_cost": {"reject_cost": 0.2, "max_risk": 0.08},
    "max_reject": {"max_reject": 0.25, "max_error": 0.05},
    "max_error": {"max_error": 0.05},
    "max_error by class": {"max_error": {0: 0.05, 1: 0.08}, "predicted_share": SHARES},
    "max_error, planned coverage": {"max_error": 0.05, "focused": True},
}
JOINT_AIM = AIMS["max_reject"] | {"tied": True}  # such a plan hands both caps to `certify`
JOINT_CELLS = {"max_error and max_reject": False, "max_error and max_reject, tied scores": True}


def planner_experiments(confidence: float, trials: int) -> Iterator[Experiment]:
    for name, aim in (AIMS | dict.fromkeys(JOINT_CELLS, JOINT_AIM)).items():
        plan = plan_validation(
            **aim, coverage=COVERAGE, expected_error=ERROR, confidence=confidence
        )
        run = partial(_trial, f"plan for {name}", plan, JOINT_CELLS.get(name, False))
        key = "" if name in AIMS else name
        yield Experiment("planner", "least_favourable", plan.n or 0, trials, run, key)


def _trial(method: str, plan: Plan, tied: bool, rng: np.random.Generator) -> list[Outcome]:
    assert plan.n is not None and plan.power is not None
    score = rng.random(plan.n)
    above = score >= 1 - COVERAGE
    if tied:
        score = np.floor(TIED_LEVELS * score) / TIED_LEVELS
    wrong = ~above | (rng.random(plan.n) < ERROR)
    y_pred = (rng.random(plan.n) < SHARES[1]).astype(int)
    certificate = certify(y_pred ^ wrong, score, y_pred=y_pred, **plan.certify_arguments)
    if plan.max_risk or "max_reject" in plan.claims:
        wanted: Any = plan.max_risk or plan.max_error
        success = certificate.bound <= wanted
    else:  # a lone cap's plan promises the assumed coverage too
        success = bool(certificate.accepts(score, y_pred)[above].all())
    return [Outcome(method, certificate.family, 1 - plan.power, HELD if success else VIOLATED)]
