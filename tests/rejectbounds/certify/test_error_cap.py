import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

import rejectbounds as rb
from rejectbounds._stats.staircase import boundary_for, planned_start, staircase


def most_accepted(score, wrong, cap, delta, planned=None):
    arguments = {"max_error": cap, "confidence": 1 - delta, "planned_coverage": planned}
    return rb.certify(wrong, score, y_pred=np.zeros(len(score), bool), **arguments).n_accepted


def touch_probability(boundary, cap):
    """One row at a time, with no tails cut."""
    law = np.append(1.0, np.zeros(boundary.errors[-1]))
    touched = 0.0
    for allowed in boundary.allowed_errors(np.arange(1, boundary.rows[-1] + 1)):
        law = (1 - cap) * law + cap * np.append(0, law[:-1])
        touched += law[: allowed + 1].sum()
        law[: allowed + 1] = 0
    return touched


@pytest.mark.parametrize(
    ("top", "cap", "delta"),
    [(1, 0.02, 0.05), (30, 0.05, 0.05), (512, 0.1, 0.05), (40, 0.9, 0.3), (64, 0.2, 1e-9)]
    # On both sides of the limits between the two ways to sum.
    + [(128, 0.02, 5e-4), (136, 0.02, 5e-4), (60, 0.005, 0.05)],
)
def test_the_staircase_spends_nearly_all_of_delta_and_no_more(top, cap, delta):
    boundary = staircase(top, cap, delta)
    exact = touch_probability(boundary, cap)
    assert boundary.first_touch.sum() == pytest.approx(exact, rel=1e-8, abs=0)
    assert 0.85 * delta < exact <= delta


def cleared_by_the_definition(wrong, cap, delta, planned):
    start = planned and planned_start(len(wrong), planned)
    boundary, cleared, last_uncleared = boundary_for(len(wrong), cap, delta, start), [], 0
    for k, errors in enumerate(np.cumsum(wrong), start=1):
        level = boundary.first_touch[(boundary.rows > last_uncleared) & (boundary.rows <= k)].sum()
        if errors <= boundary.allowed_errors(k) or (level and binom.cdf(errors, k, cap) <= level):
            cleared.append(k)
        else:
            last_uncleared = k
    return cleared


@given(st.integers(0, 10**6), st.sampled_from([3, 30, 10**5]), st.sampled_from([None, 0.3]))
def test_the_fast_walk_is_the_documented_one(seed, levels, planned):
    rng = np.random.default_rng(seed)
    score = rng.integers(levels, size=rng.integers(1, 300)) / levels
    wrong = rng.random(len(score)) < rng.random() * (1 - score) ** 2 + 0.1 * rng.random()
    order = np.lexsort((wrong, -score))
    real = [(score >= t).sum() for t in score]
    cleared = cleared_by_the_definition(wrong[order], 0.15, 0.1, planned)
    expected = max(set(cleared) & set(real), default=0)
    assert most_accepted(score, wrong, 0.15, 0.1, planned) == expected


def test_handing_on_level_is_safe_for_every_set_of_false_ranks():
    """Exact: all walks of 13 steps, against all sets of ranks that break the cap."""
    n, cap, delta = 13, 0.6, 0.25
    boundary = boundary_for(n, cap, delta, None)
    assert (boundary.rows <= n).sum() >= 4
    walks = np.array(list(itertools.product([0, 1], repeat=n))).cumsum(axis=1)
    chance = cap ** walks[:, -1] * (1 - cap) ** (n - walks[:, -1])
    ranks = np.arange(1, n + 1)
    spent = np.array([boundary.first_touch[boundary.rows <= k].sum() for k in range(n + 1)])
    p_values, touches = binom.cdf(walks, ranks, cap), walks <= boundary.allowed_errors(ranks)

    def worst(level_between):
        passes = {
            (j, k): touches[:, k - 1] | (p_values[:, k - 1] <= level_between(j, k))
            for j, k in itertools.combinations(range(n + 1), 2)
        }
        sets = (c for size in range(1, 6) for c in itertools.combinations(ranks, size))
        gaps = (itertools.pairwise((0, *false)) for false in [*sets, ranks])
        return max(chance @ np.any([passes[gap] for gap in each], axis=0) for each in gaps)

    assert worst(lambda j, k: spent[k] - spent[j]) <= delta
    assert worst(lambda j, k: delta) > delta  # a test at the full level at each rank is unsafe


@pytest.mark.parametrize(("n", "accepted"), [(58, 0), (59, 59)])
def test_without_errors_it_is_the_exact_binomial_test(n, accepted):
    assert most_accepted(np.arange(n) / n, np.zeros(n, bool), 0.05, 0.05) == accepted
