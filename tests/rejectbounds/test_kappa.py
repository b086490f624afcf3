"""``kappa="auto"``: the choice of the split, and all that must pay for it."""

from typing import ClassVar

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.stats import binomtest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import reject_geometry as rg
import rejectbounds as rb
from rejectbounds._core.checks import CHECKS, reviewing
from rejectbounds._core.dealer import Dealer
from rejectbounds._models.novelty import rate_before_choice
from tests.serving_worlds import chosen_split

TEST = {"min_sensitivity": 0.9, "min_specificity": 0.9}


def cohort(n, seed):
    rng = np.random.default_rng(seed)
    ill = rng.random(n) < 0.3
    return rng.normal(size=(n, 10)) + 1.25 * np.outer(ill, np.arange(10) < 4), ill.astype(int)


X, Y = cohort(900, 0)
PATIENT = np.arange(900) // 2


@pytest.fixture(scope="module")
def result():
    return rb.study(X, Y)


@pytest.mark.parametrize(
    ("claims", "merit"),
    [
        ({"reject_cost": 0.2}, lambda it: -it.bound),
        ({"max_reject": 0.2}, lambda it: -it.bound),
        ({"max_error": 0.07}, lambda it: it.coverage),
        ({"min_sensitivity": 0.95, "min_specificity": 0.95}, lambda it: it.coverage),
        ({"min_sensitivity": 0.9}, lambda it: -it.error),
    ],
)
def test_the_best_split_is_kept_and_certified_at_its_own_level(claims, merit):
    model = rb.RejectClassifier(GaussianNB(), **claims).fit(X, Y)
    (chosen,) = (it for it in model.tried_ if it.chosen)
    assert len({merit(it) for it in model.tried_}) == 3
    assert chosen == max(model.tried_, key=merit)
    assert sum(it.level for it in model.tried_) == pytest.approx(0.05)
    assert sum(it.share for it in model.certificate_.budget) == pytest.approx(1)

    rows = model.validation_rows_
    assert model.estimator_.class_count_.sum() == 900 - len(rows) == round(900 * model.kappa_)
    scores, paid = model.predict_proba(X[rows]), {"confidence": 1 - chosen.level}
    if "min_sensitivity" in claims:
        alone = rb.diagnostic.certify(Y[rows], scores[:, 1], direction="rising", **claims, **paid)
    else:
        alone = rb.certify(Y[rows], scores, **claims, **paid)
    assert model.certificate_.bound == pytest.approx(alone.bound)
    assert model.certificate_.n_accepted == alone.n_accepted
    assert model.certificate_.confidence == 0.95


def test_the_choice_holds_where_all_models_are_just_too_bad():
    claims = {"max_error": chosen_split.CAP, "planned_coverage": 1, "confidence": 0.7}
    kinds = np.random.default_rng(0).integers(chosen_split.KINDS, size=(40, 600))
    with reviewing(CHECKS):
        fits = [chosen_split._fitted(it, np.random.default_rng(0), **claims) for it in kinds]
    false = sum(bool(it.certificate_) for it in fits)
    assert false > 0 and binomtest(false, 40, 0.3, alternative="greater").pvalue > 0.01


def test_segments_and_groups_share_the_one_budget():
    model = rb.RejectClassifier(GaussianNB(), reject_cost=0.2)
    model.fit(X, Y, groups=PATIENT, segments=PATIENT % 2)
    purposes = {tuple(it.purpose.split(", ")[:2]) for it in model.certificate_.budget}
    assert purposes == {
        (f"training on {n} groups", f"segment {label}") for n in (90, 180, 315) for label in (0, 1)
    }
    held_out = np.isin(np.arange(900), model.validation_rows_)
    assert not set(PATIENT[held_out]) & set(PATIENT[~held_out])


def test_a_small_cohort_certifies():
    assert sum(bool(rb.study(*cohort(300, seed), **TEST).certificate) for seed in range(6)) >= 5


def test_a_split_too_small_for_the_estimator_is_passed_over():
    model = rb.RejectClassifier(KNeighborsClassifier(200), reject_cost=0.2).fit(X, Y)
    assert [it.bound is None for it in model.tried_] == [True, False, False]
    with pytest.raises(ValueError, match="n_samples_fit = 630"):
        rb.RejectClassifier(KNeighborsClassifier(700)).fit(X, Y)


def test_every_split_trains_on_two_classes(monkeypatch):
    monkeypatch.setattr(Dealer, "shuffling", lambda n, *_: Dealer(np.arange(n)))
    result = rb.study(X, Y * (np.arange(900) >= 400), overrule=CHECKS)
    first_case = 400 + Y[400:].argmax()
    assert [it.n_train for it in result.tried] == [first_case + 1, 630]
    assert [it.level for it in result.tried] == pytest.approx([0.0375, 0.0125])


def test_the_model_sees_only_the_training_rows_of_its_split(monkeypatch):
    monkeypatch.setattr(Dealer, "shuffling", lambda n, *_: Dealer(np.arange(n)))
    result = rb.study(X, Y)
    assert result.n_train < result.tried[-1].n_train
    np.testing.assert_allclose(result.model.center, X[: result.n_train].mean(axis=0))
    assert result.model.novelty.n_held_out == 900 - result.n_train


