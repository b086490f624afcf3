"""Planned power against `certify` itself, in the least favourable world."""

import itertools
import math

import numpy as np
import pytest
from scipy.stats import binom, binomtest

import rejectbounds as rb

ASSUMED = {"coverage": 0.8, "expected_error": 0.02}
AIMS = {
    "error cap": {"max_error": 0.08},
    "focused": {"max_error": 0.08, "focused": True},
    "cost": {"reject_cost": 0.2, "max_risk": 0.1},
    "reject cap": {"max_reject": 0.25, "max_error": 0.08},
    "by class": {"max_error": {0: 0.08, 1: 0.15}, "predicted_share": {0: 0.7, 1: 0.3}},
    "one class": {"max_error": {0: 1, 1: 0.15}, "predicted_share": {0: 0.7, 1: 0.3}},
}


def succeeds(plan, above, wrong, y_pred):
    """The rows above the assumed threshold tie, so only that threshold can succeed."""
    untied = np.arange(len(above)) / len(above) / 2 * ("max_reject" in plan.claims)
    score = above + untied
    arguments = plan.certify_arguments | {"y_pred": y_pred, "classes": [0, 1]}
    certificate = rb.certify(y_pred ^ (wrong | ~above), score, **arguments)
    if certificate.claims[-1].name != "max_error":
        return certificate.bound <= (plan.max_risk or plan.max_error)
    return certificate.certified and certificate.accepts(score, y_pred)[above].all()


def study(plan, n, rng):
    y_pred = (rng.random(n) < 0.3).astype(int)
    return succeeds(plan, rng.random(n) < 0.8, rng.random(n) < 0.02, y_pred)


@pytest.mark.parametrize("aim", AIMS.values(), ids=AIMS)
def test_certify_succeeds_as_often_as_planned(aim):
    plan, rng = rb.plan_validation(**aim, **ASSUMED), np.random.default_rng(0)
    successes = sum(study(plan, plan.n, rng) for _ in range(300))
    assert plan.power >= 0.9
    assert binomtest(successes, 300, plan.power, alternative="less").pvalue > 0.001


def test_half_the_rows_would_be_caught():
    plan, rng = rb.plan_validation(**AIMS["error cap"], **ASSUMED), np.random.default_rng(0)
    successes = sum(study(plan, plan.n // 2, rng) for _ in range(300))
    assert binomtest(successes, 300, plan.power, alternative="less").pvalue < 0.001


@pytest.mark.parametrize(
    "aim",
    [
        {"max_error": 0.35},
        {"max_error": 0.35, "focused": True},
        {"reject_cost": 0.5, "max_risk": 0.35},
    ],
)
def test_power_equals_the_enumeration_of_all_samples(aim):
    plan = rb.plan_validation(**aim, coverage=0.8, expected_error=0.05)
    n, total = plan.n, 0.0
    for k, e in itertools.product(range(n + 1), range(n // 3)):
        chance = binom.pmf(k, n, 0.8) * binom.pmf(e, k, 0.05)
        if chance > 1e-8:
            # Errors first, where they do the most harm.
            above, wrong = np.arange(n) < k, np.arange(n) < e
            score = above * (2.0 - np.arange(n) / n)
            certificate = rb.certify(
                wrong | ~above, score, y_pred=[0] * n, **plan.certify_arguments
            )
            if plan.max_risk:
                total += chance * (certificate.bound <= plan.max_risk)
            else:
                total += chance * (certificate.n_accepted >= k > 0)
    assert plan.power - 1e-5 <= total <= plan.power + 0.01


@pytest.mark.parametrize("aim", AIMS.values(), ids=AIMS)
def test_power_stays_above_the_target_from_the_first_possible_size(aim):
    plan = rb.plan_validation(**aim, **ASSUMED)
    power = plan._power_at(np.arange(plan.n - 1, 4 * plan.n), exactly=False)
    assert power[0] < 0.9 <= power[1:].min()


@pytest.mark.parametrize(
    ("coverage", "error", "cap", "floor"),
    [(0.8, 0.01, 0.02, 1670), (0.6, 0.02, 0.05, 575), (0.9, 0.03, 0.05, 965)],
)
def test_sizes_are_near_that_of_a_known_threshold(coverage, error, cap, floor):
    request = {"max_error": cap, "coverage": coverage, "expected_error": error}
    focused, usual = (rb.plan_validation(**request, focused=f).n for f in (True, False))
    assert floor - 5 <= focused < usual <= 1.75 * floor


def test_the_cost_curve_never_overstates_the_exact_power():
    plan = rb.plan_validation(**AIMS["cost"], **ASSUMED)
    sizes = [plan.n // 3, plan.n // 2, plan.n, plan.n + 37]
    exact, curve = plan.power_at(sizes), plan._power_at(sizes, exactly=False)
    assert (exact - 0.02 <= curve).all() and (curve <= exact + 1e-9).all()


def test_a_cost_plan_that_rejects_almost_nothing_keeps_its_power():
    aim = {"reject_cost": 0.8, "max_risk": 0.1564, "power": 0.8}
    plan = rb.plan_validation(**aim, coverage=0.99, expected_error=0.072)
    assert plan.power_at(np.arange(plan.n, plan.n + 12)).min() >= 0.8


@pytest.mark.parametrize(
    ("gamma", "max_risk", "coverage"), [(0.05, 0.04, 0.95), (0.02, 0.012, 0.97)]
)
def test_a_classifier_that_never_errs_meets_its_cost_plan(gamma, max_risk, coverage):
    aim = {"reject_cost": gamma, "max_risk": max_risk}
    plan = rb.plan_validation(**aim, coverage=coverage, expected_error=0)
    right = np.zeros(plan.n, int)
    assert rb.certify(right, np.arange(plan.n), y_pred=right, reject_cost=gamma).bound <= max_risk


def test_enrolment_keeps_the_power_under_random_dropout():
    plan = rb.plan_validation(**AIMS["error cap"], **ASSUMED, dropout=0.3)
    kept = np.arange(plan.n_enrolled + 1)
    assert binom.pmf(kept, plan.n_enrolled, 0.7) @ plan.power_at(kept) >= 0.9
    assert math.ceil(plan.n / 0.7) <= plan.n_enrolled < 1.1 * plan.n / 0.7
