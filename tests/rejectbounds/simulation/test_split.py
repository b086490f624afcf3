import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

import rejectbounds as rb


@pytest.fixture(scope="module")
def simulated():
    return rb.simulate_split(rb.worlds.two_gaussians(20), 300, kappas=[0.05, 0.4, 0.97], trials=15)


def test_starving_either_part_costs_risk(simulated):
    low, high = simulated.kappa_interval
    assert 0.05 < low <= simulated.kappa <= high < 0.97
    assert simulated.risk.min() > rb.worlds.two_gaussians(20).chow_risk(0.2)
    assert (simulated.risk < simulated.bound).all()


def test_choices_stand_beside_the_formulas(simulated):
    choices = simulated.choices
    assert choices["kappa_0"].kappa == round(rb.optimal_split(300, 21, 1).kappa, 2)
    for choice in choices.values():
        assert choice.risk == simulated.risk[simulated.kappas == choice.kappa]
        assert choice.excess == pytest.approx(choice.risk - simulated.risk.min())


def test_the_plot_shows_risk_and_bound(simulated):
    lines = {line.get_label(): line for line in rb.plots.split_simulation(simulated).lines}
    assert (lines["true risk"].get_ydata() == simulated.risk).all()
    assert (lines["(18), two samples"].get_ydata() == simulated.bound).all()


def test_a_memoriser_gains_nothing_on_a_data_set_of_noise():
    rng = np.random.default_rng(0)
    world = rb.worlds.Population(rng.random((1000, 2)), rng.integers(2, size=1000))
    settings = {"estimator": KNeighborsClassifier(1), "reject_cost": 0.5, "trials": 5}
    result = rb.simulate_split(world, kappas=[0.9], **settings)
    assert result.risk[0] > 0.45
    assert (result.n, result.bound, "kappa_0" in result.choices) == (800, None, False)
    with pytest.raises(ValueError, match="n must be at most 950"):
        rb.simulate_split(world, 1000)


def test_repeated_splits_pay_for_the_choice_among_them():
    X, y = rb.worlds.two_gaussians().sample(5000)
    result = rb.repeated_splits(X, np.array(["a", "b"])[y], repeats=4)
    assert result.kappa == rb.optimal_split(5000, 3, 1).kappa
    assert [fit.bound.confidence for fit in result.fits] == pytest.approx([1 - 0.05 / 4] * 4)
    assert len({fit.rejector.thresholds for fit in result.fits}) == 4
    X, y = rb.worlds.two_gaussians().sample(50_000, rng=1)
    decided = result.best.decide(X)
    cost = np.where(decided.mask, 0.2, decided.data != np.array(["a", "b"])[y]).mean()
    assert cost == pytest.approx(rb.worlds.two_gaussians().chow_risk(0.2), abs=0.005)
    assert cost < result.best.bound.risk_bound <= result.mean_bound


def test_repeated_splits_need_d_p_of_an_unknown_model():
    with pytest.raises(ValueError, match="d_p must be given for KNeighbors"):
        rb.repeated_splits(*load_wine(return_X_y=True), estimator=KNeighborsClassifier())


def test_a_split_fit_keeps_a_tied_group_whose_score_rounds_down():
    rng = np.random.default_rng(0)
    group = rng.integers(4, size=4000)
    distinct = np.array([[-2.0], [-0.3], [0.3], [2.0]])
    y = rng.random(4000) < np.array([0.01, 0.4, 0.6, 0.99])[group]
    for fit in rb.repeated_splits(
        distinct[group], y, estimator=LogisticRegression(), repeats=2
    ).fits:
        scores = fit.estimator.predict_proba(distinct)
        for rounded in (scores, scores * (1 - 1e-14), scores.astype(np.float32)):
            assert fit.rejector.accepts(rounded).tolist() == [True, False, False, True]


def test_the_shares_are_judged_by_the_certificate_too(simulated):
    best = simulated.choices["certificate"]
    low, high = simulated.certified_interval
    assert 0.05 < low <= best.kappa <= high < 0.97
    for choice in simulated.choices.values():
        assert choice.certified_bound == simulated.certified_bound[simulated.kappas == choice.kappa]
        assert choice.certified_excess == pytest.approx(
            choice.certified_bound - simulated.certified_bound.min()
        )


def test_the_automatic_split_is_near_the_best_and_keeps_its_promise(simulated):
    auto, bounds = simulated.auto, simulated.certified_bound
    starved, best = bounds[0], bounds.min()
    assert auto.risk < auto.certified_bound < min(1.15 * best, starved)
    assert auto.certified_excess == pytest.approx(auto.certified_bound - best)
    assert binomtest(simulated.auto_violations, 15, 0.05, alternative="greater").pvalue > 0.01
    assert f'With kappa="auto" it is {auto.certified_bound:.4f}' in simulated.statement
