"""`RejectClassifier.decide` runs the model once, and still serves the model's own predictions."""

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils import all_estimators

import reject_geometry as rg
import rejectbounds as rb
from reject_geometry._search import Search
from rejectbounds._models.predictions import PREDICT_THE_STRONGEST

pytestmark = pytest.mark.filterwarnings("ignore")


def rows(n, seed, n_classes=2):
    rng = np.random.default_rng(seed)
    y = rng.integers(n_classes, size=n)
    return rng.normal(y[:, None], size=(n, 2)), np.array(["b", "a", "c"])[y]


def served(estimator, X, y, **settings):
    """The answers to the accepted rows, and the estimator's own predictions for those."""
    model = rb.RejectClassifier(estimator, reject_cost=0.9, overrule="copies", **settings)
    decided = model.fit(X, y).decide(X)
    assert decided.count() > 0.8 * len(X)
    return decided.compressed(), model.estimator_.predict(X)[~decided.mask]


@pytest.mark.parametrize(
    ("estimator", "settings", "core"),
    [
        (LogisticRegression(), {}, (LogisticRegression, "decision_function")),
        (RandomForestClassifier(5, max_depth=3), {}, (RandomForestClassifier, "predict_proba")),
        (make_pipeline(StandardScaler(), SVC()), {}, (StandardScaler, "transform")),
        (GaussianNB(), {"positive": "a", "min_npv": 0.8}, (GaussianNB, "_joint_log_likelihood")),
        (TunedThresholdClassifierCV(GaussianNB(), cv=2), {}, (GaussianNB, "predict_proba")),
        (rg.GMLVQ(), {}, (Search, "blocks")),
        (rg.GMLVQ(2), {"family": "prototype_threshold"}, (Search, "blocks")),
    ],
)
def test_each_row_goes_through_the_model_once(estimator, settings, core, monkeypatch):
    if "random_state" in estimator.get_params():
        estimator.set_params(random_state=0)
    model = rb.RejectClassifier(estimator, **settings).fit(*rows(300, 0))
    run, sizes = getattr(*core), []

    def counting(self, X, *others, **named):
        sizes.append(len(X))
        return run(self, X, *others, **named)

    monkeypatch.setattr(*core, counting)
    model.decide(rows(50, 1)[0])
    assert sizes == [50]


@pytest.mark.parametrize("name", sorted(PREDICT_THE_STRONGEST))
def test_the_predictions_read_off_the_scores_are_the_models_own(name, classifiers):
    estimator = classifiers[name]()
    quick = {"n_estimators": 4, "max_iter": 20, "n_neighbors": 4, "cv": 2, "Cs": 1}
    quick |= {"random_state": 0}
    estimator.set_params(**{it: quick[it] for it in quick.keys() & estimator.get_params().keys()})
    for n_classes in (2, 3):
        X, y = rows(120, 0, n_classes)
        X = X.clip(0, 2).round()  # few values, and so tied scores
        frozen = FrozenEstimator(estimator.fit(X, y))
        for method in ("predict_proba", "decision_function"):
            if hasattr(estimator, method):
                model = rb.RejectClassifier(frozen, response_method=method, overrule="copies")
                n_wrong = model.set_params(max_error=0.99).fit(X, y).certificate_.n_errors
                assert n_wrong == np.sum(estimator.predict(X) != y)
                assert model.decide(X).tolist() == estimator.predict(X).tolist()


@pytest.fixture(scope="module")
def classifiers():
    return dict(all_estimators("classifier"))


def test_a_tie_is_broken_as_the_model_breaks_it():
    fitted = LogisticRegression(fit_intercept=False).fit(*rows(100, 0))
    X = np.vstack([rows(200, 1)[0], [[1e-20, 1e-20], [-1e-20, -1e-20]]])
    assert np.ptp(fitted.predict_proba(X[-2:])) == 0 and len(set(fitted.predict(X[-2:]))) == 2
    model = rb.RejectClassifier(FrozenEstimator(fitted), max_error=0.99).fit(*rows(200, 2))
    assert model.decide(X).tolist() == fitted.predict(X).tolist()


class Wary(LogisticRegression):
    def predict(self, X):
        return self.classes_[(self.predict_proba(X)[:, 1] > 0.3).astype(int)]


class WaryPrototypes(rg.GMLVQ):
    def predict(self, X):
        return self.classes_[(self.decision_function(X) > -0.4).astype(int)]


@pytest.mark.parametrize(
    "estimator",
    [
        Wary(),
        WaryPrototypes(random_state=0),
        FixedThresholdClassifier(GaussianNB(), threshold=0.3, pos_label="a"),
        FixedThresholdClassifier(SVC(), threshold=0.5, pos_label="a"),
        FixedThresholdClassifier(
            LogisticRegression(), threshold=0.9, response_method="decision_function"
        ),
        TunedThresholdClassifierCV(CalibratedClassifierCV(GaussianNB(), cv=2), cv=2),
    ],
)
def test_a_cutoff_of_the_models_own_is_kept(estimator):
    decided, own = served(estimator, *rows(400, 0))
    assert decided.tolist() == own.tolist()
