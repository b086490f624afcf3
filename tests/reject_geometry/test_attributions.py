import itertools

import numpy as np
import pytest

import reject_geometry as rg

RNG = np.random.default_rng(0)
OMEGA = RNG.normal(size=(3, 4)) * [1, 1, 1, 0]
MODEL = rg.PrototypeModel(RNG.normal(size=(6, 4)), list("cabbca"), OMEGA)
X = RNG.normal(size=(500, 4))


def load(x, w_plus, w_minus, theta):
    """From the distances alone: how far (1 + θ)d⁺ exceeds (1 − θ)d⁻, from 0 at w⁺ to 1 at θ."""
    near, far, apart = (
        np.sum((OMEGA @ v) ** 2) for v in (x - w_plus, x - w_minus, w_plus - w_minus)
    )
    return 1 + ((1 + theta) * near - (1 - theta) * far) / ((1 - theta) * apart)


def test_values_are_shapley_values_by_enumeration():
    values, found = MODEL.attributions(X[:8], 0.7).values, MODEL.explain(X[:8], 0.7)
    orders = list(itertools.permutations(range(4)))
    for row, pair in enumerate(zip(found.winner, found.rival, strict=True)):
        prototypes, expected = MODEL.prototypes[list(pair)], np.zeros(4)
        for order in orders:
            point = prototypes[0].copy()
            for feature in order:
                expected[feature] -= load(point, *prototypes, 0.7)
                point[feature] = X[row, feature]
                expected[feature] += load(point, *prototypes, 0.7)
        assert values[row] == pytest.approx(expected / len(orders))


@pytest.mark.parametrize("theta", [0.05, 0.5, 0.9])
def test_the_load_exceeds_one_for_rejects_alone(theta):
    accepted = MODEL.explain(X, theta).accepted
    assert 0 < accepted.sum() < len(X)
    assert ((MODEL.attributions(X, theta).load > 1) == ~accepted).all()


def test_the_two_parts_tell_the_kind():
    found, kind = MODEL.attributions(X, 0.6), MODEL.explain(X, 0.6).kind
    remoteness, ambiguity = found.remoteness.sum(axis=1), found.ambiguity.sum(axis=1)
    between = ambiguity > np.sqrt(2 * 0.6 * 0.4 * remoteness)
    assert (between == (kind == "borderline"))[kind != "accepted"].all()


def test_units_do_not_matter_and_an_ignored_feature_gets_nothing():
    scale = np.array([1e-6, 1, 1e6, 3])
    values = MODEL.attributions(X, 0.5).values
    raw = MODEL.with_scaler(scale, scale).attributions((X + 1) * scale, 0.5)
    np.testing.assert_allclose(raw.values, values, atol=1e-9)
    assert not values[:, 3].any()
