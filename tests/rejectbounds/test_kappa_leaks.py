"""Ways in which the choice of the split could leak into what is said of the chosen model."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

import rejectbounds as rb
from rejectbounds._models.strengths import output_to_certify
from rejectbounds.plots._curves import _band_label


def draw(n, seed, distance=1.1):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=n)
    return rng.normal(size=(n, 4)) + distance * y[:, None], y


class Built(ClassifierMixin, BaseEstimator):
    def __init__(self, build):
        self.build = build

    def fit(self, X, y):
        self.network_ = self.build().fit(X, y)
        self.classes_ = self.network_.classes_
        return self

    def predict(self, X):
        return self.network_.predict(X)

    def decision_function(self, X):
        return self.network_.decision_function(X)


def test_later_splits_do_not_train_the_chosen_model_on():
    X, y = draw(1500, 0)
    network = LogisticRegression(C=0.001)
    model = rb.RejectClassifier(Built(lambda: network), max_error=0.05).fit(X, y)
    assert model.kappa_ < model.tried_[-1].kappa
    assert model.accepts(X[model.validation_rows_]).sum() == model.certificate_.n_accepted


def test_a_failure_reports_the_split_that_came_nearest():
    with pytest.warns(UserWarning, match="Not certified"):
        model = rb.RejectClassifier(GaussianNB(), max_error=0.07).fit(*draw(1000, 3, 0.9))
    assert model.kappa_ < model.tried_[-1].kappa
    assert model.certificate_.lowest_cap < 0.09


def test_the_band_pays_for_the_splits():
    X, y = draw(1500, 0)
    model = rb.RejectClassifier(GaussianNB(), max_error=0.1).fit(X, y)
    rows = model.validation_rows_
    curve = rb.risk_coverage_curve(y[rows], model.estimator_.predict_proba(X[rows]))
    assert _band_label(curve, model.certificate_).startswith("85% band")


@pytest.mark.parametrize("method", ["predict_proba", "decision_function"])
def test_a_class_of_the_certifying_rows_alone_changes_no_probability(method):
    X, y = draw(200, 0)
    model = LogisticRegression().fit(X, y)
    known, widened = (
        output_to_certify(model, X, np.arange(m), "threshold", method)["scores"] for m in (2, 3)
    )
    if method == "decision_function":
        known, widened = softmax(known, axis=1), softmax(widened, axis=1)
    assert widened == pytest.approx(np.c_[known, np.zeros(200)], abs=1e-15)


def test_a_published_bound_counts_no_rows_that_the_labels_added():
    X, _ = draw(400, 0)
    y = np.arange(400) < 3
    results = [rb.study(X + y[:, None], y, kappa=0.1, rng=seed) for seed in range(3)]
    assert max(result.n_train for result in results) > 40
    assert {result.families["threshold"].bound.n for result in results} == {40}
