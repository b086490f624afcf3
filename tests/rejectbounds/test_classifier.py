import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import reject_geometry as rg
import rejectbounds as rb

X, Y = make_classification(900, 6, n_informative=4, n_clusters_per_class=1, random_state=0)
NAMES = np.array(["benign", "malignant"])[Y]


@pytest.mark.filterwarnings("ignore:Not certified")
@parametrize_with_checks([rb.RejectClassifier(LogisticRegression())])
def test_estimator_checks(estimator, check):
    check(estimator)


class Remembering(GaussianNB):
    fits = []

    def fit(self, X, y):
        self.fits.append(X[:, 0])
        return super().fit(X, y)


def test_trains_once_and_never_on_the_certifying_rows():
    model = rb.RejectClassifier(Remembering(), max_error=0.1, kappa=0.6).fit(X, Y)
    (trained,) = Remembering.fits
    assert (len(trained), model.certificate_.n) == (540, 360)
    assert not np.isin(X[model.validation_rows_, 0], trained).any()


def test_rows_sorted_by_label_are_split_at_random():
    order = np.argsort(Y)
    model = rb.RejectClassifier(GaussianNB()).fit(X[order], Y[order])
    assert 0.4 < Y[order][model.validation_rows_].mean() < 0.6


def test_a_frozen_model_is_certified_on_all_rows():
    fitted = GaussianNB().fit(X[:300], Y[:300])
    model = rb.RejectClassifier(FrozenEstimator(fitted), max_error=0.1).fit(X[300:], Y[300:])
    assert model.certificate_ == rb.certify(Y[300:], fitted.predict_proba(X[300:]), max_error=0.1)


def test_gmlvq_in_a_pipeline_is_thresholded_on_relsim():
    frame = pd.DataFrame(X, columns=list("abcdef"))
    pipeline = make_pipeline(StandardScaler(), rg.GMLVQ(random_state=0))
    model = rb.RejectClassifier(pipeline, reject_cost=0.1, reject_label="?").fit(frame, NAMES)
    relsim = model.estimator_[-1].model_.relsim(model.estimator_[0].transform(frame))
    accepted = relsim >= model.certificate_.rejector.thresholds[0]
    assert 0 < accepted.mean() < 1
    assert np.array_equal(model.accepts(frame), accepted)
    assert np.array_equal(model.predict(frame) == "?", ~accepted)
    assert model.feature_names_in_.tolist() == list("abcdef")


def test_a_decision_function_serves_without_probabilities():
    model = rb.RejectClassifier(RidgeClassifier(), max_reject=0.3).fit(X, NAMES)
    distance = np.abs(model.estimator_.decision_function(X))
    assert distance[model.accepts(X)].min() > distance[~model.accepts(X)].max()


@pytest.mark.parametrize(
    "ensemble",
    [
        RandomForestClassifier(7, random_state=0),
        BaggingClassifier(DecisionTreeClassifier(), 7, max_features=4, random_state=0),
    ],
)
def test_vote_shares_of_pure_trees_are_their_probabilities(ensemble):
    by_votes = rb.RejectClassifier(ensemble, reject_cost=0.2, response_method="vote_share")
    by_probability = rb.RejectClassifier(ensemble, reject_cost=0.2)
    assert by_votes.fit(X, NAMES).certificate_ == by_probability.fit(X, NAMES).certificate_


def test_hard_voting_accepts_when_unanimous():
    members = [("a", GaussianNB()), ("b", RidgeClassifier()), ("c", DecisionTreeClassifier())]
    model = rb.RejectClassifier(VotingClassifier(members), reject_cost=0.05).fit(X, NAMES)
    votes = model.estimator_.transform(X)
    assert not (model.accepts(X) & (votes != votes[:, :1]).any(axis=1)).any()


def test_a_class_missing_from_training_counts_as_errors():
    rare = np.where(np.arange(len(Y)) < 3, -1, Y)
    models = (
        rb.RejectClassifier(GaussianNB(), max_reject=0.01, kappa=0.3, random_state=seed)
        for seed in range(50)
    )
    model = next(m for m in models if -1 not in m.fit(X, rare).estimator_.classes_)
    assert model.classes_.tolist() == [-1, 0, 1]
    assert model.certificate_.table.counts[0].sum() == 3
    assert not model.predict_proba(X)[:, 0].any()


