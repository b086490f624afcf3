"""The time of `RejectClassifier.decide`, in units of one run of the model that it wraps."""

from functools import partial

import numpy as np
from common import print_table, seconds
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.svm import SVC

import reject_geometry as rg
import rejectbounds as rb

FOREST = RandomForestClassifier(30, min_samples_leaf=5, random_state=0)
MODELS = {
    "forest": FOREST,
    "forest with a tuned cut-off": TunedThresholdClassifierCV(FOREST, cv=2),
    "boosting": HistGradientBoostingClassifier(max_iter=50, random_state=0),
    "GMLVQ": rg.GMLVQ(5, random_state=0),
    "SVC, which must run twice": SVC(),
}


def rows(n, seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=n)
    return rng.normal(y[:, None], size=(n, 5)), y


def measured(name, estimator, X):
    model = rb.RejectClassifier(estimator, reject_cost=0.2).fit(*rows(1000, 0))
    once = seconds(partial(model.estimator_.predict, X), 3)
    decide = seconds(partial(model.decide, X), 3)
    return name, f"{1000 * once:.1f}", f"{1000 * decide:.1f}", f"{decide / once:.2f}"


if __name__ == "__main__":
    X, _ = rows(20_000, 1)
    header = ["20,000 rows", "predict (ms)", "decide (ms)", "ratio"]
    print_table(header, (measured(name, estimator, X) for name, estimator in MODELS.items()))
