"""Promises hold when each of the model's outputs is moved by the stated margin."""

import itertools

import numpy as np
import pytest
from scipy import special

import rejectbounds as rb

MEASURES = {
    "margin": lambda z: np.sort(z)[:, -1] - np.sort(z)[:, -2],
    "softmax": lambda z: special.softmax(z, axis=1).max(axis=1),
    "entropy": lambda z: -special.entr(special.softmax(z, axis=1)).sum(axis=1),
}
COSTS = [[0, 1], [1, 0]]
GOALS = {
    "error": {"max_error": 0.1},
    "reject": {"max_reject": 0.6},
    "both": {"max_error": 0.1, "max_reject": 0.6},
    "cost": {"reject_cost": 0.2},
    "loss": {"max_loss": 0.1, "costs": COSTS},
    "least loss": {"max_reject": 0.6, "costs": COSTS},
    "least cost": {"reject_cost": 0.2, "costs": COSTS},
}


def moved(outputs, signs):
    return outputs + signs * (2.0**-21 * np.abs(outputs) + 1e-15)


def assert_kept(certificate, goal, truth, served):
    """The sample stands in for the population. Each failure below is far beyond chance."""
    if not certificate:
        return
    accepted = certificate.accepts(served)
    predicted = served.argmax(axis=1) if served.ndim == 2 else served > 0.5
    errors = np.mean(accepted & (predicted != truth))
    assert np.mean(~accepted) <= goal.get("max_reject", 1)
    if "reject_cost" in goal:
        assert errors + goal["reject_cost"] * np.mean(~accepted) <= certificate.bound + 1e-12
    else:
        assert errors <= certificate.bound * accepted.mean()


@pytest.mark.parametrize("rank_by", MEASURES)
def test_a_cap_on_rejects_holds_for_large_logits_in_float32(rank_by):
    logits = np.repeat([[16.3, 15.3], [17.5, 16], [16, 15.5]], [1000, 970, 30], axis=0)
    truth = logits[:, 0] == 16
    certificate = rb.certify(1 * truth, logits, rank_by=rank_by, max_reject=0.2)
    assert certificate.accepts(logits.astype(np.float32)).mean() >= 0.8


@pytest.mark.parametrize("family", ["threshold", "class_threshold", "two_threshold"])
@pytest.mark.parametrize("rank_by", MEASURES)
@pytest.mark.parametrize("goal", GOALS)
def test_leads_that_rounding_can_swap_are_not_told_apart(goal, rank_by, family):
    wrong = np.arange(1000) % 3 == 0
    logits = np.column_stack([np.full(1000, 1000.0), np.where(wrong, 999, 998.9997)])
    certificate = rb.certify(
        1 * wrong, logits, rank_by=rank_by, family=family, rng=0, **GOALS[goal]
    )
    against = np.outer(np.where(wrong, 1, -1), [1, -1])
    assert_kept(certificate, GOALS[goal], wrong, moved(logits, against))


@pytest.mark.parametrize("rank_by", MEASURES)
def test_the_means_of_groups_allow_for_swapped_leads(rank_by):
    wrong = np.arange(3000) % 3 == 0
    logits = np.column_stack([np.full(3000, 1000.0), np.where(wrong, 999, 998.9997)])
    goal = GOALS["error"]
    groups = np.arange(3000) // 3
    certificate = rb.certify(1 * wrong, logits, rank_by=rank_by, groups=groups, rng=0, **goal)
    against = np.outer(np.where(wrong, 1, -1), [1, -1])
    assert_kept(certificate, goal, wrong, moved(logits, against))


@pytest.mark.parametrize("rank_by", MEASURES)
@pytest.mark.parametrize("offset", [0, 20, -100])
def test_a_tight_threshold_is_beyond_every_corner_of_the_margin_but_not_by_far(rank_by, offset):
    rng = np.random.default_rng(0)
    corners = np.array(list(itertools.product([-1, 1], repeat=4)))
    for _ in range(10):
        row = offset + rng.normal(size=4) * 2
        row[3] = rng.choice([row[3], -1e9])  # a class that is masked out
        # The rule would gladly reject this row with the wrong ones, which lie just below it.
        near = row - np.outer(np.geomspace(1e-9, 0.1, 200), row == row.max())
        logits = np.vstack([np.tile(row, (1800, 1)), near])
        truth = np.where(np.arange(2000) < 1800, row.argmax(), row.argmin())
        certificate = rb.certify(truth, logits, rank_by=rank_by, max_reject=0.2)
        served = moved(row, corners)
        assert certificate.accepts(served).all()
        room = MEASURES[rank_by](row[None])[0] - certificate.rejector.thresholds[0]
        assert room < 0.05


