import numpy as np
import pytest
from scipy.stats import binomtest

import rejectbounds as rb

REQUEST = {"max_error": 0.05, "coverage": 0.6, "expected_error": 0.02}


def pilot_rows(n, rng, error=0.02):
    score = rng.random(n)
    wrong = rng.random(n) < np.where(score > 0.2, error, 0.6)
    return {"y_true": wrong.astype(int), "scores": score, "y_pred": np.zeros(n, int)}


@pytest.mark.parametrize("aim", [{}, {"reject_cost": 0.2}, {"max_reject": 0.3}])
def test_the_reverse_plan_gives_the_least_bound_that_the_rows_prove(aim):
    assumed = {"coverage": 0.8, "expected_error": 0.02}
    plan = rb.plan_for_size(600, **assumed, **aim)
    name = "max_risk" if "reject_cost" in aim else "max_error"
    stricter = rb.plan_validation(**assumed, **aim, **{name: 0.97 * getattr(plan, name)})
    assert plan.power >= 0.9 > stricter.power_at(600)


def test_the_published_requirement_stands_beside_ours_where_it_applies():
    plan = rb.plan_validation(**REQUEST, d_p=31)
    tighter = rb.plan_validation(**REQUEST, d_p=31, method="hypergeometric")
    assert 100 * plan.n < tighter.published.n < plan.published.n
    assert rb.plan_validation(**REQUEST, max_reject=0.5, d_p=31).published is None
    assert rb.plan_validation(**REQUEST).published is None


def test_the_protocol_states_the_numbers():
    plan = rb.plan_validation(**REQUEST, dropout=0.1)
    for part in (f"{plan.n:,} validation", f"{plan.n_enrolled:,} cases", "60%", "2%", "5%", "95%"):
        assert part in plan.protocol


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"expected_error": 0.05}, "no number of rows can prove max_error=0.05"),
        ({"max_reject": 0.1}, "true value may be 0.3467"),
        ({"expected_error": 0.04999}, "more than the limit"),
        ({"coverage": 0}, "coverage"),
        ({"power": 1}, "power"),
        ({"dropout": float("nan")}, "dropout"),
        ({"reject_cost": 0.2}, "got max_error, reject_cost"),
        ({"max_error": None, "reject_cost": 0.2, "max_risk": 0.2}, "needs no study"),
        ({"max_error": {"a": 0.1, "b": 0.1}}, "predicted_share"),
        (
            {"max_error": {"a": 0.1, "b": 0.1}, "predicted_share": {"a": 0.5, "b": 0.4}},
            "add up to 1",
        ),
    ],
)
def test_an_impossible_request_says_why(change, cause):
    with pytest.raises(ValueError, match=cause):
        rb.plan_validation(**REQUEST | change)


def test_plans_from_pilots_keep_their_power_on_average_where_face_value_does_not():
    rng = np.random.default_rng(0)
    truth = rb.plan_validation(max_error=0.1, coverage=0.8, expected_error=0.03)
    pilots = [
        rb.plan_from_pilot(**pilot_rows(300, rng, 0.03), max_error=0.1, coverage=0.7)
        for _ in range(20)
    ]
    enough = [sum((n or np.inf) >= truth.n for n in sizes) for sizes in _sizes(pilots)]
    assert binomtest(enough[0], 20, 0.8, alternative="less").pvalue > 0.01
    assert enough[1] < enough[0]
    assert all(pilot.is_estimate for pilot in pilots)


def _sizes(pilots):
    return [pilot.n for pilot in pilots], [pilot.optimistic_n for pilot in pilots]


def test_a_failed_certificate_estimates_the_rows_and_warns():
    rng = np.random.default_rng(1)
    certificate = rb.certify(**pilot_rows(150, rng, 0.005), max_error=0.02)
    needed = certificate.rows_needed()
    assert not certificate.certified
    assert 150 < needed.optimistic_n <= needed.n
    assert "spends confidence again" in str(needed)


def test_a_hopeless_pilot_has_no_plan():
    pilot = rb.plan_from_pilot([1] * 50, np.arange(50), y_pred=[0] * 50, max_error=0.1)
    assert (pilot.n, pilot.optimistic_n) == (None, None)
    assert "Ask for less" in pilot.statement
    with pytest.raises(ValueError, match="no power curve"):
        pilot.power_at(100)


def test_every_planner_gives_the_same_kind_of_plan():
    rows = pilot_rows(400, np.random.default_rng(0))
    plans = [
        rb.plan_validation(**REQUEST, dropout=0.1),
        rb.plan_from_pilot(**rows, max_error=0.1, dropout=0.1),
        rb.diagnostic.plan(min_sensitivity=0.8, expected_sensitivity=0.95, dropout=0.1),
        rb.diagnostic.plan_from_pilot(
            rows["y_true"], -rows["scores"], min_specificity=0.5, dropout=0.1
        ),
    ]
    for plan in plans:
        assert type(plan) is rb.Plan
        assert plan.power_at(plan.n) == plan.power >= 0.9
        assert f"{plan.n_enrolled:,}" in plan.protocol.partition("10% dropout")[2]
    assert [plan.is_estimate for plan in plans] == [False, True, False, True]
    assert all(plan.optimistic_n < plan.n for plan in plans[1::2])


def test_a_classifier_has_no_prevalence():
    with pytest.raises(TypeError, match="prevalence"):
        rb.plan_validation(**REQUEST, prevalence={"a": 1})
