import dataclasses
import sys

import clarabel
import numpy as np
import pytest
from scipy import sparse

import reject_geometry as rg
from reject_geometry._counterfactual import sparse as l1_solver

METRICS = ["model", "euclidean", "l1"]
PAIR = rg.PrototypeModel([[0, 0], [3, 0]], ["a", "b"])


def random_model(rng, classes=3, each=2, features=5, rank=5):
    labels = rng.permutation(np.repeat(np.arange(classes), each))
    omega = rng.normal(size=(features, rank)) @ rng.normal(size=(rank, features))
    return rg.PrototypeModel(rng.normal(size=(len(labels), features)), labels, omega)


def conic_optimum(model, x, theta, metric, target=None, frozen=()):
    """The best over the prototypes of a textbook cone program in (change, bounds)."""
    free = np.setdiff1d(np.arange(len(x)), frozen)
    omega, n = model.omega[:, free], len(free)
    images, image = model.project(model.prototypes), model.omega @ x
    if metric == "l1":
        costs = np.r_[np.zeros(n), np.ones(n)]
        norm = np.block([[np.eye(n), -np.eye(n)], [-np.eye(n), -np.eye(n)]])
        norm_cone = clarabel.NonnegativeConeT(2 * n)
    else:
        costs, weights = np.r_[np.zeros(n), 1], omega if metric == "model" else np.eye(n)
        norm = -np.vstack([costs, np.c_[weights, np.zeros(len(weights))]])
        norm_cone = clarabel.SecondOrderConeT(len(norm))
    inside = np.zeros((len(omega) + 1, len(costs)))
    inside[1:, :n] = -omega
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    best = np.inf
    for own, label in zip(images, model.labels, strict=True):
        if target not in (None, label):
            continue
        balls = [rg.accept_ball(own, rival, theta) for rival in images[model.labels != label]]
        solution = clarabel.DefaultSolver(
            sparse.csc_matrix((len(costs), len(costs))),
            costs,
            sparse.csc_matrix(np.vstack([norm] + [inside] * len(balls))),
            np.hstack([np.zeros(len(norm))] + [np.r_[b.radius, image - b.center] for b in balls]),
            [norm_cone] + [clarabel.SecondOrderConeT(len(inside))] * len(balls),
            settings,
        ).solve()
        if "Infeasible" not in str(solution.status):
            best = min(best, solution.obj_val)
    return best


def assert_accepted(model, result):
    points = result.points[result.reachable]
    for batch in (points, points[::-1], points[1:], *points[:40, None]):
        assert (model.explain(batch, result.theta).kind == "accepted").all()
    assert (model.predict(result.points) == result.prediction).all()


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("theta", [0.02, 0.3, 0.85])
@pytest.mark.parametrize("classes, each, rank", [(2, 1, 5), (4, 3, 5), (3, 2, 2), (3, 2, 1)])
def test_distance_is_a_general_solvers_optimum(metric, theta, classes, each, rank):
    rng = np.random.default_rng([classes, rank, int(100 * theta)])
    model, X = random_model(rng, classes, each, rank=rank), 1.5 * rng.normal(size=(5, 5))
    for targets, frozen in ((None, []), (rng.integers(classes, size=5), []), ([1] * 5, [0, 3])):
        result = model.counterfactual(X, theta, metric, target=targets, frozen=frozen)
        wanted = [None] * 5 if targets is None else targets
        optimum = [
            conic_optimum(model, x, theta, metric, target, frozen)
            for x, target in zip(X, wanted, strict=True)
        ]
        assert result.distance == pytest.approx(optimum, rel=1e-6, abs=1e-7)
        changes = (result.points - X) @ (model.omega.T if metric == "model" else np.eye(5))
        lengths = np.linalg.norm(changes, ord=1 if metric == "l1" else 2, axis=1)
        assert lengths == pytest.approx(np.where(result.reachable, result.distance, 0))
        assert_accepted(model, result)
        if targets is not None:
            assert (result.prediction == targets)[result.reachable].all()