def test_the_published_bounds_pay_for_the_choice(result):
    (chosen,) = (it for it in result.tried if it.chosen)
    for bound in (it.bound for it in result.families.values()):
        risks = {name: getattr(bound, name) for name in ("train_error", "reject_risk")}
        paid = {"n_validation": chosen.n_validation, "confidence": 1 - chosen.level}
        expected = rb.vapnik_bound(chosen.n_train, 11, bound.d_r, reject_cost=0.2, **risks, **paid)
        assert (bound.risk_bound, bound.confidence) == pytest.approx((expected.risk_bound, 0.95))
    assert result.rows_needed.confidence == 0.95


@pytest.mark.parametrize("sizes", [(720, 540, 270), (240, 180, 100), (8000, 6000, 3000)])
def test_the_worst_of_several_novelty_cuts_keeps_the_false_alarm_rate(sizes):
    """The chance beyond the j-th greatest of n scores has a beta law."""
    n = np.array(sizes)
    beyond = np.floor(rate_before_choice(0.05, sizes) * (n + 1))
    chances = np.random.default_rng(0).beta(beyond, n + 1 - beyond, (20_000, 3))
    assert 0.03 < chances.max(axis=1).mean() < 0.05


def test_a_study_sets_its_novelty_cut_at_the_lower_rate(result):
    novelty = result.model.novelty
    assert novelty.cut_rate == rate_before_choice(0.05, (720, 540, 270))
    assert result.n_novel < novelty.cut_rate * novelty.n_held_out
    assert "at most 5%" in novelty.statement


def test_a_study_leads_with_the_answer_and_names_the_rows_that_it_observed(result):
    text = str(result)
    parts = (result.certificate.statement, "Rule:", "the lowest bound", "C_p", "borderline")
    assert sorted(parts, key=text.index) == list(parts)
    assert "on the certifying rows, which chose the rule" in text and "test row" not in text
    assert result.certificate_test is result.families["threshold"].test is None
    assert result.observed.coverage == result.certificate.coverage


def test_a_diagnostic_study_says_nothing_of_other_rules():
    text = str(rb.study(X, Y, **TEST))
    assert "the most answers" in text
    assert not any(word in text for word in ("C_p", "borderline", "theta", "a reject"))


def test_the_plot_shows_each_split_and_the_published_ones(result):
    tried, chosen, *marks = rb.plots.splits(result, ax=Figure().subplots()).lines
    assert tried.get_xydata().tolist() == [[it.kappa, it.bound] for it in result.tried]
    assert chosen.get_xydata().tolist() == [[result.kappa, result.certificate.bound]]
    assert [it.get_xdata()[0] for it in marks] == [result.kappa_0, result.kappa_tightest]


class Folds(GroupKFold):
    seen: ClassVar[list] = []

    def split(self, X, y=None, groups=None):
        self.seen.append(np.unique(groups, return_counts=True)[1])
        return super().split(X, y, groups)


def search():
    return GridSearchCV(GaussianNB(), {"var_smoothing": [1e-9]}, cv=Folds(2))


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize(
    ("estimator", "weights"),
    [
        (search(), "sample_weight"),
        (make_pipeline(StandardScaler(), search()), "gridsearchcv__sample_weight"),
        (CalibratedClassifierCV(GaussianNB(), cv=Folds(2)), "sample_weight"),
        (CalibratedClassifierCV(search(), cv=Folds(2)), "sample_weight"),
    ],
)
@pytest.mark.filterwarnings("ignore:Since GridSearchCV does not appear to accept sample_weight")
def test_inner_splitters_get_the_groups_without_routing(estimator, weights, is_weighted):
    Folds.seen.clear()
    params = {weights: np.ones(900)} if is_weighted else {}
    model = rb.RejectClassifier(estimator, reject_cost=0.2, kappa=0.4)
    assert model.fit(X, Y, groups=PATIENT, **params).certificate_
    assert len(Folds.seen[0]) == 180 and all((it == 2).all() for it in Folds.seen)


def test_a_study_trains_the_users_own_prototype_model(tmp_path):
    result = rb.study(X, Y, estimator=NearestCentroid(), kappa=0.5)
    rb.save(result.model, tmp_path / "model.json")
    model = rb.load(tmp_path / "model.json")
    assert result.certificate and model.explain(X).certified
    centroids = model.model.prototypes * model.scale + model.center
    np.testing.assert_allclose(centroids, [X[c == Y].mean(axis=0) for c in (0, 1)], atol=0.2)
    larger = rb.study(X, Y, estimator=rg.GMLVQ(2, random_state=0), kappa=0.5)
    assert larger.d_p == rb.classifier_vc_dimension(10, 2, 2)
    assert larger.families["threshold"].computed_at == pytest.approx(1 - 0.05 / 6)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"estimator": GaussianNB()}, "no prototypes"),
        ({"estimator": FrozenEstimator(NearestCentroid().fit(X, Y))}, "already trained"),
        ({"estimator": NearestCentroid(), "prototypes_per_class": 2}, "set it on estimator"),
    ],
)
def test_an_estimator_that_a_study_cannot_use_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        rb.study(X, Y, **arguments)
