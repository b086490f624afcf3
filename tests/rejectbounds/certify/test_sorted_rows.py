"""The default seed on independent rows that are stored sorted by label."""

import numpy as np
import pytest
from scipy import stats
from sklearn.dummy import DummyClassifier

import rejectbounds as rb

# No rule meets the cap, so every certificate is false.
ERROR, CAP, DELTA = 0.1001, 0.1, 0.05
RUNS = 100


def by_a_path(labels, rng):
    scores = np.ones(len(labels))
    predicted = np.zeros(len(labels), int)
    return rb.certify(labels, scores, y_pred=predicted, max_error=CAP, family="class_threshold")


def by_a_classifier(labels, rng):
    model = rb.RejectClassifier(DummyClassifier(), max_error=CAP)
    return model.fit(rng.normal(size=(len(labels), 1)), labels).certificate_


# At the first size of each, the seed without the hash draws too few errors to certify on.
@pytest.mark.filterwarnings("ignore:Not certified")
@pytest.mark.parametrize(
    ("certify", "n"),
    [(by_a_path, 1350), (by_a_path, 3200), (by_a_classifier, 500), (by_a_classifier, 2600)],
)
def test_false_certificates_stay_rare(certify, n):
    rng = np.random.default_rng(0)
    samples = np.sort(rng.random((RUNS, n)) < ERROR).astype(int)
    false = sum(bool(certify(labels, rng)) for labels in samples)
    assert stats.binomtest(false, RUNS, DELTA, alternative="greater").pvalue > 0.001


def test_the_same_call_gives_the_same_answer_and_another_seed_another():
    rng = np.random.default_rng(0)
    scores = rng.dirichlet([0.3, 0.3], 2000)
    truth = (rng.random(2000) < scores[:, 1]).astype(int)
    first, again, other = (
        rb.certify(truth, scores, max_error=CAP, family="class_threshold", **seed)
        for seed in ({}, {}, {"rng": 1})
    )
    assert first == again != other
    assert first.fresh_seed is None


def one_wrong_row_of_ten(**keywords):
    """Every patient's rows are alike, and the true error is 10%."""
    rows = {"scores": np.ones(900), "correct": np.arange(900) % 10 > 0}
    return rb.certify(**rows, groups=np.arange(900) // 10, max_error=0.099, **keywords)


@pytest.fixture
def seeded_entropy(monkeypatch):
    rng = np.random.default_rng(0)
    monkeypatch.setattr("secrets.randbelow", lambda limit: int(rng.integers(limit)))


def test_patients_who_are_all_alike_get_a_fresh_draw(seeded_entropy):
    false = sum(bool(one_wrong_row_of_ten()) for _ in range(300))
    assert false > 0 and stats.binomtest(false, 300, DELTA, alternative="greater").pvalue > 0.001


def test_a_short_sorted_file_of_one_score_gets_a_fresh_split(seeded_entropy):
    rng = np.random.default_rng(0)
    samples = np.sort(rng.random((400, 46)) < ERROR).astype(int)
    false = sum(bool(by_a_path(labels, rng)) for labels in samples)
    assert stats.binomtest(false, 400, DELTA, alternative="greater").pvalue > 0.001


def test_a_fresh_seed_is_recorded_and_repeats_the_call(seeded_entropy, tmp_path):
    first = next(filter(None, (one_wrong_row_of_ten() for _ in range(1000))))
    rb.save(first, tmp_path / "saved.json")
    seed = rb.load(tmp_path / "saved.json").fresh_seed
    assert str(seed) in str(first)
    again = one_wrong_row_of_ten(rng=seed)
    assert again.certified and "seed was drawn at random" in again.assumptions[-1]
