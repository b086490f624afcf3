"""The paper's experiments against plain loops over the definitions."""

import itertools
import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import binomtest

import reject_geometry as rg
from reject_geometry._search import Search

KINDS = "accepted", "borderline", "outlier"
THETA = 0.7


def verdict(model, x, theta):
    """The kind and the class of one row, from RelSim and the angle of Lemma 1."""
    offsets = [model.omega @ (x - w) for w in model.prototypes]
    squares = [offset @ offset for offset in offsets]
    plus, *rest = sorted(range(len(squares)), key=squares.__getitem__)
    minus = next(i for i in rest if model.labels[i] != model.labels[plus])
    if squares[minus] - squares[plus] >= theta * (squares[minus] + squares[plus]):
        return "accepted", model.labels[plus]
    axis = offsets[plus] - offsets[minus]
    between = offsets[plus] @ axis > theta * math.sqrt(squares[plus] * (axis @ axis))
    return "borderline" if between else "outlier", model.labels[plus]


def world(features=4, rank=4, labels="abac", rows=30, seed=0):
    """A model and rows near its prototypes, with features in very different units."""
    rng = np.random.default_rng(seed)
    units, labels = 10.0 ** np.arange(features), np.array(list(labels))
    prototypes = rng.normal(size=(len(labels), features))
    near = rng.integers(len(labels), size=rows)
    X = prototypes[near] + 0.35 * rng.normal(size=(rows, features))
    omega = rng.normal(size=(rank, features))
    model = rg.PrototypeModel(prototypes * units, labels, omega / units)
    return model, X * units, np.where(rng.random(rows) < 0.2, "a", labels[near])


def pairs(model, X):
    """Each accepted row, with the accepted rows of other classes."""
    verdicts = [(x, *verdict(model, x, THETA)) for x in X]
    accepted = [(x, label) for x, kind, label in verdicts if kind == "accepted"]
    return [(x, [z for z, other in accepted if other != own]) for x, own in accepted]


def enumerated(model, X, perturb):
    """The exact shares, if ``perturb(x, partner)`` lists equally likely outcomes."""
    shares = []
    for x, partners in pairs(model, X):
        kinds = [verdict(model, p, THETA)[0] for z in partners for p in perturb(x, z)]
        shares.append([kinds.count(kind) / len(kinds) for kind in KINDS[1:]])
    return np.mean(shares, axis=0)


def crossed(sets):
    return lambda x, z: [np.where([i in chosen for i in range(len(x))], z, x) for chosen in sets]


def noisy(model, X, sigma, choose, repeats=100):
    """The shares under noise in the features ``choose(rng)``, and the number of draws."""
    rng, kinds, spread = np.random.default_rng(1), [], X.std(axis=0)
    for (x, _), _ in itertools.product(pairs(model, X), range(repeats)):
        x = x.copy()
        for feature in choose(rng):
            x[feature] += rng.normal(0, sigma * spread[feature])
        kinds.append(verdict(model, x, THETA)[0])
    return [kinds.count(kind) / len(kinds) for kind in KINDS[1:]], len(kinds)


def agree(shares, index, draws, exact):
    found = shares.borderline[index], shares.outlier[index]
    tests = (binomtest(round(f * draws), draws, p) for f, p in zip(found, exact, strict=True))
    return all(test.pvalue > 1e-4 for test in tests)


def agree_sampled(shares, index, draws, sampled, sampled_draws):
    found = np.array([shares.borderline[index], shares.outlier[index]])
    pooled = (found * draws + np.multiply(sampled, sampled_draws)) / (draws + sampled_draws)
    error = np.sqrt(pooled * (1 - pooled) * (1 / draws + 1 / sampled_draws))
    return np.all(np.abs(found - sampled) <= 4 * error)


@pytest.mark.parametrize("rank", [1, 4])
def test_kinds_by_threshold_counts_as_a_loop_does(rank):
    model, X, y = world(rank=rank, rows=60)
    result = rg.kinds_by_threshold(model, X, y, thetas=[0.9, 0.2, 0.6])
    assert result.thetas.tolist() == [0.2, 0.6, 0.9]
    for i, theta in enumerate(result.thetas):
        kinds, predicted = np.array([verdict(model, x, theta) for x in X]).T
        assert [getattr(result, kind)[i] for kind in KINDS] == [sum(kinds == k) for k in KINDS]
        assert result.accuracy[i] == np.mean((predicted == y)[kinds == "accepted"])


@pytest.mark.parametrize("rule", ["pair", "hull"])
def test_kinds_by_threshold_searches_once_and_agrees_with_explain(rule, monkeypatch):
    model, X, y = world(rows=60)
    searches, blocks = [], Search.blocks
    monkeypatch.setattr(Search, "blocks", lambda *given: searches.append(1) or blocks(*given))
    result = rg.kinds_by_threshold(model, X, y, rule=rule)
    assert len(searches) == 1
    for i, theta in enumerate(result.thetas):
        counts = {kind: getattr(result, kind)[i] for kind in KINDS}
        assert counts == model.explain(X, theta, rule=rule).counts


