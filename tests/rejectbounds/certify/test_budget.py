"""δ is never overspent, solvers test at the listed levels, and no row both learns and proves."""

import dataclasses
import math

import numpy as np
import pytest

import rejectbounds as rb
from rejectbounds._certify import selection
from rejectbounds._claims import least_error, max_error, reject_cost
from rejectbounds._core.budget import Budget
from rejectbounds._rejectors import evidence
from rejectbounds._stats import binomial, cost, rungs, walk
from rejectbounds._stats.ranking import Ranking
from rejectbounds._stats.rate_band import RateBand

DELTA = 0.2
GOALS = {
    "error": ({"max_error": 0.2}, [1]),
    "planned": ({"max_error": 0.2, "planned_coverage": 0.5}, [1]),
    "reject": ({"max_reject": 0.3}, [0.5, 0.5]),
    "both": ({"max_error": 0.2, "max_reject": 0.5}, [0.5, 0.5]),
    "cost": ({"reject_cost": 0.2}, [0.05, 0.95]),
}
FAMILIES = {"threshold": [1], "class_threshold": [1], "two_threshold": [1], "auto": [0.6, 0.2, 0.2]}

RNG = np.random.default_rng(0)
SCORES = RNG.dirichlet([0.3] * 3, 1500)
TRUTH = (SCORES.cumsum(axis=1) < RNG.random((1500, 1))).sum(axis=1)


def spy(monkeypatch, module, name):
    """The positional arguments of each call from now on."""
    calls = []
    function = getattr(module, name)

    def recorded(*arguments):
        calls.append(arguments)
        return function(*arguments)

    monkeypatch.setattr(module, name, recorded)
    return calls


@pytest.fixture
def levels_used(monkeypatch):
    """The levels that reached the mathematics, whatever a certificate lists."""
    walks = spy(monkeypatch, max_error, "most_accepting")
    limits = spy(monkeypatch, least_error, "least_error_bound")
    bets = spy(monkeypatch, reject_cost, "least_risk_bound")
    counts = spy(monkeypatch, binomial, "critical_count")

    def levels(max_reject=None):
        used = [call[2] for call in walks + limits]
        used += [level for call in bets for level in call[2]]
        return sorted(used + [level for _, rate, level in counts if rate == max_reject])

    return levels


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("goal", GOALS)
def test_the_levels_used_are_those_listed_and_add_up_to_delta(goal, family, levels_used):
    asked, shares = GOALS[goal]
    certificate = rb.certify(TRUTH, SCORES, family=family, confidence=1 - DELTA, **asked)
    listed = sorted(each.level for each in certificate.budget)
    assert listed == pytest.approx(sorted(DELTA * np.outer(FAMILIES[family], shares).ravel()))
    assert levels_used(asked.get("max_reject")) == listed
    assert math.fsum(listed) <= DELTA * (1 + 1e-15)
    assert [each.share * DELTA for each in certificate.budget] == pytest.approx(
        [each.level for each in certificate.budget]
    )


def test_auto_on_one_confidence_a_row_divides_delta_between_two_families(levels_used):
    top, predicted = SCORES.max(axis=1), SCORES.argmax(axis=1)
    rb.certify(TRUTH, top, y_pred=predicted, max_error=0.2, family="auto", confidence=1 - DELTA)
    assert levels_used() == pytest.approx([0.4 * DELTA, 0.6 * DELTA])


@pytest.mark.parametrize("caps", [(0.2, 1, 1, 1), (0.2, 0.3, 1, 1), (0.2, 0.3, 0.001, 0.2)])
def test_capped_classes_hold_together_with_the_confidence_even_if_one_is_empty(caps, levels_used):
    scores = np.column_stack([SCORES, np.zeros(len(SCORES))])
    certificate = rb.certify(TRUTH, scores, max_error=dict(enumerate(caps)), confidence=1 - DELTA)
    levels = [each.level for each in certificate.budget]
    assert len(levels) == sum(cap < 1 for cap in caps)
    assert levels_used() == levels
    assert math.fsum(levels) == pytest.approx(DELTA, abs=1e-15)
    assert math.fsum(each.share for each in certificate.budget) == pytest.approx(1)


def test_the_walks_boundary_is_built_for_the_level_given(monkeypatch):
    boundaries = spy(monkeypatch, walk, "boundary_for")
    assert rb.certify(TRUTH, SCORES, max_error=0.2, max_reject=0.5, confidence=1 - DELTA)
    ((_, cap, level, _),) = boundaries
    assert (cap, level) == pytest.approx((0.2, DELTA / 2))


def test_the_bets_and_accepting_all_are_tested_at_their_own_levels(monkeypatch):
    bets = spy(monkeypatch, cost, "_largest_risk")
    rb.certify(TRUTH, SCORES, reject_cost=0.2, confidence=1 - DELTA)
    assert list({call[-1] for call in bets}) == pytest.approx([0.95 * DELTA])
    flawless = rb.certify(np.zeros(20, int), [[1, 0]] * 20, reject_cost=0.9, confidence=1 - DELTA)
    assert flawless.bound == pytest.approx(1 - (DELTA / 20) ** (1 / 20))


@pytest.mark.parametrize("most_rejected", [0, 1, 2, 5, 31, 32, 400])
@pytest.mark.parametrize("decimals", [1, 2, 15])
def test_the_limits_beside_a_reject_cap_share_their_level(monkeypatch, most_rejected, decimals):
    ranking = Ranking.of(SCORES.max(axis=1).round(decimals), SCORES.argmax(axis=1) != TRUTH)
    limits = spy(monkeypatch, binomial, "upper_limit")
    rungs.least_error_bound(ranking, most_rejected, DELTA, rungs.Span(), float)
    assert math.fsum(level for _, _, level in limits) == pytest.approx(DELTA)


def test_the_four_sides_of_the_band_and_its_bets_share_delta(monkeypatch):
    sides = [spy(monkeypatch, binomial, name) for name in ("lower_limit", "upper_limit")]
    bets = spy(monkeypatch, RateBand, "narrowed")
    rb.risk_coverage_curve(TRUTH, SCORES, confidence=1 - DELTA)
    # The lower limit at 0 and the upper one at n cannot err.
    spent = [level * (len(counts) - 1) for side in sides for counts, _, level in side]
    assert spent == pytest.approx([DELTA / 10] * 4)
    (level,) = {band.level for band, _ in bets}  # one event covers both of its sides
    assert level == pytest.approx(0.6 * DELTA)


def test_a_certificate_cannot_be_given_a_higher_confidence():
    certificate = rb.certify(TRUTH, SCORES, max_error=0.3)
    with pytest.raises(ValueError, match="proved at a lower confidence"):
        dataclasses.replace(certificate, confidence=0.96)


def test_a_budget_cannot_be_spent_twice():
    budget = Budget(DELTA)
    first, _ = budget.divided({"first": 1, "second": 3})
    assert first.spend() == DELTA / 4
    with pytest.raises(AssertionError, match="more confidence than is left"):
        budget.spend()


@pytest.mark.parametrize("family", ["class_threshold", "two_threshold", "auto"])
@pytest.mark.parametrize("goal", GOALS)
def test_no_row_both_learns_a_path_and_certifies_along_it(monkeypatch, goal, family):
    learned = spy(monkeypatch, selection, "learn_path")
    scored = spy(monkeypatch, evidence.Path, "score")
    rb.certify(TRUTH, SCORES, family=family, **GOALS[goal][0])
    learning = {score for call in learned for score in call[1].score}
    certifying = {score for call in scored for score in call[1].score}
    assert (len(learning), len(certifying)) == (450, 1050)
    assert not learning & certifying
