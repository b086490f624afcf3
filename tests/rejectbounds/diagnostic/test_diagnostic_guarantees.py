"""The diagnostic test's mathematics, against exact laws, brute force and simulation."""

import numpy as np
import pytest
from scipy import stats

from rejectbounds._claims._cutoff_request import as_learned, budgets, requested
from rejectbounds._core.budget import Budget
from rejectbounds._rejectors.cohort import Cohort
from rejectbounds._simulation.design import Design
from rejectbounds._simulation.truth import VIOLATED
from rejectbounds._stats.bands import Band, Windows
from rejectbounds.diagnostic import certify
from tests.serving_worlds import diagnostic_claims, diagnostic_plans

RATES = {"min_sensitivity": 0.8, "min_specificity": 0.8}


def sample(seed, apart=2.0, n=120):
    rng = np.random.default_rng(seed)
    ill = rng.random(n) < 0.5
    return ill, rng.normal(apart * ill).round(1 + seed % 2)


@pytest.mark.parametrize(("value", "n"), [(0.95, 59), (0.99, 299)])
def test_the_fewest_cases_that_prove_a_sensitivity(value, n):
    assert certify(np.ones(n, bool), np.arange(n), min_sensitivity=value).cutoffs[0] < 0
    failed = certify(np.ones(n - 1, bool), np.arange(n - 1), min_sensitivity=value)
    assert not failed
    assert f"at least {n} patients" in failed.hints[0]


@pytest.mark.parametrize("scale", [1, -1, 1e-9, 1e30])
@pytest.mark.parametrize("n", [40, 333])
def test_sensitivity_alone_is_the_best_order_statistic(n, scale):
    missed = np.flatnonzero(stats.binom.cdf(np.arange(n), n, 0.1) <= 0.05)[-1]
    marker = scale * (np.append(np.arange(n), np.arange(n) - 0.5) - 20)
    ill = np.arange(2 * n) < n
    test = certify(ill, marker, min_sensitivity=0.9, direction="rising" if scale > 0 else "falling")
    negative = test.decide(marker.astype(np.float32)) == "negative"
    assert (negative[ill].sum(), negative[~ill].sum()) == (missed, missed + 1)


def test_bands_and_windows_fail_no_more_often_than_their_level():
    n = 100
    edges = np.pad(np.sort(np.random.default_rng(0).random((4000, n))), [(0, 0), (1, 1)])
    edges[:, -1] = 1
    band = Band(n, 0.2)
    counts = np.arange(n + 1)
    assert (band.lower(counts) > edges[:, :-1]).any(axis=1).mean() <= 0.2
    assert (band.upper(counts) < edges[:, 1:]).any(axis=1).mean() <= 0.2
    windows = Windows(n, 0.2)
    below, top = np.triu_indices(n + 1)
    passing = windows.widened(below, top) <= windows.most_inside(0.3)
    assert passing.any()
    assert ((edges[:, top[passing] + 1] - edges[:, below[passing]]) > 0.3).any(axis=1).mean() <= 0.2


@pytest.mark.parametrize(
    ("asked", "way", "prevalence"),
    [
        (RATES, "included", None),
        (RATES, "excluded", None),
        (RATES | {"max_reject": 0.4}, "included", None),
        (RATES | {"max_reject": 0.5}, "included", 0.3),
        ({"min_npv": 0.75, "min_ppv": 0.75}, "included", None),
        ({"min_npv": 0.8, "min_ppv": 0.5}, "included", 0.3),
    ],
)
def test_no_pair_that_passes_is_narrower(asked, way, prevalence):
    claims = requested(asked, way, prevalence, fixed=False)
    settings = {"indeterminate": way, "prevalence": prevalence, "direction": "rising"}
    certified = 0
    for seed in range(12):
        ill, marker = sample(seed, n=200)
        values = np.unique(marker)
        cuts = np.append(values[0] - 0.005, values + 0.005)
        holds = cuts[:, None] <= cuts
        for claim, part in zip(
            as_learned(claims), budgets(claims, Budget(0.25), False), strict=True
        ):
            holds &= claim.learn(Cohort.of(marker, ill), part).holds(cuts[:, None], cuts)
        weights = np.ones(len(ill))
        if prevalence:
            weights = np.where(ill, prevalence / ill.sum(), (1 - prevalence) / (~ill).sum())
        below = (marker < cuts[:, None]) @ weights
        test = certify(ill, marker, confidence=0.75, **settings, **asked)
        assert bool(test) == holds.any()
        if test:
            certified += 1
            inside = weights @ (test.decide(marker) == "indeterminate")
            assert inside == pytest.approx((below - below[:, None])[holds].min())
    assert certified


