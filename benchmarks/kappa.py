"""How near ``kappa="auto"`` comes to the best fixed share, and what it costs.

    python benchmarks/kappa.py [--segment segment.npz] [--cache FOLDER] [--orders 12]

The ladder and the fixed shares get the same random orders of the rows. With a cache, another
ladder costs new fits only at new training sizes.
"""

import argparse
import time
import warnings
from functools import partial

import numpy as np
from common import print_table, seconds
from joblib import Memory
from sklearn import datasets
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import reject_geometry as rg
import rejectbounds as rb
from rejectbounds._core.checks import CHECKS
from rejectbounds._models.ladder import ladder
from rejectbounds._models.strengths import output_to_certify

SHARES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
CLAIM = {"reject_cost": 0.2}
DELTA = 0.05
LEARNERS = {
    "GMLVQ": make_pipeline(StandardScaler(), rg.GMLVQ(random_state=0)),
    "forest": ExtraTreesClassifier(40, random_state=0),
}


def cohort(n, seed):
    """Of ten features, four are 1.25 higher in the 30% who are ill."""
    rng = np.random.default_rng(seed)
    ill = rng.random(n) < 0.3
    return rng.normal(size=(n, 10)) + 1.25 * np.outer(ill, np.arange(10) < 4), ill.astype(int)


def data_sets(segment):
    for name in ("breast_cancer", "wine", "digits"):
        yield name, *getattr(datasets, f"load_{name}")(return_X_y=True)
    if segment:
        with np.load(segment) as file:
            yield "segment", file["X"], file["y"]
    yield "cohort of 1,000", *cohort(1000, 0)
    yield "moons", *datasets.make_moons(600, noise=0.25, random_state=0)
    clusters = {"n_informative": 8, "class_sep": 1.5, "random_state": 0}
    yield "clusters", *datasets.make_classification(3000, 20, **clusters)
    yield "circles", *datasets.make_circles(350, noise=0.15, factor=0.5, random_state=0)
    yield "blobs", *datasets.make_blobs(1200, 12, centers=5, cluster_std=7, random_state=0)


def held_out(X, y, learner, order, n_train):
    rows = np.random.default_rng(order).permutation(len(y))
    training, rest = rows[:n_train], rows[n_train:]
    model = LEARNERS[learner].fit(X[training], y[training])
    return y[rest], output_to_certify(model, X[rest], np.unique(y), "threshold")


def bound_of(y, output, delta):
    return rb.certify(y, **output, **CLAIM, confidence=1 - delta, overrule=CHECKS).bound


def compared(segment, orders, memory):
    scored, certified = memory.cache(held_out), memory.cache(bound_of)

    def bounds(X, y, learner, n_train, share=1.0):
        outputs = (scored(X, y, learner, order, n_train) for order in range(orders))
        return [certified(*it, DELTA * share) for it in outputs]

    for name, X, y in data_sets(segment):
        for learner in LEARNERS:
            at = partial(bounds, X, y, learner)
            fixed = {kappa: np.mean(at(round(kappa * len(y)))) for kappa in SHARES}
            auto = np.min([at(*rung) for rung in ladder(len(y), CLAIM)], axis=0).mean()
            yield f"{name}, {learner}", fixed, auto


def print_bounds(results):
    rows, excesses = [], []
    for name, fixed, auto in results:
        best = min(fixed, key=fixed.get)
        excesses.append([it / fixed[best] - 1 for it in (auto, fixed[0.7])])
        at_best = f"{fixed[best]:.4f} ({best})"
        rows.append([name, f"{fixed[0.7]:.4f}", at_best, f"{auto:.4f}", f"{excesses[-1][0]:+.1%}"])
    print_table(["Data, learner", "κ = 0.7", "Best fixed κ", "auto", "Above the best"], rows)
    for name, excess in zip(("auto", "κ = 0.7"), np.transpose(excesses), strict=True):
        print(f"{name}: {excess.mean():.1%} above the best on average, {excess.max():.1%} at worst")


def print_cohort():
    claims = {"min_sensitivity": 0.9, "min_specificity": 0.9}
    for kappa in ("auto", 0.7):
        studies = [rb.study(*cohort(300, seed), kappa=kappa, **claims) for seed in range(20)]
        print(f"300 patients, κ = {kappa}: {sum(bool(it.certificate) for it in studies)} of 20")


def print_times(segment):
    def cost(call, kappa):
        return seconds(partial(call, kappa), repeats=3, clock=time.process_time)

    def fit(learner, X, y, kappa):
        rb.RejectClassifier(learner, kappa=kappa, overrule=CHECKS, **CLAIM).fit(X, y)

    def study(X, y, kappa):
        rb.study(X, y, kappa=kappa, overrule=CHECKS)

    def ratios(X, y):
        calls = [partial(fit, it, X, y) for it in LEARNERS.values()] + [partial(study, X, y)]
        return [f"{cost(call, 'auto') / cost(call, 0.7):.1f}" for call in calls]

    rows = ([name, *ratios(X, y)] for name, X, y in data_sets(segment))
    print_table(["Time over that at κ = 0.7", *LEARNERS, "study"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--segment", help="the UCI image segmentation data, as X and y")
    parser.add_argument("--cache", help="a folder for the scores of each training size")
    parser.add_argument("--orders", type=int, default=12)
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    print_bounds(compared(given.segment, given.orders, Memory(given.cache, verbose=0)))
    print_cohort()
    print_times(given.segment)