def test_accuracy_counts_a_tie_as_accepted_and_is_nan_without_rows():
    model, X = rg.PrototypeModel([[0], [3]], [0, 1]), [[1.0]]
    result = rg.kinds_by_threshold(model, X, [0], thetas=[model.relsim(X)[0], 0.99])
    np.testing.assert_array_equal(result.accuracy, [1, np.nan])
    assert rg.kinds_by_threshold(model, X).accuracy is None


def test_every_experiment_follows_the_rule():
    corners = np.array([[0, 0], [2, 0], [1, math.sqrt(3)]])
    model, center = rg.PrototypeModel(corners, list("abc")), [corners.mean(axis=0)]
    for rule, kind in ("pair", "outlier"), ("hull", "borderline"):
        assert getattr(rg.kinds_by_threshold(model, center, thetas=[0.9], rule=rule), kind) == [1]
        assert rg.projection(model, center, 0.9, rule=rule).explanation.kind == [kind]
        around = rg.regions(model, 0.9, rule=rule, extent=(0.99, 1.01, 0.57, 0.58), resolution=2)
        assert (around.kind == kind).all()
    for experiment in rg.perturbation_table, rg.feature_profile:
        pair, hull = (
            experiment(model, corners, 0.9, repeats=200, rule=r) for r in ("pair", "hull")
        )
        assert hull.noise.outlier.sum() < pair.noise.outlier.sum()


@pytest.mark.parametrize("labels", ["ab", "abc", "aabbc"])
def test_a_projection_of_rank_two_keeps_the_distances(labels):
    model, X, y = world(rank=2, labels=labels)
    result = rg.projection(model, X, THETA, y)
    expected = cdist(X @ model.omega.T, model.prototypes @ model.omega.T)
    np.testing.assert_allclose(cdist(result.points, result.prototypes), expected)
    assert not result.flat
    np.testing.assert_array_equal(result.wrong, y != [verdict(model, x, THETA)[1] for x in X])


def test_a_projection_keeps_two_prototypes_apart_and_ignores_units():
    model, X, _ = world(labels="ab")
    result = rg.projection(model, X, THETA)
    half = np.linalg.norm(model.omega @ (model.prototypes[0] - model.prototypes[1])) / 2
    np.testing.assert_allclose(result.prototypes, [[-half, 0], [half, 0]], atol=1e-12)
    scale = np.array([3, 0.01, 50, 1])
    rescaled = rg.projection(model.with_scaler([7] * 4, scale), X * scale + 7, THETA)
    np.testing.assert_allclose(rescaled.points, result.points, atol=1e-9)


def test_a_projection_of_rank_one_is_flat():
    model, X, _ = world(rank=1)
    square = rg.PrototypeModel(model.prototypes, model.labels, np.outer([1, 2, 3], model.omega))
    for result in rg.projection(model, X, THETA), rg.projection(square, X, THETA):
        assert result.flat
        assert not result.points[:, 1].any()


@pytest.mark.parametrize("with_rows", [True, False])
@pytest.mark.parametrize("labels", ["ab", "abcab"])
@pytest.mark.parametrize(
    ("features", "rank", "space"),
    [(2, 2, "input"), (2, 1, "input"), (1, 1, "model"), (4, 1, "model"), (4, 2, "model")],
)
def test_regions_match_the_definition_on_the_grid(features, rank, space, labels, with_rows):
    model, X, _ = world(features, rank, labels)
    result = rg.regions(model, THETA, X if with_rows else None, resolution=20)
    omega = model.omega if space == "input" else np.eye(2)[:rank]
    drawn = rg.PrototypeModel(result.rows.prototypes, model.labels, omega)
    assert result.space == space
    for (i, y), (j, x) in itertools.product(enumerate(result.ys), enumerate(result.xs)):
        assert (result.kind[i, j], result.prediction[i, j]) == verdict(drawn, [x, y], THETA)
    if with_rows:
        assert [verdict(drawn, p, THETA) for p in result.rows.points] == [
            verdict(model, x, THETA) for x in X
        ]


def test_a_slice_feels_the_prototypes_that_lie_off_it():
    prototypes = [[-3, 0, 0.5], [3, 0, 0.5], [0, -2, -0.5], [0, 2, -0.5]]
    model = rg.PrototypeModel(prototypes, list("abcd"))
    result = rg.regions(model, THETA, extent=(-4.1, 4, -3.1, 3), resolution=25)
    assert result.space == "slice"
    expected = [
        [verdict(model, np.array([x, y, 0]), THETA)[0] for x in result.xs] for y in result.ys
    ]
    assert result.kind.tolist() == expected
    assert set(result.kind.flat) == set(KINDS)


