"""New scores that are on the certified scale, but probably mean something else."""

import numpy as np
import pytest
from scipy.special import expit

import rejectbounds as rb

rng = np.random.default_rng(0)
Y = rng.integers(0, 2, 3000)
LOGIT = 2 * (rng.normal(size=3000) + 2 * Y - 1)
P = expit(LOGIT)
TOP = np.maximum(P, 1 - P)
LOGITS = np.column_stack([-LOGIT, LOGIT]) / 8


@pytest.mark.parametrize(
    ("certified", "served", "cause"),
    [
        ({"scores": P}, TOP, "from 0.5 to 1"),
        ({"scores": P}, Y, "are 0 or 1"),
        ({"scores": P}, [0.0231234, 0.9768766], "one row's probabilities"),
        ({"scores": P}, P.astype(np.float16), "16-bit"),
        ({"scores": LOGITS}, TOP, "top probabilities"),
        ({"scores": np.log(TOP), "y_pred": P > 0.5}, TOP, "log-probabilities"),
        ({"scores": np.log(TOP), "y_pred": P > 0.5}, [0.51], "log-probabilities"),
        ({"scores": 100 * TOP, "y_pred": P > 0.5}, TOP[:10], "lie from 0 to 1"),
        ({"scores": TOP, "y_pred": P > 0.5}, np.log(TOP[TOP > 0.9]), "at most 0"),
    ],
)
def test_scores_of_another_meaning_are_stopped(certified, served, cause, tmp_path):
    rb.save(rb.certify(Y, **certified, max_error=0.05), tmp_path / "saved.json")
    certificate = rb.load(tmp_path / "saved.json")
    with pytest.raises(rb.FindingError, match=f"{cause}.*overrule='scores'") as stopped:
        certificate.accepts(served)
    assert stopped.value.finding.check == "scores"
    assert len(certificate.accepts(served, overrule="scores")) == len(served)
    assert certificate.accepts(certified["scores"]).any()


def test_a_batch_of_one_class_passes_if_certified_rows_of_that_class_looked_alike():
    sharp = expit(LOGIT + 20 * (Y - 0.5))
    certificate = rb.certify(Y, sharp, max_error=0.05)
    assert sharp[Y == 1].min() > 0.5
    assert certificate.decide(sharp[Y == 1]).tolist() == [1] * Y.sum()


def test_rounded_rows_that_add_up_to_one_and_rows_beside_gaps_pass():
    certificate = rb.certify(Y, P, max_error=0.05)
    assert certificate.decide([0.02, 0.98]).tolist() == [0, 1]
    with pytest.warns(UserWarning, match="no score"):
        decided = certificate.decide([1.0] + [np.nan] * 99, on_missing="reject")
    assert decided.tolist() == [1] + [None] * 99


def test_a_list_of_costs_needs_the_order_of_classes_that_are_words():
    words = np.array(["well", "ill"])
    given = {"y_pred": words[(P > 0.5).astype(int)], "costs": [[0, 1], [20, 0]], "reject_cost": 0.5}
    with pytest.raises(ValueError, match="give classes in the order"):
        rb.certify(words[Y], TOP, **given)
    assert rb.certify(words[Y], TOP, classes=words, **given).certified


def test_a_monitor_without_labels_says_that_it_checked_nothing():
    monitor = rb.Monitor(rb.certify(Y, P, max_error=0.05))
    assert "was not checked" in monitor.update(scores=P[100:]).statement
    assert "No alarm" in monitor.update(Y[:100], P[:100]).statement
