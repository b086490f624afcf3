import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

import rejectbounds as rb
from rejectbounds._core.dealer import Dealer

X, Y = load_breast_cancer(return_X_y=True)


def test_the_parts_add_up_and_the_published_bound_is_vacuous():
    result = rb.study(X, Y)
    assert result.n_train + result.n_validation + result.n_test == 569
    assert (result.n_test, result.kappa_0) == (0, rb.optimal_split(569, 31, 1).kappa)
    assert result.certificate.n == sum(result.kinds.values()) == result.n_validation
    assert [family.bound.vacuous for family in result.families.values()] == [True] * 3
    assert result.rows_needed.n > 100_000


def test_test_rows_reach_neither_scaler_nor_model_nor_certificate(monkeypatch):
    order = np.random.default_rng(5).permutation(569)
    monkeypatch.setattr(Dealer, "shuffling", lambda *_: Dealer(order))
    result = rb.study(X, Y, rng=5, test_share=0.25)
    test = order[: result.n_test]
    spoiled = X.copy()
    spoiled[test] *= 50
    other = rb.study(spoiled, Y, rng=5, test_share=0.25)
    assert (other.model.scale == result.model.scale).all()
    assert (other.model.model.omega == result.model.model.omega).all()
    assert other.certificate == result.certificate
    assert other.kinds != result.kinds


def test_test_risks_approach_the_least_possible_and_stay_below_the_bounds():
    world = rb.worlds.two_gaussians()
    result = rb.study(*world.sample(40_000), kappa=0.7, test_share=0.25)
    for family in result.families.values():
        assert family.test.risk == pytest.approx(world.chow_risk(0.2), abs=0.008)
        assert result.certificate.bound < family.bound.risk_bound < 0.25


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"y": np.zeros(569)}, "two classes"),
        ({"y": Y[:9]}, "same number of rows"),
        ({"X": X * np.nan}, "X"),
        ({"theta": 1.5}, "theta"),
        ({"kappa": 1}, "kappa"),
        ({"kappa": "best"}, "kappa must be 'auto' or a share"),
        ({"test_share": -0.1}, "test_share"),
        ({"reject_cost": -1}, "reject_cost"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        rb.study(**{"X": X, "y": Y} | arguments)


def test_a_studys_model_matches_a_frames_columns_by_name():
    frame = load_breast_cancer(as_frame=True).data
    model = rb.study(frame, Y).model
    reordered = frame.iloc[:, ::-1]
    assert model.explain(reordered).kind.tolist() == model.explain(X).kind.tolist()
    assert model.explain(reordered).counts["accepted"] > 300
    points = model.counterfactual(reordered[:50]).points
    np.testing.assert_allclose(points, model.counterfactual(X[:50]).points)
    with pytest.raises(ValueError, match="must have the columns"):
        model.explain(frame.rename(columns={"mean radius": "radius"}))


def test_the_split_and_the_model_do_not_depend_on_the_validation_rows_classes(monkeypatch):
    monkeypatch.setattr(Dealer, "shuffling", lambda *_: Dealer(np.arange(569)))
    with_a_third_class = np.append(Y[:-1], 2)  # the validation rows are dealt last
    first, second = rb.study(X, Y, kappa=0.5), rb.study(X, with_a_third_class, kappa=0.5)
    assert (first.n_train, first.kappa) == (second.n_train, second.kappa)
    assert (first.model.model.omega == second.model.model.omega).all()


def test_every_familys_empirical_risk_has_one_definition():
    for family in rb.study(X, Y).families.values():
        bound = family.bound
        assert bound.empirical_risk == pytest.approx(bound.train_error + bound.reject_risk)