def test_mirroring_the_marker_mirrors_the_test():
    ill, marker = sample(0, n=3000)
    asked = RATES | {"min_npv": 0.9, "min_ppv": 0.9, "max_reject": 0.4}
    rising = certify(ill, marker, **asked)
    falling = certify(ill, -marker, **asked)
    assert rising.cutoffs[0] < rising.cutoffs[1]
    assert falling.cutoffs == (-rising.cutoffs[1], -rising.cutoffs[0])
    assert (falling.decide(-marker) == rising.decide(marker)).all()


def test_the_exact_chance_of_a_false_certificate_at_fixed_cutoffs():
    n = 40
    ill = np.ones(n, bool)
    asked = {"min_sensitivity": 0.8, "cutoffs": (0.1, 0.1), "confidence": 0.7}
    markers = [np.float32(0.1) * (np.arange(n) >= missed) for missed in range(n + 1)]
    passes = np.array([bool(certify(ill, marker, **asked)) for marker in markers])
    assert (passes == (stats.binom.cdf(np.arange(n + 1), n, 0.2) <= 0.3)).all()


def test_values_that_a_fixed_cutoff_takes_as_equal_are_named():
    ill = np.ones(100, bool)
    asked = {"min_sensitivity": 0.9, "direction": "rising"}
    tiny = certify(ill, np.full(100, 1e-18), cutoffs=(2e-18, 2e-18), **asked)
    assert "100 values" in str(tiny)
    stored = certify(ill, np.full(100, 0.1, np.float32), cutoffs=(0.1, 0.1), **asked)
    assert "100 values" not in str(stored)


def test_a_weak_falling_marker_is_not_guessed():
    ill, marker = sample(0, apart=-1)
    test = certify(ill, marker, min_sensitivity=0.8)
    assert not test
    assert "State its direction" in test.hints[0]


@pytest.mark.parametrize("prevalence", [None, 0.1])
@pytest.mark.parametrize("ill", [False, True])
def test_a_missing_class_proves_nothing_about_itself(ill, prevalence):
    for name in ("min_specificity", "min_npv") if ill else ("min_sensitivity", "min_ppv"):
        test = certify(np.full(200, ill), np.arange(200), prevalence=prevalence, **{name: 0.9})
        assert not test
        assert test.hints


@pytest.mark.parametrize("world", [diagnostic_claims, diagnostic_plans])
def test_promises_hold_at_a_large_delta_and_the_control_does_not(world):
    trials = 40
    design = Design(None, (), {}, 0.8, 0.5, 1)
    rng = np.random.default_rng(0)
    n = world.SIZES[0]
    runs = [world.trial(design, n, rng) + world.control(n, rng) for _ in range(trials)]
    violations = np.sum([[it.status == VIOLATED for it in run] for run in runs], axis=0)
    too_many = stats.binom.sf(violations - 1, trials, [it.allowed for it in runs[0]]) < 1e-4
    assert too_many.tolist() == [False] * (len(too_many) - 1) + [True]


@pytest.mark.parametrize("name", ["min_npv", "min_ppv"])
def test_the_exact_chance_of_a_false_predictive_value_in_any_of_four_segments(name):
    """With one value of the marker, a segment passes or fails by its count of wrong results."""
    n = 60
    segments = np.repeat(np.arange(4), n)
    passes = []
    for fewest in range(0, 24, 4):
        is_wrong = np.tile(np.arange(n), 4) < fewest + segments
        ill = is_wrong if name == "min_npv" else ~is_wrong
        test = certify(ill, np.ones(4 * n), segments=segments, direction="rising", **{name: 0.7})
        passes += [bool(part) for part in test.segments.values()]
    assert passes[0]
    assert not passes[-1]
    in_one = stats.binom.pmf(np.flatnonzero(passes), n, 0.3).sum()
    assert 1 - (1 - in_one) ** 4 <= 0.05
