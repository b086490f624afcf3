import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score

import rejectbounds as rb

Y_TRUE, Y_PRED = list("aabbb"), list("abbab")
ACCEPTED = [True, True, False, False, True]


def test_losses_by_hand():
    loss = rb.losses(Y_TRUE, Y_PRED, ACCEPTED, reject_cost=0.25)
    assert loss.classifier.tolist() == [0, 1, 0, 1, 0]
    assert loss.total.tolist() == [0, 1, 0.25, 0.25, 0]
    assert loss.reject.tolist() == [0, 0, 0.25, -0.75, 0]


def test_weighted_risks_by_hand():
    risk = rb.risks(Y_TRUE, Y_PRED, ACCEPTED, reject_cost=0.25, weights=[4, 1, 1, 2, 2])
    assert risk.classifier_risk == pytest.approx(0.3)
    assert risk.reject_risk == pytest.approx(-0.125)
    assert risk.risk == pytest.approx(0.175)
    assert (risk.local_risk, risk.coverage) == pytest.approx((0.2, 0.7))


def test_chows_threshold_is_where_answering_and_rejecting_cost_the_same():
    costs = {"gain": 2.0, "error_cost": 7.0, "cost_of_reject": 1.5}
    p = np.linspace(0, 1, 100_001)
    break_even = p[np.argmax(7 * (1 - p) - 2 * p <= 1.5)]
    assert rb.chow_threshold(**costs) == pytest.approx(break_even, abs=1e-5)
    assert rb.chow_reject_cost(**costs) == pytest.approx((1.5 + 2) / (7 + 2))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rb.risks([0], [0], [True], reject_cost=1.5), "reject_cost.*1.5"),
        (lambda: rb.risks([0, 1], [0], [True], reject_cost=0.1), "2 and 1"),
        (lambda: rb.risks([0], ["0"], [True], reject_cost=0.1), "both be text"),
        (lambda: rb.risks([0], [0], [0.5], reject_cost=0.1), "accepted.*0.5"),
        (lambda: rb.risks([0], [0], [1], reject_cost=0.1, weights=[np.nan]), "weights.*nan"),
        (lambda: rb.chow_threshold(gain=0, error_cost=1, cost_of_reject=2), "cost_of_reject.*2"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_reject_is_masked_and_no_label():
    assert rb.decisions([0, 1, 0], [True, False, True]).tolist() == [0, None, 0]


CONVERSIONS = {
    "asarray": np.asarray,
    "array": np.array,
    "data": lambda it: it.data,
    "tolist": lambda it: it.tolist(),
    "series": pd.Series,
    "frame": lambda it: pd.DataFrame({"answer": it}).answer,
    "pickle": lambda it: np.asarray(pickle.loads(pickle.dumps(it))),
    "concatenate": lambda it: np.concatenate([it[:1], it[1:]]).data,
    "where": lambda it: np.where(True, it, it),
}


@pytest.mark.parametrize("labels", [[0, 1, 0], [False, True, False], ["a", "b", "a"]])
@pytest.mark.parametrize("convert", CONVERSIONS.values(), ids=CONVERSIONS)
def test_no_conversion_turns_a_reject_into_a_label(labels, convert):
    first, rejected, last = convert(rb.decisions(labels, [True, False, True]))
    assert [first, last] == labels[::2]
    assert rejected is np.ma.masked or pd.isna(rejected)


@pytest.mark.parametrize("kind", [int, bool])
def test_a_type_with_no_room_for_a_reject_is_refused(kind):
    with pytest.raises((TypeError, ValueError), match=r"NaN|rejected"):
        np.asarray(rb.decisions([0, 1], [True, False]), dtype=kind)


def test_a_metric_takes_the_accepted_or_filled_rows_but_no_rejects():
    y = np.array([0, 1, 1])
    decided = rb.decisions([0, 1, 0], [True, False, True])
    with pytest.raises((TypeError, ValueError)):
        accuracy_score(y, decided)
    assert accuracy_score(y[~decided.mask], decided.compressed()) == 1 / 2
    assert accuracy_score(y, decided.filled(-1)) == 1 / 3


def test_the_risk_of_decisions_needs_no_prediction_for_a_reject():
    decided = rb.decisions([0, 1, 0, 0], [True, False, True, True])
    for y_pred in (decided, decided.data):
        risks = rb.risks([0, 1, 1, 0], y_pred, ~decided.mask, reject_cost=0.25)
        assert risks.risk == 1.25 / 4
        assert np.isnan(risks.classifier_risk)
    with pytest.raises(ValueError, match="masked one in row 1"):
        rb.risks([0, 1, 1, 0], decided, [True] * 4, reject_cost=0.25)
