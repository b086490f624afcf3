"""Honest mistakes with a model's rows stop the call, and their honest look-alikes do not."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import rejectbounds as rb

pytestmark = pytest.mark.filterwarnings("ignore:Not certified")

TEST = {"min_sensitivity": 0.8, "min_specificity": 0.8}


def cohort(n, seed=0, gap=2.0):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=n)
    return pd.DataFrame(rng.normal(5 + gap * y[:, None], size=(n, 2)), columns=["a", "b"]), y


def fit(X, y, estimator=None, groups=None, **settings):
    model = rb.RejectClassifier(estimator or LogisticRegression(), kappa=0.5, **settings)
    return model.fit(X, y, groups=groups)


def stopped_by(call, *arguments, **keywords):
    with pytest.raises(rb.FindingError) as caught:
        call(*arguments, **keywords)
    return caught.value.finding.check


X, Y = cohort(600)
NEW, NEW_Y = cohort(300, seed=1)
PATIENT = np.repeat(np.arange(150), 4)
VISITS = X.iloc[PATIENT] + np.random.default_rng(2).normal(0, 0.01, (600, 2))


@pytest.mark.parametrize("call", [fit, rb.study, rb.repeated_splits])
@pytest.mark.parametrize(
    "index",
    [
        pd.Index(PATIENT, name="patient_id"),
        pd.Index(PATIENT),
        pd.MultiIndex.from_arrays([PATIENT, np.arange(600) % 4], names=["Fall", "visit"]),
    ],
)
def test_a_patient_who_repeats_in_the_index_stops(call, index):
    assert stopped_by(call, VISITS.set_axis(index), Y[PATIENT]) == "repeats"


def test_the_index_of_the_labels_counts_too_and_groups_settle_it():
    labels = pd.Series(Y[PATIENT], pd.Index(PATIENT, name="patient_id"))
    assert stopped_by(fit, VISITS.to_numpy(), labels) == "repeats"
    assert not fit(VISITS.to_numpy(), labels, groups=labels.index).certificate_.overruled


@pytest.mark.parametrize("keys", [None, ["north", "south"]])
def test_the_row_numbers_of_joined_frames_pass(keys):
    sites = [X.assign(y=Y)[:300], NEW.assign(y=NEW_Y)]
    joined = pd.concat([it.sort_values("y", ignore_index=True) for it in sites], keys=keys)
    assert fit(joined[["a", "b"]], joined.y).certificate_.certified


@pytest.mark.parametrize("call", [fit, rb.study])
@pytest.mark.parametrize("target", [Y, 2.5 - Y, Y == 0])
def test_the_target_among_the_features_stops(call, target):
    assert stopped_by(call, X.assign(target=target), Y) == "leak"
    assert stopped_by(call, np.c_[X, target], Y) == "leak"


def test_a_target_in_words_or_with_gaps_stops_unless_overruled():
    leaky = X.assign(target=np.where(np.arange(600) % 9, np.where(Y, "ill", "well"), None))
    assert stopped_by(rb.study, leaky, Y) == "leak"
    [finding] = rb.study(leaky, Y, overrule="leak").certificate.overruled
    assert finding.facts == {"column": "target"}


def test_separable_and_tiny_tables_pass():
    assert fit(*cohort(600, gap=50)).certificate_.certified
    assert not fit(X.assign(sign=Y)[:12], Y[:12]).certificate_.overruled


def test_columns_that_the_estimator_ignores_stop_nothing():
    chosen = make_column_transformer(("passthrough", ["a", "b"]))
    model = fit(X.assign(target=Y, day=X.a * 10), Y, make_pipeline(chosen, LogisticRegression()))
    later = NEW.assign(target=0, day=NEW.a * 1000)
    assert model.accepts(later).any()
    assert stopped_by(model.accepts, later.assign(b=NEW.b * 18)) == "units"


@pytest.fixture(scope="module")
def methods(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "model.json"
    rb.save(rb.study(X, Y, **TEST).model, path)
    test, rejector = fit(X, Y, **TEST), fit(X, Y)
    studied = rb.load(path).decide, rb.study(X, Y).model.explain
    return test.decide, test.predict, rejector.decide, rejector.accepts, *studied


@pytest.mark.parametrize("a", [NEW.a / 18, NEW.a * 18, NEW.a.mask(NEW.index % 3 == 0, 999)])
def test_a_feature_in_other_units_stops_unless_overruled(methods, a):
    for method in methods:
        assert stopped_by(method, NEW.assign(a=a)) == "units"
        method(NEW.assign(a=a), overrule="units")


def test_other_units_within_the_range_of_a_skewed_feature_stop():
    model = fit(np.exp(X.to_numpy() - 5), Y)
    assert stopped_by(model.decide, np.exp(NEW.to_numpy() - 5) * [100, 1]) == "units"


def test_one_class_one_row_one_patient_and_drift_pass(methods):
    extreme = NEW.assign(a=X.a.max() + NEW.a / 100)
    for batch in NEW[NEW_Y == 0], NEW[NEW_Y == 1], NEW[:1] * 18, extreme, NEW + 1, NEW * 0.8:
        for method in methods:
            method(batch)


def test_the_estimators_own_overrule_reaches_score():
    model = fit(X, Y, reject_label=-1)
    assert stopped_by(model.score, NEW * 18, NEW_Y) == "units"
    assert model.set_params(overrule="units").score(NEW * 18, NEW_Y) < 0.6


def test_training_the_original_again_leaves_the_certified_model_alone():
    base = LogisticRegression().fit(*cohort(200, seed=3))
    model = fit(X, Y, FrozenEstimator(base))
    before = model.decide(NEW).tolist()
    base.fit(X, 1 - Y)
    assert model.decide(NEW).tolist() == before


def scored(n, seed):
    rng = np.random.default_rng(seed)
    p = rng.beta(0.3, 0.3, n)
    return (rng.random(n) < p).astype(int), p


@pytest.mark.parametrize("decimals, part", [(2, 3000), (3, 3000), (4, 3000), (4, 2900), (6, 2900)])
def test_rounded_copies_of_the_certified_rows_are_known_again(decimals, part):
    y, p = scored(3000, 0)
    certificate = rb.certify(y, p, max_error=0.05)
    assert stopped_by(rb.validate, certificate, y[:part], p[:part].round(decimals)) == "reuse"
    y, p = scored(3000, 1)
    assert not rb.validate(certificate, y, p.round(decimals)).overruled