def test_the_table_matches_enumeration_and_a_loop():
    model, X, _ = world(rows=18)
    table = rg.perturbation_table(model, X, THETA, sigmas=[0.5, 2])
    draws = 1000 * table.n_accepted
    assert (table.ks.tolist(), table.n_accepted) == ([1, 2, 3, 4], len(pairs(model, X)))
    for k, alpha in (1, 0.44), (3, 0.52):
        mixed = enumerated(model, X, lambda x, z, alpha=alpha: [alpha * x + (1 - alpha) * z])
        swapped = enumerated(model, X, crossed(list(itertools.combinations(range(4), k))))
        assert agree(table.interpolation, k - 1, draws, mixed)
        assert agree(table.crossover, k - 1, draws, swapped)
        for column, sigma in enumerate([0.5, 2]):
            looped = noisy(model, X, sigma, lambda rng, k=k: rng.choice(4, k, replace=False))
            assert agree_sampled(table.noise, (k - 1, column), draws, *looped)
    # The comparisons can fail: the last references are those of other cells.
    assert not agree(table.crossover, 0, draws, swapped)
    assert not agree_sampled(table.noise, (2, 0), draws, *looped)


def test_the_table_repeats_itself_and_prints_its_numbers():
    model, X, _ = world(features=7, rank=7)
    first, again, other = (
        rg.perturbation_table(model, X, THETA, repeats=5, rng=r) for r in (0, 0, 1)
    )
    assert str(first) == str(again) != str(other)
    cells = [cell.strip() for cell in str(first).splitlines()[-1].strip("|").split("|")]
    borderline, outlier = 100 * first.noise.borderline[4, 1], 100 * first.noise.outlier[4, 1]
    assert (len(cells), cells[0], cells[4]) == (8, "5", f"{borderline:.1f} / {outlier:.1f}")


@pytest.mark.parametrize("use_omega", [True, False])
def test_the_profile_matches_enumeration_and_a_loop(use_omega):
    model, X, _ = world(rows=18)
    profile = rg.feature_profile(model, X, THETA, sigma=2, use_omega=use_omega, repeats=1000)
    standard = model.omega @ np.diag(X.std(axis=0))
    matrix = standard.T @ standard
    np.testing.assert_allclose(profile.relevance, np.diag(matrix) / np.trace(matrix))
    if not use_omega:
        model = rg.PrototypeModel(model.prototypes, model.labels, np.diag(1 / X.std(axis=0)))
    draws = 1000 * len(pairs(model, X))
    for feature in range(4):
        assert agree(profile.crossover, feature, draws, enumerated(model, X, crossed([[feature]])))
        looped = noisy(model, X, 2, lambda rng, feature=feature: [feature])
        assert agree_sampled(profile.noise, feature, draws, *looped)


def test_a_constant_feature_is_irrelevant_and_rows_stay_untouched():
    model = rg.PrototypeModel([[0, 0.1], [2, 0.1]], ["a", "b"])
    X = np.array([[0, 0.1], [2, 0.1], [2.1, 0.1]])
    X.flags.writeable = False
    profile = rg.feature_profile(model, X, THETA, use_omega=False)
    assert (profile.relevance[1], profile.noise.outlier[1]) == (0, 0)
    assert rg.perturbation_table(model, X, THETA, repeats=1).n_accepted == 3


MODEL, ROWS = rg.PrototypeModel([[0, 0], [2, 0]], ["a", "b"]), [[0, 0], [2, 0.5]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rg.kinds_by_threshold(rg.GMLVQ(), ROWS), "model_, got a GMLVQ"),
        (lambda: rg.kinds_by_threshold(MODEL, ROWS, [0, 1]), "y must hold some of the model's"),
        (lambda: rg.kinds_by_threshold(MODEL, ROWS, ["a"]), "y must have shape"),
        (lambda: rg.kinds_by_threshold(MODEL, ROWS, thetas=[]), "thetas must hold"),
        (lambda: rg.kinds_by_threshold(MODEL, ROWS, thetas=[0.5, 1]), "thetas must be.*got 1"),
        (lambda: rg.projection(MODEL, np.empty((0, 2)), 0.5), "at least one row"),
        (lambda: rg.projection(MODEL, [[0, np.nan]], 0.5), "X must be finite"),
        (lambda: rg.regions(MODEL, 0.5, resolution=10**6), "resolution must be .* to 2,000"),
        (lambda: rg.regions(MODEL, 0.5, extent=(0, 1, 1, 0)), "extent must be"),
        (lambda: rg.regions(MODEL, 0.5, y=["a"]), "y must come with"),
        (lambda: rg.perturbation_table(MODEL, ROWS, 0.99), "theta must be low enough"),
        (lambda: rg.perturbation_table(MODEL, ROWS, 0.5, sigmas=[1, 0]), "sigmas must be positive"),
        (lambda: rg.perturbation_table(MODEL, ROWS, 0.5, repeats=0), "repeats must be"),
        (lambda: rg.feature_profile(MODEL, ROWS, 0.5, sigma=np.nan), "sigma must be positive"),
        (lambda: rg.feature_profile(MODEL, ROWS, 0.5, rule="cone"), "rule must be"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
