"""By default, a model is certified on rows that it has not seen, and serves what was certified."""

import datetime

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import reject_geometry as rg
import rejectbounds as rb

pytestmark = pytest.mark.filterwarnings("ignore:Not certified")


def cohort(n, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=n)
    return pd.DataFrame({"a": rng.normal(3 * y), "b": rng.normal(size=n)}), y


def visits(n_patients=150, each=4):
    X, y = cohort(n_patients)
    patient = np.repeat(np.arange(n_patients), each)
    noise = np.random.default_rng(1).normal(0, 0.01, (len(patient), 2))
    return (X.iloc[patient].reset_index(drop=True) + noise).assign(patient_id=patient), y[patient]


X, Y = cohort(600)
ALIKE = np.repeat([[0.0], [1.0]], 100, axis=0), np.repeat([0, 1, 0, 1], [90, 10, 10, 90])
CALLS = {
    "study": lambda X, y, rng="auto", **more: rb.study(X, y, rng=rng, **more).certificate,
    "classifier": lambda X, y, rng="auto", **more: (
        rb.RejectClassifier(GaussianNB(), reject_cost=0.2, random_state=rng, **more)
        .fit(X, y)
        .certificate_
    ),
    "repeated": lambda X, y, **more: rb.repeated_splits(X, y, repeats=2, **more),
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


def outcome(result):
    return [fit.bound for fit in result.fits] if hasattr(result, "fits") else result.table


@each_call
def test_ordinary_rows_get_the_same_answer_and_no_seed(call):
    first = call(X, Y)
    assert first.fresh_seed is None and not first.overruled
    assert outcome(first) == outcome(call(X.copy(), Y))


@each_call
def test_rows_that_are_much_alike_get_a_fresh_seed_that_replays(call):
    first, second = call(*ALIKE), call(*ALIKE)
    assert first.fresh_seed != second.fresh_seed
    again = call(*ALIKE, rng=first.fresh_seed)
    assert outcome(again) == outcome(first) and again.fresh_seed is None
    assert any("seed was drawn at random" in it for it in again.assumptions)


def test_the_seed_of_a_frozen_estimator_replays_too():
    frozen = FrozenEstimator(LogisticRegression().fit(*ALIKE))
    model = rb.RejectClassifier(frozen, reject_cost=0.4, family="class_threshold")
    first = model.fit(*ALIKE).certificate_
    assert first.fresh_seed is not None
    assert (
        model.set_params(random_state=first.fresh_seed).fit(*ALIKE).certificate_.bound
        == first.bound
    )


def test_patients_who_are_all_alike_seldom_get_a_false_promise(monkeypatch):
    """One row in ten is wrong, so every certificate of 9.9% is false."""
    entropy = np.random.default_rng(0)
    monkeypatch.setattr("secrets.randbelow", lambda limit: int(entropy.integers(limit)))
    y = (np.arange(900) % 10 == 0).astype(int)
    model = rb.RejectClassifier(DummyClassifier(), max_error=0.099, kappa=0.1)
    fits = (model.fit(np.zeros((900, 1)), y, groups=np.arange(900) // 10) for _ in range(20))
    seeds, false = zip(
        *((it.certificate_.fresh_seed, bool(it.certificate_)) for it in fits), strict=True
    )
    assert len(set(seeds)) > 15
    assert binomtest(sum(false), 20, 0.05, "greater").pvalue > 0.001


def test_equal_frames_with_dates_are_split_alike():
    days = [datetime.date(2020, 1, 1 + i % 5) for i in range(len(X))]
    shared = {day: day for day in days}
    pipeline = make_pipeline(make_column_transformer(("passthrough", ["a", "b"])), GaussianNB())
    frames = X.assign(day=days), X.assign(day=[shared[day] for day in days])
    first, second = (rb.RejectClassifier(pipeline).fit(it, Y).validation_rows_ for it in frames)
    assert np.array_equal(first, second)
    assert rb.study(frames[0], Y).certificate == rb.study(frames[1], Y).certificate


@each_call
@pytest.mark.parametrize("check", ["repeats", "copies"])
def test_a_case_on_both_sides_of_the_split_stops_unless_overruled(call, check):
    rows = visits() if check == "repeats" else (pd.concat([X, X]), np.tile(Y, 2))
    with pytest.raises(rb.FindingError) as raised:
        call(*rows)
    assert raised.value.finding.check == check
    assert call(*rows, overrule=check).overruled == (raised.value.finding,)


def test_a_study_does_not_train_on_identifiers():
    frame, y = visits()
    study = rb.study(frame.rename(columns={"patient_id": "who"}), y, groups=frame.patient_id)
    assert study.model.feature_names == ("a", "b") and "'who'" in study.notes[0]
    by_label = X.iloc[np.argsort(Y)].assign(number=np.arange(len(X)))
    model = rb.study(by_label, np.sort(Y)).model
    assert model.feature_names == ("a", "b") and len(model.explain(by_label).kind) == len(X)
    with pytest.raises(rb.FindingError, match="'x2' only numbers the rows"):
        rb.study(by_label.to_numpy(), np.sort(Y))


@pytest.mark.parametrize("claim", [{"max_error": 0.2}, {"min_sensitivity": 0.8}])
def test_a_models_own_scores_neither_stop_a_fit_nor_count_as_overruled(claim):
    class Twins(GaussianNB):
        """Every score occurs exactly twice, as in a table that was pasted twice."""

        def predict_proba(self, X):
            return np.repeat(super().predict_proba(X)[::2], 2, axis=0)[: len(X)]

        def predict(self, X):
            return self.predict_proba(X).argmax(axis=1)

    for estimator in (DecisionTreeClassifier(random_state=0), Twins()):
        model = rb.RejectClassifier(estimator, kappa=0.2, **claim).fit(*cohort(3000))
        assert model.certificate_.overruled == ()


def test_the_promise_covers_a_tuned_prediction():
    tuned = FixedThresholdClassifier(LogisticRegression(), threshold=0.01)
    model = rb.RejectClassifier(tuned, max_error=0.05).fit(*cohort(4000))
    new, y = cohort(20_000, 1)
    decided = model.decide(new)
    served = model.estimator_.predict(new)
    assert np.array_equal(decided.compressed(), served[model.accepts(new)])
    assert (decided != y).mean() < 0.05 < (served != y).mean()


def test_settings_changed_after_the_fit_do_not_change_the_certified_rule():
    model = rb.RejectClassifier(LogisticRegression(), reject_cost=0.1).fit(X, Y)
    before = model.accepts(X)
    assert np.array_equal(model.set_params(response_method="decision_function").accepts(X), before)


def test_a_column_for_each_class_is_not_taken_for_prototypes():
    model = rg.GMLVQ(2, random_state=0).fit(X.to_numpy(), Y).model_
    for classes in (None, model.classes):
        for call in (rb.certify, rb.fit_rejector):
            with pytest.raises(ValueError, match="use family='class_threshold'"):
                call(
                    Y,
                    model.strengths(X),
                    classes=classes,
                    reject_cost=0.2,
                    family="prototype_threshold",
                )


@pytest.mark.parametrize(("each", "family"), [(1, "class_threshold"), (2, "prototype_threshold")])
def test_every_call_that_trains_takes_a_threshold_for_each_prototype(each, family):
    given = {"estimator": rg.GMLVQ(each), "family": "prototype_threshold"}
    labels = np.array(["well", "ill"])[Y]
    fit = rb.repeated_splits(X, labels, repeats=2, **given).best
    assert (
        fit.rejector.family == family and fit.bound.d_r == len(fit.rejector.thresholds) == 2 * each
    )
    assert (fit.decide(X) != labels).mean() < 0.1
    assert (
        rb.RejectClassifier(**given, reject_cost=0.2).fit(X, labels).certificate_.family == family
    )
    assert 0 < rb.simulate_split(n=200, kappas=[0.5], trials=2, **given).risk.min() < 0.2
    cells = rb.audit(
        sizes=300,
        trials=2,
        estimator=rg.GMLVQ(each),
        families="prototype_threshold",
        checks=["bounds", "certificates"],
        truth_rows=1,
    ).cells
    assert {cell.family for cell in cells} == {None, "prototype_threshold"}


def test_a_column_that_went_missing_stops_a_certified_model(tmp_path):
    some_gaps = X.assign(a=X.a.mask(np.arange(len(X)) % 10 == 0))
    rb.save(rb.study(some_gaps, Y).model, tmp_path / "model.json")
    model = rb.load(tmp_path / "model.json")
    lost = X.assign(a=np.nan)
    assert model.explain(some_gaps).certified and model.explain(lost[:1]).certified
    with pytest.raises(rb.FindingError, match="'a' is missing in 600 of 600 rows"):
        model.explain(lost)
    assert len(model.explain(lost, overrule="codes").kind) == len(lost)
