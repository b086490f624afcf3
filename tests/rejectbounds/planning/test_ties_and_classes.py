"""Plans for a reject cap, with and without ties, and what a given size proves for each class."""

import numpy as np
import pytest
from scipy import stats

import rejectbounds as rb

BY_CLASS = {
    "coverage": {"a": 0.9, "b": 0.6},
    "expected_error": {"a": 0.01, "b": 0.08},
    "predicted_share": {"a": 0.8, "b": 0.2},
}


def assert_keeps_its_power(plan, succeeds, runs=300):
    rng = np.random.default_rng(0)
    successes = sum(succeeds(rng) for _ in range(runs))
    assert stats.binomtest(successes, runs, plan.power, alternative="less").pvalue > 0.001


def assert_proves_both_caps(plan, score_of):
    """In a world where every row below the assumed threshold is wrong."""

    def succeeds(rng):
        position = rng.random(plan.n)
        wrong = (position > plan.expected["coverage"]) | (
            rng.random(plan.n) < plan.expected["error"]
        )
        arguments = plan.certify_arguments | {"y_pred": np.zeros(plan.n, bool)}
        certificate = rb.certify(wrong, score_of(position), **arguments)
        return certificate.certified and certificate.bound <= plan.max_error

    assert_keeps_its_power(plan, succeeds)


def test_a_plan_that_may_reject_only_a_few_rows_keeps_its_power():
    plan = rb.plan_validation(max_error=0.2, max_reject=0.03, coverage=1, expected_error=0.13)
    assert_proves_both_caps(plan, np.negative)


@pytest.mark.parametrize("n_groups", [1, 3, 50])
def test_a_plan_for_tied_scores_keeps_its_power(n_groups):
    aim = {"max_error": 0.1, "max_reject": 0.25, "coverage": 0.8, "expected_error": 0.05}
    plan = rb.plan_validation(**aim, tied=True)
    assert "not tied" not in plan.protocol
    assert_proves_both_caps(plan, lambda position: -np.ceil(position / 0.8 * n_groups))


def test_with_ties_the_assumed_threshold_must_itself_meet_the_reject_cap():
    aim = {"max_error": 0.2, "max_reject": 0.15, "coverage": 0.8, "expected_error": 0.02}
    assert "not tied" in rb.plan_validation(**aim).assumption
    with pytest.raises(ValueError, match="no number of rows"):
        rb.plan_validation(**aim, tied=True)


def test_a_plan_from_a_pilot_with_two_scores_keeps_its_power():
    def sample(rng, n):
        is_sure = rng.random(n) < 0.8
        wrong = rng.random(n) < np.where(is_sure, 0.005, 0.3)
        return {"y_true": wrong, "scores": is_sure * 1.0, "y_pred": np.zeros(n, bool)}

    pilot = sample(np.random.default_rng(1), 3000)
    plan = rb.plan_from_pilot(**pilot, max_error=0.03, max_reject=0.5)
    assert plan.expected["tied"]
    assert "not tied" not in plan.protocol
    assert_keeps_its_power(
        plan, lambda rng: bool(rb.certify(**sample(rng, plan.n), **plan.certify_arguments))
    )


def test_a_given_size_proves_its_own_cap_for_each_class():
    plan = rb.plan_for_size(1500, **BY_CLASS)
    assert 0.01 < plan.max_error["a"] < 0.04 < 0.08 < plan.max_error["b"] < 0.25
    assert 0.9 <= plan.power < 0.93

    def succeeds(rng):
        is_b = rng.random(plan.n) < 0.2
        position = rng.random(plan.n)
        wrong = position > np.where(is_b, 0.6, 0.9)
        wrong |= rng.random(plan.n) < np.where(is_b, 0.08, 0.01)
        truth, predicted = np.where([is_b ^ wrong, is_b], "b", "a")
        certificate = rb.certify(truth, -position, y_pred=predicted, **plan.certify_arguments)
        return certificate.all_certified

    assert_keeps_its_power(plan, succeeds)
