import numpy as np
import pytest

from rejectbounds._core import rounding
from rejectbounds._core.rounding import Span
from rejectbounds._stats.ranking import ComputedRanking, Ranking, RoundedRanking

SIZES = [0.0, 1e-300, 1e-40, 1e-17, 1e-15, 1e-9, 0.3, 1.0, 7e6, 1e30, 3.4e38, 1e300]
SIZES += [-size for size in SIZES[1:]]


def promised(scores):
    return 2.0**-21 * np.abs(scores) + 1e-15


@pytest.mark.parametrize(
    ("below", "above", "expected"),
    [(0.5, 0.6, 0.54), (0.7, 0.9, 0.8), (-1.0, 1.0, 0.0), (12.0, 97.0, 20.0), (0.899, 0.91, 0.901)],
)
def test_the_threshold_is_the_shortest_that_float32_does_not_round_down(below, above, expected):
    span = Span(np.nextafter(below, np.inf), above)
    assert rounding.safe_threshold(span, np.array([below, above])) == expected


@pytest.mark.parametrize("size", SIZES)
def test_no_promised_rounding_crosses_a_threshold_at_either_end_of_its_span(size):
    for score in size * np.random.default_rng(0).uniform(0.5, 1, 10):
        lowest = np.nextafter(rounding.raised(score), np.inf)
        highest = rounding.lowered(score)
        over, under = rounding.steady(np.array([lowest, highest]))
        assert score + promised(score) < over
        assert score - promised(score) >= under


def test_storing_a_score_as_float32_never_takes_it_across_a_steady_threshold():
    rng = np.random.default_rng(0)
    thresholds = rounding.steady(rng.normal(size=500) * 10.0 ** rng.integers(-30, 30, 500))
    scores = thresholds * (1 + rng.normal(size=(50, 500)) * 1e-7)
    stored = scores.astype(np.float32)
    assert np.array_equal(stored >= thresholds, scores >= thresholds)
    assert np.array_equal(stored >= thresholds.astype(np.float32), scores >= thresholds)


@pytest.mark.parametrize("size", [0.0, 0.9, -3e5])
def test_no_rounding_that_keeps_ties_brings_errors_further_forward(size):
    rng = np.random.default_rng(0)
    for _ in range(300):
        values = size + promised(size) * rng.uniform(0, 8, 6)
        group = rng.integers(6, size=12)
        wrong = rng.random(12) < 0.4
        served = values + promised(values) * rng.choice([-1, 1], 6)
        counted = RoundedRanking.of(values[group], wrong)
        assert (counted.error_ranks <= Ranking.of(served[group], wrong).error_ranks).all()
        fewest, most = sorted(rng.integers(1, 13, 2))
        for threshold in counted.span(fewest, most) or ():
            assert fewest <= (served[group] >= threshold).sum() <= most


@pytest.mark.parametrize("spread", [0, 1, 5])
def test_no_rounding_of_each_cell_by_its_own_reach_brings_errors_further_forward(spread):
    rng = np.random.default_rng(0)
    for _ in range(200):
        values, reach = rng.integers(spread + 1, size=4) * 1.0, rng.uniform(0.1, 1.5, 4)
        cell = rng.integers(4, size=16)
        wrong = rng.random(16) < rng.random(4)[cell]
        counted = ComputedRanking.between(values[cell], wrong, reach[cell], cell.take)
        for served in (values + reach * rng.uniform(-1, 1, (8, 4)))[:, cell]:
            assert (counted.error_ranks <= Ranking.of(served, wrong).error_ranks).all()
            fewest, most = sorted(rng.integers(1, 17, 2))
            for threshold in counted.span(fewest, most) or ():
                assert fewest <= (served >= threshold).sum() <= most
