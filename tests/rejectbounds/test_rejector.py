import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rejectbounds as rb

FAMILIES = ["threshold", "class_threshold", "two_threshold"]


def every_accepted_set(scores, family):
    """By the definitions of equations 19 and 20."""
    ordered = np.sort(scores, axis=1)
    top, margin, predicted = ordered[:, -1], ordered[:, -1] - ordered[:, -2], scores.argmax(axis=1)
    levels = [*np.unique(top), np.inf]
    if family == "threshold":
        return [top >= t for t in levels]
    if family == "class_threshold":
        choices = itertools.product(levels, repeat=scores.shape[1])
        return [top >= np.array(t)[predicted] for t in choices]
    return [(top >= s) & (margin >= t) for s in levels for t in np.unique(margin)]


@pytest.mark.parametrize("family", FAMILIES)
@given(st.integers(0, 10**6), st.integers(1, 40), st.sampled_from([0, 0.1, 0.3, 0.5, 0.8, 1]))
def test_the_fit_matches_brute_force(family, seed, n, gamma):
    rng = np.random.default_rng(seed)
    scores = rng.integers(0, rng.choice([2, 5, 12]), (n, 3)).astype(float)
    y = np.where(rng.random(n) < rng.random(), scores.argmax(axis=1), rng.integers(0, 3, n))

    def risk(accepted):
        return np.where(accepted, scores.argmax(axis=1) != y, gamma).mean()

    fitted = rb.fit_rejector(y, scores, reject_cost=gamma, family=family)
    least = min(map(risk, every_accepted_set(scores, family)))
    assert risk(fitted.accepts(scores)) == pytest.approx(least, abs=1e-12)


@pytest.mark.parametrize("family", FAMILIES)
def test_accept_all_and_reject_all_extend_to_new_scores(family):
    scores, new = np.array([[3.0, 1], [1, 2]]), [[-9, -10], [1, 99]]
    assert rb.fit_rejector([0, 1], scores, reject_cost=0.2, family=family).accepts(new).all()
    assert not rb.fit_rejector([1, 0], scores, reject_cost=0.2, family=family).accepts(new).any()


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_shatters_its_dimension_and_no_more(family):
    def shatters_some(n):
        samples = np.random.default_rng(0).random((150, n, 3))
        return any(len({tuple(a) for a in every_accepted_set(s, family)}) == 2**n for s in samples)

    dimension = rb.rejector_vc_dimension(family, 3)
    assert shatters_some(dimension)
    assert not shatters_some(dimension + 1)


def test_frames_and_text_labels():
    scores = pd.DataFrame({"z": [0.9, 0.2, 0.6], "a": [0.1, 0.8, 0.4]})
    y = pd.Series(["z", "a", "a"], index=[7, 8, 9])
    rejector = rb.fit_rejector(y, scores, reject_cost=0.2, classes=["z", "a"])
    assert rejector.accepts(scores).tolist() == [True, True, False]


def test_a_given_prediction_is_scored_by_its_own_column():
    rejector = rb.Rejector("threshold", (0.5,), (0, 1))
    assert rejector.accepts([[0.9, 0.1]] * 2, y_pred=[0, 1]).tolist() == [True, False]


def test_float32_scores_meet_thresholds_in_double_precision():
    score = np.float32(0.7)
    rejector = rb.Rejector("threshold", (np.nextafter(float(score), 1).item(),), (0, 1))
    assert not rejector.accepts(np.array([score])).any()


def test_the_rule_keeps_every_digit():
    assert rb.Rejector("threshold", (0.7000000000000001,), (0, 1)).rule == "accept if score > 0.7"


@pytest.mark.parametrize(
    ("y", "scores", "arguments", "message"),
    [
        ([0, 1], [[1, 0], [np.nan, 1]], {}, "nan in row 1"),
        ([0, 1], [[1, np.inf], [0, 1]], {}, "inf in row 0"),
        ([0, 2], [[1, 0], [0, 1]], {}, "2 in row 1"),
        (["a", "b"], [[1, 0], [0, 1]], {}, "'a' in row 0"),
        (["a", None], [[1, 0], [0, 1]], {}, "None in row 1"),
        (["a", np.nan], [[1, 0], [0, 1]], {}, "nan in row 1"),
        ([0, np.nan], [[1, 0], [0, 1]], {}, "nan in row 1"),
        ([0], [[1, 0], [0, 1]], {}, "1 and 2"),
        ([], [], {}, "at least one row"),
        ([0, 0], [[1], [1]], {}, "two classes"),
        ([0, 1], [1, 1], {}, "y_pred is needed"),
        ([0, 1], ["x", "y"], {"y_pred": [0, 1]}, "real numbers"),
        ([0, 1], [[1, 0], [0, 1]], {"classes": [0, 1, 2]}, "3 classes"),
        ([0, 0], [[1, 0], [0, 1]], {"classes": [0, 0]}, "must all differ"),
        ([0, 1], [1, 1], {"y_pred": [0, 1], "family": "two_threshold"}, "column for each class"),
        ([0, 1], [[1, 0], [0, 1]], {"family": "best"}, "family.*'best'"),
    ],
)
def test_bad_input_is_named(y, scores, arguments, message):
    with pytest.raises(ValueError, match=message):
        rb.fit_rejector(y, scores, reject_cost=0.2, **arguments)