def test_the_answer_can_be_a_corner_of_two_balls():
    model = rg.PrototypeModel([[0, 0], [2, 1], [2, -1]], [0, 1, 2])
    ball, x = rg.accept_ball([0, 0], [2, 1], 0.5), np.array([3.0, 0.0])
    onto_one = ball.center + (x - ball.center) * ball.radius / np.linalg.norm(x - ball.center)
    assert model.relsim([onto_one])[0] < 0.49
    corner = ball.center[0] + np.sqrt(ball.radius**2 - ball.center[1] ** 2)
    assert model.counterfactual([x], 0.5, target=0).points[0] == pytest.approx([corner, 0])


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("scale, shift", [(1e-6, 0), (1e6, 0), (1, 1e6), (1e-100, 0), (1e100, 0)])
def test_scaling_and_shifting_the_data_do_the_same_to_the_answer(metric, scale, shift):
    rng = np.random.default_rng(1)
    model, X = random_model(rng), 2 * rng.normal(size=(8, 5))
    moved = rg.PrototypeModel(model.prototypes * scale + shift, model.labels, model.omega)
    result = moved.counterfactual(X * scale + shift, 0.6, metric)
    expected = model.counterfactual(X, 0.6, metric).distance
    assert result.distance / scale == pytest.approx(expected, rel=1e-6)
    assert_accepted(moved, result)


@pytest.mark.parametrize("metric", METRICS)
def test_features_in_very_different_units(metric):
    rng = np.random.default_rng(2)
    standard, units = random_model(rng), np.geomspace(1e-3, 1e3, 5)
    model, X = standard.with_scaler(3 * units, units), 2 * rng.normal(size=(6, 5))
    result = model.counterfactual((X + 3) * units, 0.6, metric, target=0)
    optimum = [conic_optimum(model, x, 0.6, metric, target=0) for x in (X + 3) * units]
    assert result.distance == pytest.approx(optimum, rel=1e-6, abs=1e-7)
    assert_accepted(model, result)


def test_a_tiny_column_of_omega_is_no_loss_of_rank():
    model = rg.PrototypeModel([[0, 0], [0, 3e18]], [0, 1], [[1, 0], [0, 1e-18]])
    result = model.counterfactual([[0, 1.4e18]], 0.6, "euclidean")
    assert result.distance == pytest.approx([0.4e18])


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("theta", [1e-300, 1e-12, 1e-6, 1 - 1e-6, 1 - 1e-12, 1 - 2**-53])
def test_extreme_thresholds(metric, theta):
    result = PAIR.counterfactual([[2, 0]], theta, metric, target="a")
    assert result.distance == pytest.approx([2 - 3 * rg.pole_offsets(theta)[1]], rel=1e-7)
    assert_accepted(PAIR, result)
    rng = np.random.default_rng(3)
    model = random_model(rng, rank=3)
    result = model.counterfactual(rng.normal(size=(5, 5)), theta, metric, target=2)
    assert result.reachable.all()
    assert_accepted(model, result)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("rank", [2, 5])
def test_far_outliers(metric, rank):
    rng = np.random.default_rng(4)
    model = random_model(rng, rank=rank)
    X = np.outer([1e9, 1e10, 1e11, 1e20, 1e30], rng.normal(size=5))
    result = model.counterfactual(X, 0.7, metric)
    assert result.reachable.all()
    assert result.distance[1:3] == pytest.approx(10 * result.distance[:2], rel=1e-6)
    assert_accepted(model, result)


@pytest.mark.parametrize("metric", METRICS)
def test_close_prototypes_beside_a_distant_one(metric):
    model = rg.PrototypeModel([[0, 0], [3e-9, 0], [5, 5]], [0, 1, 2])
    result = model.counterfactual([[1.4e-9, 0]], 0.6, metric)
    assert result.distance / 1e-9 == pytest.approx([0.4], rel=1e-6)
    assert_accepted(model, result)


@pytest.mark.parametrize("metric", METRICS)
def test_rows_within_rounding_of_the_boundary(metric):
    rng = np.random.default_rng(5)
    model = random_model(rng, classes=2, each=1, features=8, rank=8)
    ball = rg.accept_ball(*model.project(model.prototypes), 0.7)
    rays = rng.normal(size=(40, 8))
    surface = ball.center + ball.radius * rays / np.linalg.norm(rays, axis=1, keepdims=True)
    X = np.linalg.solve(model.omega, surface.T).T
    result = model.counterfactual(X, 0.7, metric)
    assert 0 < np.count_nonzero(model.relsim(X) < 0.7) < len(X)
    assert result.distance.max() < 1e-9
    assert_accepted(model, result)


