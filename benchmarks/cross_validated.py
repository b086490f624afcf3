"""How often a certificate from cross-validated scores is false for the model trained on all rows.

python benchmarks/cross_validated.py [TRIALS]
"""

import sys
import warnings

import numpy as np
from common import print_table
from scipy.stats import binomtest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import rejectbounds as rb
from rejectbounds._core.checks import CHECKS

ROWS, FOLDS, FEATURES, TRUTH_ROWS = 500, 5, 10, 10_000
MAX_ERROR, MIN_SENSITIVITY, DELTA = 0.1, 0.9, 0.05
SEPARATION = 2.5
LEARNERS = {
    "logistic regression": LogisticRegression(),
    "naive Bayes": GaussianNB(),
    "linear SVM": SVC(kernel="linear"),
    "decision tree, 10 rows a leaf": DecisionTreeClassifier(min_samples_leaf=10, random_state=0),
    "stochastic gradient descent": SGDClassifier(random_state=0),
}
WORLD = rb.worlds.two_gaussians(FEATURES, separation=SEPARATION)


def marker(model, X):
    """Positive where class 1 is predicted, and further from 0 where the model is surer."""
    if isinstance(model, SVC):
        return X @ model.coef_[0] + model.intercept_
    if hasattr(model, "decision_function"):
        return model.decision_function(X)
    return model.predict_proba(X)[:, 1] - 0.5


def broken(y, scores, served, chance_of_1):
    """Whether each of two promises from these scores is false for a model that gives `served`."""
    seen = dict(y_pred=(scores > 0).astype(int), rng=0, overrule=CHECKS)
    (threshold,) = rb.certify(y, abs(scores), max_error=MAX_ERROR, **seen).rejector.thresholds
    errors = np.where(served > 0, 1 - chance_of_1, chance_of_1)[abs(served) >= threshold]
    test = rb.diagnostic.certify(
        y, scores, min_sensitivity=MIN_SENSITIVITY, positive=1, direction="rising", overrule=CHECKS
    )
    missed = chance_of_1[served < test.cutoffs[0]].sum() / chance_of_1.sum()
    return errors.size > 0 and errors.mean() > MAX_ERROR, missed > 1 - MIN_SENSITIVITY


def trial(learner, rng):
    X, y = WORLD.sample(ROWS, rng)
    fresh, _ = WORLD.sample(TRUTH_ROWS, rng)
    chance_of_1 = 1 / (1 + np.exp(-SEPARATION * fresh[:, 0]))
    fold = np.arange(ROWS) % FOLDS
    scores = np.empty(ROWS)
    for k in range(FOLDS):
        model = clone(learner).fit(X[fold != k], y[fold != k])
        scores[fold == k] = marker(model, X[fold == k])
    refitted = clone(learner).fit(X, y)
    half = ROWS // 2
    of_half = clone(learner).fit(X[:half], y[:half])
    return (
        *broken(y, scores, marker(refitted, fresh), chance_of_1),
        *broken(y[half:], marker(of_half, X[half:]), marker(of_half, fresh), chance_of_1),
    )


def cell(count, trials):
    too_often = binomtest(count, trials, DELTA, alternative="greater").pvalue < 0.001
    return f"{count / trials:.1%}{' *' if too_often else ''}"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    rows = []
    for name, learner in LEARNERS.items():
        rng = np.random.default_rng(0)
        counts = np.sum([trial(learner, rng) for _ in range(trials)], axis=0)
        rows.append([name, *(cell(int(count), trials) for count in counts)])
    claims = ["error cap", "sensitivity"]
    header = ["Learner", *(f"{way}, {it}" for way in ("Cross-validated", "Split") for it in claims)]
    print_table(header, rows)
    print(f"False promises in {trials} trials. * is more than {DELTA:.0%}, at p < 0.001.")
