import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import multivariate_normal, norm

from rejectbounds import worlds


def test_chow_risk_equals_the_integral_along_the_axis():
    def cost(x):
        first, second = 0.7 * norm.pdf(x + 1), 0.3 * norm.pdf(x - 1)
        return min(first, second, 0.15 * (first + second))

    world = worlds.two_gaussians(3, separation=2, prior=0.3)
    assert world.chow_risk(0.15) == pytest.approx(quad(cost, -9, 9, limit=200)[0], abs=2e-4)


def test_posterior_follows_bayes_rule():
    means, covariances = [[0, 0], [1, 2], [3, 0]], [[[2, 1], [1, 1]], np.eye(2), np.diag([1, 9])]
    world = worlds.GaussianMixture(means, list("aba"), weights=[1, 2, 3], covariances=covariances)
    X = np.random.default_rng(0).normal(size=(20, 2))
    joint = [(i + 1) * multivariate_normal(means[i], covariances[i]).pdf(X) for i in range(3)]
    assert world.posterior(X)[:, 1] == pytest.approx(joint[1] / sum(joint))


@pytest.mark.parametrize("name", worlds.NAMES[:-2])
def test_sampled_labels_show_the_bayes_risk(name):
    world = worlds.named(name)
    X, y = world.sample(100_000)
    observed = np.mean(world.classes[world.posterior(X).argmax(axis=1)] != y)
    assert observed == pytest.approx(world.bayes_risk(), abs=4 * np.sqrt(observed / len(y)))


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: worlds.named("moon"), "two_gaussians"),
        (lambda: worlds.Population([[1], [2]], [0, 0]), "two classes"),
        (lambda: worlds.Population([[1], [2]], [0, 1, 1]), "a row for each"),
        (lambda: worlds.GaussianMixture([[0], [1]], [0, 1], covariances=-1), "positive definite"),
        (lambda: worlds.GaussianMixture([[0], [1]], [0, 1], weights=[1, 0]), "weights"),
    ],
)
def test_bad_worlds_are_refused(build, cause):
    with pytest.raises(ValueError, match=cause):
        build()
