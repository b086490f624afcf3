"""Stateless transformers, precomputed kernels and sparse rows."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.datasets import make_classification
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, StandardScaler
from sklearn.svm import SVC

import rejectbounds as rb

ROWS, LABELS = make_classification(400, 6, n_informative=4, n_clusters_per_class=1, random_state=0)
X, Y, NEW = ROWS[:300], LABELS[:300], ROWS[300:]


class Clipper(TransformerMixin, BaseEstimator):
    """It learns nothing and has no tag that says so, so it never looks fitted."""

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return X.clip(-2, 2)


@pytest.mark.parametrize(
    "last", [Clipper(), FunctionTransformer(np.tanh), "passthrough", make_pipeline(Normalizer())]
)
def test_the_transformers_may_end_with_a_stateless_one(last):
    pipeline = make_pipeline(StandardScaler(), last, LogisticRegression())
    model = rb.RejectClassifier(pipeline, max_error=0.2).fit(X, Y)
    expected = model.certificate_.rejector.accepts(model.estimator_.predict_proba(NEW))
    assert np.array_equal(model.accepts(NEW), expected)


@pytest.mark.parametrize(
    ("precomputed", "plain", "kernel"),
    [
        (SVC(kernel="precomputed"), SVC(kernel="linear"), np.inner),
        (GridSearchCV(SVC(kernel="precomputed"), {"C": [1]}), SVC(kernel="linear"), np.inner),
        (KNeighborsClassifier(metric="precomputed"), KNeighborsClassifier(), pairwise_distances),
    ],
)
def test_a_precomputed_kernel_gives_the_answers_of_its_features(precomputed, plain, kernel):
    model = rb.RejectClassifier(precomputed, max_error=0.2).fit(kernel(X, X), Y)
    held_out = model.validation_rows_
    plain.fit(np.delete(X, held_out, axis=0), np.delete(Y, held_out))
    same = rb.RejectClassifier(FrozenEstimator(plain), max_error=0.2).fit(X[held_out], Y[held_out])
    assert model.certificate_.certified
    assert model.decide(kernel(NEW, X)).tolist() == same.decide(NEW).tolist()
    assert np.array_equal(model.predict(kernel(NEW, X)), plain.predict(NEW))
    assert model.n_features_in_ == len(X)
    if hasattr(plain, "predict_proba"):
        assert np.array_equal(model.predict_proba(kernel(NEW, X)), plain.predict_proba(NEW))


def test_a_frozen_kernel_model_takes_the_columns_of_its_own_training_rows():
    fitted = SVC(kernel="precomputed").fit(NEW @ NEW.T, LABELS[300:])
    model = rb.RejectClassifier(FrozenEstimator(fitted), max_error=0.2).fit(X @ NEW.T, Y)
    assert (model.certificate_.n, model.n_features_in_) == (300, 100)
    expected = rb.decisions(fitted.predict(X @ NEW.T), model.accepts(X @ NEW.T))
    assert model.decide(X @ NEW.T).tolist() == expected.tolist()


def test_a_kernel_can_be_cross_validated_and_must_have_the_right_shape():
    model = rb.RejectClassifier(SVC(kernel="precomputed"), max_error=0.3)
    assert cross_val_score(model, X @ X.T, Y, cv=2).min() > 0.8
    with pytest.raises(ValueError, match="square matrix"):
        model.fit(X, Y)
    with pytest.raises(ValueError, match="a column for each row that fit was given"):
        model.fit(X @ X.T, Y).predict(NEW @ NEW.T)


@pytest.mark.parametrize("container", [sparse.csr_matrix, sparse.coo_array])
@pytest.mark.parametrize("ensemble", [RandomForestClassifier, BaggingClassifier])
def test_sparse_rows_get_the_vote_shares_of_dense_ones(ensemble, container):
    voters = ensemble(n_estimators=7, max_features=0.5, random_state=0)
    model = rb.RejectClassifier(voters, reject_cost=0.2, response_method="vote_share")
    model.fit(container(X), Y)
    assert model.decide(container(NEW)).tolist() == model.decide(NEW).tolist()
    assert 0 < model.accepts(NEW).mean() < 1