def test_grid_search_by_cost():
    model = rb.RejectClassifier(LogisticRegression(), reject_cost=0.2)
    search = GridSearchCV(model, {"estimator__C": [1e-9, 1]}, scoring=rb.cost_scorer(0.2), cv=2)
    search.fit(X, NAMES)
    cost = np.where(search.best_estimator_.accepts(X), search.predict(X) != NAMES, 0.2).mean()
    assert search.best_params_ == {"estimator__C": 1}
    assert search.score(X, NAMES) == pytest.approx(-cost)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kappa": 1.5}, "kappa.*1.5"),
        ({"reject_label": 0}, "reject_label.*0"),
        ({"reject_cost": 0.1, "max_error": 0.1}, "exactly one"),
        ({"response_method": "vote_share"}, "vote shares"),
    ],
)
def test_bad_settings_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        rb.RejectClassifier(GaussianNB(), **arguments).fit(X, Y)


@pytest.mark.parametrize(
    "settings",
    [
        {"max_error": 0.2, "confidence": 0.7, "planned_coverage": 0.6},
        {"max_error": 0.2, "max_reject": 0.4, "confidence": 0.999},
        {"reject_cost": 0.2, "confidence": 0.7},
    ],
)
def test_the_certificate_is_certifys_with_the_same_settings(settings):
    model = rb.RejectClassifier(GaussianNB(), kappa=0.7, **settings).fit(X, Y)
    rows = model.validation_rows_
    expected = rb.certify(Y[rows], model.predict_proba(X[rows]), **settings)
    assert model.certificate_.confidence == settings["confidence"]
    assert model.certificate_.budget == expected.budget
    assert model.certificate_.rejector == expected.rejector


@pytest.mark.parametrize("cap", [0.0001, {0: 0.3, 1: 0.0001}])
def test_a_fit_warns_if_a_cap_is_not_certified(cap, recwarn):
    rb.RejectClassifier(GaussianNB(), max_error=0.3).fit(X, Y)
    assert not recwarn
    with pytest.warns(UserWarning, match="Not certified"):
        rb.RejectClassifier(GaussianNB(), max_error=cap).fit(X, Y)


@pytest.mark.parametrize("estimator", [LogisticRegression(), rg.GMLVQ(random_state=0)])
@pytest.mark.parametrize("family", ["threshold", "class_threshold", "two_threshold"])
@pytest.mark.parametrize("seed", range(3))
def test_five_distinct_rows_are_decided_alike_alone_and_in_a_batch(estimator, family, seed):
    rng = np.random.default_rng(seed)
    distinct = rng.normal(size=(5, 20))
    which = rng.integers(5, size=3000)
    labels = rng.random(3000) < np.array([0.01, 0.2, 0.45, 0.8, 0.99])[which]
    model = rb.RejectClassifier(estimator, max_error=0.05, family=family)
    model.fit(distinct[which], labels)
    alone = np.array([model.accepts(row[None]).item() for row in distinct])
    assert np.array_equal(alone[which], model.accepts(distinct[which]))
    assert alone[which[model.validation_rows_]].sum() == model.certificate_.n_accepted


@pytest.mark.parametrize("n_classes", [3, 4])
def test_an_svcs_columns_for_pairs_are_not_read_as_classes(n_classes):
    rows, labels = make_classification(
        900, 6, n_informative=4, n_classes=n_classes, n_clusters_per_class=1, random_state=0
    )
    by_pair, by_class = (
        rb.RejectClassifier(SVC(decision_function_shape=shape), max_error=0.2).fit(rows, labels)
        for shape in ("ovo", "ovr")
    )
    assert by_pair.certificate_
    assert np.array_equal(by_pair.accepts(rows), by_class.accepts(rows))
    assert by_pair.estimator_.decision_function_shape == "ovo"
