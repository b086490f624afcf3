import numpy as np
import pytest
from scipy.optimize import minimize

import reject_geometry as rg

TRIANGLE = rg.PrototypeModel([[0, 1], [-(0.75**0.5), -0.5], [0.75**0.5, -0.5]], ["x", "y", "z"])


def squared_distance_to_hull(point, corners):
    """By a general solver, over the convex weights."""
    offsets = corners - point
    gram = offsets @ offsets.T / (offsets[0] @ offsets[0])
    best = minimize(
        lambda a: (a @ gram @ a, 2 * gram @ a),
        np.full(len(corners), 1 / len(corners)),
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * len(corners),
        constraints={"type": "eq", "fun": lambda a: a.sum() - 1, "jac": np.ones_like},
        tol=1e-12,
    )
    return best.fun * (offsets[0] @ offsets[0])


def by_definition(model, x, theta):
    images, point = model.project(model.prototypes), model.omega @ x
    d = ((images - point) ** 2).sum(axis=1)
    nearest = {}
    for index in np.argsort(d):
        nearest.setdefault(model.labels[index], index)
    contenders = [j for j in nearest.values() if (d[j] - d.min()) / (d[j] + d.min()) < theta]
    names = tuple(model.labels[contenders].tolist())
    if len(contenders) == 1:
        return "accepted", names
    amid = squared_distance_to_hull(point, images[contenders]) < (1 - theta**2) * d.min()
    return "borderline" if amid else "outlier", names


@pytest.mark.parametrize(
    "classes, each, rank, theta", [(3, 1, 2, 0.9), (5, 2, 4, 0.6), (9, 1, 3, 0.8)]
)
def test_the_rule_against_a_general_solver(classes, each, rank, theta):
    rng = np.random.default_rng(classes)
    labels = rng.permutation(np.repeat(list("abcdefghi")[:classes], each))
    model = rg.PrototypeModel(rng.normal(size=(len(labels), 4)), labels, rng.normal(size=(rank, 4)))
    X = rng.dirichlet([0.3] * len(labels), 250) @ model.prototypes + 0.3 * rng.normal(size=(250, 4))
    hull, pair = model.explain(X, theta, rule="hull"), model.explain(X, theta)
    found = list(zip(hull.kind, hull.candidates, strict=True))
    assert found == [by_definition(model, x, theta) for x in X]
    changed = hull.kind != pair.kind
    assert set(pair.kind[changed]) == {"outlier"} and set(hull.kind[changed]) == {"borderline"}


@pytest.mark.parametrize("theta", [1e-12, 0.3, 0.85, 1 - 1e-12])
@pytest.mark.parametrize("each", [1, 3])
def test_with_two_classes_the_rules_agree(each, theta):
    rng = np.random.default_rng(each)
    model = rg.PrototypeModel(rng.normal(size=(2 * each, 2)), [0, 1] * each)
    X = 2 * rng.normal(size=(2000, 2))
    hull, pair = model.explain(X, theta, rule="hull"), model.explain(X, theta)
    assert (hull.kind == pair.kind).all() and hull.candidates == pair.candidates


def test_for_two_prototypes_the_definition_itself_is_the_papers_rule():
    model = rg.PrototypeModel([[0, 0], [3, 1]], [0, 1])
    X = np.random.default_rng(0).normal([1.5, 0.5], size=(150, 2))
    assert [by_definition(model, x, 0.7)[0] for x in X] == model.explain(X, 0.7).kind.tolist()


@pytest.mark.parametrize("theta", [1e-12, 0.86, 0.87, 1 - 1e-12])
def test_the_centre_of_three_classes_is_borderline_among_all_three(theta):
    paper = "outlier" if theta > 0.75**0.5 else "borderline"
    assert TRIANGLE.explain([[0, 0]], theta).kind.tolist() == [paper]
    found = TRIANGLE.explain([[0, 0]], theta, rule="hull")
    assert found.kind.tolist() == ["borderline"] and sorted(found.candidates[0]) == ["x", "y", "z"]


def test_a_row_far_above_the_centre_is_an_outlier():
    lifted = rg.PrototypeModel(np.c_[TRIANGLE.prototypes, [0, 0, 0]], TRIANGLE.labels)
    # At height h, h² < (1 − θ²)(1 + h²) ends at h = 0.75 for θ = 0.8.
    X = [[0, 0, 0.75 - 1e-9], [0, 0, 0.75 + 1e-9], [0, 0, 1e9]]
    assert lifted.explain(X, 0.8, rule="hull").kind.tolist() == ["borderline", "outlier", "outlier"]
