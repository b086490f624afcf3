"""A cap on the reject rate, alone and with a cap on the error."""

import itertools

import numpy as np
import pytest
from scipy import stats

import rejectbounds as rb


def certified(wrong, scores, **goal):
    return rb.certify(
        wrong, scores, y_pred=np.zeros(len(wrong), bool), classes=[False, True], **goal
    )


def sample(n=2000):
    rng = np.random.default_rng(0)
    scores = rng.random(n)
    return rng.random(n) < 0.4 * (1 - scores) ** 2, scores


def test_a_joint_certificate_reports_each_claim():
    certificate = certified(*sample(), max_error=0.08, max_reject=0.4)
    assert certificate.all_certified
    assert {c.name: c.bound for c in certificate.claims} == {"max_reject": 0.4, "max_error": 0.08}
    assert certificate.statement == (
        "With 95% confidence, at most 40% of new cases are rejected and at most 8% of accepted "
        "new cases are wrong. "
        f"The rule rejects {1 - certificate.coverage:.1%} of the certified rows."
    )
    (threshold,) = certificate.rejector.thresholds
    assert threshold <= 0.4
    assert 0.4 * (1 - threshold) ** 2 / 3 <= 0.08


def test_caps_that_pass_apart_but_not_together_promise_nothing():
    assert certified(*sample(), max_error=0.05)
    assert certified(*sample(), max_reject=0.1)
    joint = certified(*sample(), max_error=0.05, max_reject=0.1)
    assert not joint
    assert [claim.certified for claim in joint.claims] == [False, False]
    assert joint.n_accepted == 0
    assert certified(*sample(), max_error=joint.lowest_cap, max_reject=0.1)


@pytest.mark.parametrize("goal", [{"reject_cost": 0.2}, {"max_error": {False: 0.1, True: 0.1}}])
def test_pairs_with_no_proof_are_refused(goal):
    with pytest.raises(ValueError, match="no proof together"):
        certified(*sample(), max_reject=0.3, **goal)


@pytest.mark.parametrize("n", [100, 300, 2000])
def test_with_no_ties_the_most_rows_are_rejected_at_most_of_the_level(n):
    most = int(stats.binom.ppf(0.025, n, 0.1)) - 1
    scores = np.linspace(0, 1, n)
    wrong = np.arange(n) < most - 1
    certificate = certified(wrong, scores, max_reject=0.1)
    assert certificate.n_accepted == n - most
    assert certificate.bound <= 1 - 0.015 ** (1 / (n - most - 1)) + 1e-12
    assert len(repr(certificate.rejector.thresholds[0])) < 8


def test_on_tied_scores_a_looser_cap_gives_nearly_as_good_a_bound():
    rng = np.random.default_rng(0)
    is_sure = rng.random(5000) < 0.8
    wrong = rng.random(5000) < np.where(is_sure, 0.001, 0.15)
    scores = np.where(is_sure, 0.9, 0.6)
    bounds = [certified(wrong, scores, max_reject=cap).bound for cap in (0.3, 0.5, 0.7, 0.9)]
    assert max(bounds) < 1.3 * bounds[0] < 0.006


@pytest.mark.parametrize("goal", [{}, {"max_error": 0.55}])
@pytest.mark.parametrize("gap", [0.1, 1e-7])
def test_over_all_samples_no_world_breaks_a_promise_more_often_than_delta(goal, gap):
    """Each of two scores has hits and errors, and is served with the worst rounding allowed."""
    n, cap, delta = 9, 0.6, 0.5
    values = np.array([0.5, 0.5, 0.5 + gap, 0.5 + gap])
    wrong = np.array([False, True, False, True])
    samples = np.array([c for c in itertools.product(range(n + 1), repeat=4) if sum(c) == n])
    certificates = [
        certified(wrong.repeat(c), values.repeat(c), max_reject=cap, confidence=1 - delta, **goal)
        for c in samples
    ]
    thresholds = np.array([each.rejector.thresholds for each in certificates])
    bounds = np.array([each.bound for each in certificates])
    promises = np.array([bool(each) for each in certificates])
    moves = np.array([[-1, -1, -1, -1], [1, 1, 1, 1], [1, 1, -1, -1], [-1, -1, 1, 1]])
    rates = []
    for world in np.random.default_rng(0).dirichlet([0.7] * 4, 300):
        chances = stats.multinomial.pmf(samples, n, world)
        for move in moves:
            accepted = values * (1 + move * 2.0**-21) >= thresholds
            coverage = accepted @ world
            is_false = (coverage < 1 - cap) | (accepted @ (world * wrong) > bounds * coverage)
            rates.append(chances @ (promises & is_false))
    assert delta / 10 < max(rates) <= delta
