import mpmath as mp
import numpy as np
import pytest

import reject_geometry as rg

TAILS = np.geomspace(1e-12, 0.5, 13)
THETAS = [*TAILS.tolist(), *(1 - TAILS[:-1]).tolist()]


@pytest.fixture(autouse=True)
def many_digits():
    with mp.workdps(80):
        yield


def exact_offsets(theta):
    """The roots of (1 − λ)² − λ² = θ((1 − λ)² + λ²), which is RelSim = θ on the axis."""
    theta = mp.mpf(theta)
    roots = mp.polyroots([2 * theta, 2 - 2 * theta, theta - 1], maxsteps=500, extraprec=300)
    return sorted(root.real for root in roots)


def close_to(exact):
    return pytest.approx([float(value) for value in exact], rel=1e-14, abs=0)


@pytest.mark.parametrize("theta", THETAS)
def test_poles_and_ball_against_high_precision(theta):
    far, near = exact_offsets(theta)
    assert rg.pole_offsets(theta) == close_to([far, near])
    w_plus, w_minus = np.array([0, -1.25, 7.5]), np.array([0.3, 2.0, 7.5 - 1e-9])
    axis = mp.matrix(w_minus) - mp.matrix(w_plus)
    ball = rg.accept_ball(w_plus, w_minus, theta)
    assert ball.center == close_to(mp.matrix(w_plus) + axis * (far + near) / 2)
    assert [ball.radius] == close_to([mp.norm(axis) * (near - far) / 2])


def test_the_printed_near_pole_would_fail():
    theta = 1e-12
    printed = (theta - 1 + np.sqrt(1 - theta**2)) / (2 * theta)
    assert abs(printed / exact_offsets(theta)[1] - 1) > 1e-6


@pytest.mark.parametrize("theta", THETAS)
def test_kinds_on_both_sides_of_the_cone(theta):
    model, cosine = rg.PrototypeModel([[0, 0], [3, 0]], [0, 1]), mp.mpf(theta)
    rim = float(mp.mpf(1.5) * mp.sqrt(1 - cosine**2) / cosine)
    X = [[1.5, rim * (1 - 1e-12)], [1.5, rim * (1 + 1e-12)]]
    X += [[0.75, rim / 2 * (1 + 1e-12)], [2.0, rim * 2 / 3 * (1 - 1e-12)]]
    expected = []
    for x, h in X:
        s, h = mp.mpf(min(x, 3 - x)), mp.mpf(h)
        near, far = s**2 + h**2, (3 - s) ** 2 + h**2
        kind = "borderline" if s / mp.sqrt(near) > cosine else "outlier"
        expected.append("accepted" if (far - near) / (far + near) >= cosine else kind)
    assert expected[:2] == ["borderline", "outlier"]
    assert model.explain(X, theta).kind.tolist() == expected


def exact_relsim(model, x):
    omega = mp.matrix(model.omega.tolist())
    d = [mp.norm(omega * (mp.matrix(x) - mp.matrix(w))) ** 2 for w in model.prototypes]
    winner = model.labels[d.index(min(d))]
    far = min(value for value, label in zip(d, model.labels, strict=True) if label != winner)
    return float((far - min(d)) / (far + min(d)))


@pytest.mark.parametrize("shift", [0, 1e6])
def test_relsim_keeps_its_digits_near_and_far(shift):
    rng = np.random.default_rng(0)
    omega = np.eye(3) + 0.2 * rng.normal(size=(3, 3))
    model = rg.PrototypeModel(rng.normal(size=(4, 3)) + shift, [0, 1, 2, 0], omega)
    X = model.prototypes[1] + np.geomspace(1e-7, 1e12, 60)[:, None] * rng.normal(size=(60, 3))
    assert model.relsim(X) == pytest.approx([exact_relsim(model, x) for x in X], rel=1e-12, abs=0)


@pytest.mark.parametrize("shift", [0, 1e6])
def test_relsim_keeps_its_digits_beside_the_boundary(shift):
    rng = np.random.default_rng(1)
    model = rg.PrototypeModel(rng.normal(size=(2, 4)) + shift, [0, 1], rng.normal(size=(4, 4)))
    w, rival = model.prototypes
    X = w + (0.5 - np.geomspace(1e-13, 0.1, 40))[:, None] * (rival - w)
    assert model.relsim(X) == pytest.approx([exact_relsim(model, x) for x in X], rel=1e-12, abs=0)


@pytest.mark.parametrize("theta", [0, 1, -0.5, 1.5, np.nan, np.inf, "0.5", None, True, [0.5]])
def test_theta_out_of_range_is_named_everywhere(theta):
    model = rg.PrototypeModel([[0], [1]], [0, 1])
    for call in (
        lambda: rg.pole_offsets(theta),
        lambda: rg.accept_ball([0], [1], theta),
        lambda: model.explain([[0]], theta),
        lambda: model.attributions([[0]], theta),
        lambda: model.counterfactual([[0]], theta),
    ):
        with pytest.raises(ValueError, match="^theta must") as error:
            call()
        assert str(error.value).endswith(repr(theta))


@pytest.mark.parametrize(
    "w_plus, w_minus, message",
    [
        ([1, 2], [1, 2], r"must differ, got \[1. 2.\]"),
        ([1, 2], [1], r"w_minus must have 2 features.*\(1,\)"),
        ([np.nan], [1], r"w_plus must be finite, got nan"),
        ([[1]], [2], r"w_plus must be 1-dimensional"),
        ([-1e308], [1e308], "must fit in floating point"),
    ],
)
def test_bad_prototypes_are_named(w_plus, w_minus, message):
    with pytest.raises(ValueError, match=message):
        rg.accept_ball(w_plus, w_minus, 0.5)


def test_a_pole_at_infinity_is_refused():
    with pytest.raises(ValueError, match="theta must be large enough"):
        rg.pole_offsets(1e-310)