@pytest.mark.parametrize("metric", METRICS)
def test_accepted_rows_come_back_unchanged(metric):
    X = np.array([[0.1, -0.0], [1, 0], [3, 0]])  # the second has a RelSim of exactly 0.6
    result = PAIR.counterfactual(X, 0.6, metric)
    assert result.points.tobytes() == X.tobytes()
    assert not np.shares_memory(result.points, X)
    assert result.distance.tolist() == [0, 0, 0]
    assert result.prediction.tolist() == ["a", "a", "b"]


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("frozen", [[1, 4], (-1, 1), {1, 4}, [False, True, False, False, True]])
def test_frozen_features_keep_every_bit(metric, frozen):
    rng = np.random.default_rng(6)
    model, X = random_model(rng, rank=3), rng.normal(size=(4, 5))
    X[:, 1] = -0.0
    result = model.counterfactual(X, 0.9, metric, frozen=frozen)
    assert result.reachable.all() and result.distance.any()
    assert result.points[:, [1, 4]].tobytes() == X[:, [1, 4]].tobytes()


@pytest.mark.parametrize("metric", METRICS)
def test_unreachable_rows_are_reported(metric):
    X = [[1.4, 0], [1.4, 9], [0, 0]]
    for frozen, reachable in (([1], [True, False, True]), ([0, 1], [False, False, True])):
        result = PAIR.counterfactual(X, 0.6, metric, frozen=frozen)
        assert result.reachable.tolist() == reachable
        assert result.points[1].tolist() == X[1] and result.distance[1] == np.inf


def test_unreachable_although_each_ball_alone_is_reachable():
    model = rg.PrototypeModel([[0, 0], [2, 0], [-2, 0]], [0, 1, 2])
    assert rg.accept_ball([0, 0], [2, 0], 0.5).radius > 1.6
    result = model.counterfactual([[1, 1.6], [1, 1.3]], 0.5, "euclidean", target=0, frozen=[1])
    assert result.reachable.tolist() == [False, True]


def test_l1_leaves_most_features_exactly_as_they_were():
    rng = np.random.default_rng(7)
    model, X = random_model(rng, 2, 1, features=12, rank=2), 2 * rng.normal(size=(10, 12))
    changed = np.count_nonzero(model.counterfactual(X, 0.9, "l1").points != X, axis=1)
    assert changed.max() == 2


def test_the_model_metric_takes_the_shortest_way_back_to_the_input_space():
    rng = np.random.default_rng(8)
    model, X = random_model(rng, rank=2), rng.normal(size=(9, 5))
    changes = model.counterfactual(X, 0.9).points - X
    assert changes @ np.linalg.pinv(model.omega) @ model.omega == pytest.approx(changes)


def test_a_large_batch_agrees_with_its_rows_taken_apart():
    rng = np.random.default_rng(9)
    model, X = random_model(rng, 2, 2, features=40, rank=4), rng.normal(size=(8000, 40))
    result = model.counterfactual(X, 0.8, "euclidean")
    apart = model.counterfactual(X[::400], 0.8, "euclidean")
    assert result.distance[::400] == pytest.approx(apart.distance)
    assert result.reachable.all()
    assert_accepted(model, result)


def test_no_rows_and_a_frozen_result():
    result = PAIR.counterfactual(np.empty((0, 2)), 0.5, target="a")
    assert isinstance(result, rg.Counterfactuals) and result.points.shape == (0, 2)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.theta = 0.1


@pytest.mark.parametrize(
    "name, value",
    [
        ("X", [[np.nan, 0]]),
        ("X", [[1, 2, 3]]),
        ("X", [[1e60, 0]]),
        ("theta", 1),
        ("metric", "l2"),
        ("target", "c"),
        ("target", ["a", "b"]),
        ("frozen", [2]),
        ("frozen", [0.5]),
        ("frozen", [True]),
        ("frozen", "age"),
    ],
)
def test_bad_input_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} must"):
        PAIR.counterfactual(**{"X": [[1, 1]], "theta": 0.5, name: value})


def test_only_l1_needs_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "clarabel", None)
    assert PAIR.counterfactual([[1.4, 1]], 0.6, "euclidean").reachable.all()
    with pytest.raises(ImportError, match="conic"):
        PAIR.counterfactual([[0, 0]], 0.6, "l1")


def test_a_conic_solver_that_stops_early_is_reported(monkeypatch):
    monkeypatch.setattr(l1_solver, "_MAX_ITERATIONS", 1)
    with pytest.warns(RuntimeWarning, match="may not be the nearest"):
        result = PAIR.counterfactual([[1.4, 1]], 0.6, "l1")
    assert result.reachable.all()
    assert_accepted(PAIR, result)