def test_p_and_its_mirror_image_have_one_score_but_need_not_round_alike():
    """The rows around 0.75 draw the threshold to where rounding parts 0.75 from 1 - 0.25."""
    kind = np.repeat(np.arange(7), [100, 1, 1, 1500, 100, 100, 400])
    truth = np.array([1, 1, 1, 1, 1, 1, 0])[kind]
    for shift in np.linspace(2e-7, 8e-7, 13):
        p = np.array([0.9, 0.75 + 1e-6, 0.75 + 5e-7, 0.75, 0.25, 0.75 - shift, 0.75 - 1e-6])[kind]
        assert_kept(rb.certify(truth, p, max_error=0.1), {}, truth, moved(p, -1))


@pytest.mark.parametrize("rank_by", MEASURES)
def test_rows_with_the_very_same_outputs_still_count_as_tied(rank_by):
    rng = np.random.default_rng(0)
    lead = rng.integers(1, 6, 2000)
    wrong = rng.random(2000) < 0.25 / lead**1.5
    logits = np.column_stack([10.0 + lead, np.full(2000, 10.0)])
    second = rng.integers(2, size=2000)  # whichever class leads
    logits = np.where(second[:, None], logits[:, ::-1], logits)
    for cap in (0.04, 0.05, 0.06, 0.075, 0.1):
        plain = rb.certify(1 * wrong, lead, y_pred=np.zeros(2000, int), max_error=cap)
        computed = rb.certify(second ^ wrong, logits, rank_by=rank_by, max_error=cap)
        assert computed.n_accepted == plain.n_accepted


@pytest.mark.parametrize("family", ["threshold", "class_threshold"])
@pytest.mark.parametrize("goal", GOALS)
def test_a_prediction_that_float32_changes_counts_as_wrong(goal, family):
    saturated = np.arange(1000) % 3 == 0
    strengths = np.where(saturated[:, None], [1 - 1e-8, 1 - 1e-9], [0.2, 0.9])
    truth = np.ones(1000, int)
    settings = {"family": family, "rng": 0, "overrule": "predictions"}
    certificate = rb.certify(truth, strengths, **settings, **GOALS[goal])
    assert_kept(certificate, GOALS[goal], truth, strengths.astype(np.float32))


def test_a_changed_prediction_meets_the_other_class_s_threshold():
    strengths = np.repeat([[0.6, 0.6 + 1e-9], [0.1, 0.9], [0.95, 0.1], [0.7, 0.1]], 500, axis=0)
    truth = np.repeat([1, 1, 0, 1], 500)
    goal = {"max_reject": 0.4}
    settings = {"family": "class_threshold", "rng": 0, "overrule": "predictions"}
    certificate = rb.certify(truth, strengths, **settings, **goal)
    assert_kept(certificate, goal, truth, strengths.astype(np.float32))


@pytest.mark.parametrize("values", [[0.6, 0.7, 0.8], [0.7, 0.7 + 1e-7, 0.7 + 2e-7]])
def test_the_band_holds_at_its_own_thresholds_as_served(values):
    rng = np.random.default_rng(0)
    kind = rng.integers(3, size=3000)
    wrong = rng.random(3000) < np.array([0.6, 0.3, 0.02])[kind]
    scores = np.array(values)[kind]
    rows = {"y_true": 1 * wrong, "scores": scores, "y_pred": np.zeros(3000, int)}
    curve = rb.risk_coverage_curve(**rows)
    assert np.array_equal(rb.error_reject_curve(**rows).thresholds[1:], curve.thresholds)
    assert np.array_equal((scores >= curve.thresholds[:, None]).mean(axis=1), curve.coverage)
    against = np.where(wrong, 1, -1)
    signs = [1, -1, against, -against]
    for served in [scores.astype(np.float32), *(moved(scores, it) for it in signs)]:
        for threshold, lower, upper in zip(curve.thresholds, curve.lower, curve.upper, strict=True):
            accepted = served >= threshold
            assert lower * accepted.sum() <= wrong[accepted].sum() <= upper * accepted.sum()


def test_the_band_of_crowded_scores_holds_that_of_every_rounding():
    rng = np.random.default_rng(0)
    scores = 0.9 + rng.random(300) * 1e-4
    rows = {"y_true": 1 * (rng.random(300) < 0.2), "y_pred": np.zeros(300, int)}
    curve = rb.risk_coverage_curve(scores=scores, **rows)
    for _ in range(10):
        served = moved(scores, rng.choice([-1, 1], 300))
        exact = rb.risk_coverage_curve(scores=served.argsort().argsort(), **rows)
        accepted = (served >= curve.thresholds[:, None]).sum(axis=1)
        some = accepted > 0
        assert (curve.upper[some] >= exact.upper[accepted[some] - 1]).all()
        assert (curve.lower[some] <= exact.lower[accepted[some] - 1]).all()
    assert np.median(curve.upper - exact.upper) < 0.03


def test_a_cap_by_class_counts_the_rows_that_rounding_may_hand_to_the_class():
    strengths = np.repeat([[0.9, 0.9 + 1e-9], [0.9, 0.1]], 500, axis=0)
    truth = np.repeat([1, 0], 500)
    assert not rb.certify(truth, strengths, max_error={0: 0.05, 1: 1}, overrule="predictions")
