"""Honest mistakes with a cohort that both trains and certifies."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import rejectbounds as rb

Y = np.arange(400) // 200
X = np.random.default_rng(0).normal(size=(400, 2)) + 2.2 * Y[:, None]


@pytest.mark.parametrize("column", [{"id": 3 * np.arange(400)}, {"x": np.arange(400)}])
def test_numbers_given_after_sorting_do_not_pass_for_a_feature(column):
    frame = pd.DataFrame({"a": X[:, 0], **column})
    learner = LogisticRegression(max_iter=2000)
    with pytest.raises(rb.FindingError, match="only numbers the rows"):
        rb.RejectClassifier(learner, max_error=0.05).fit(frame, Y)
    with pytest.raises(rb.FindingError, match="only numbers the rows"):
        rb.plan_study(frame, Y, learner, max_error=0.05)
    without = make_pipeline(make_column_transformer(("passthrough", ["a"])), learner)
    assert rb.RejectClassifier(without, max_error=0.2).fit(frame, Y).certificate_


def test_the_protocol_gives_the_classes_and_the_pilot_that_the_power_rests_on():
    plan = rb.plan_study(X, Y, LogisticRegression(), min_npv=0.98, prevalence=0.05)
    assert "drawn separately" in plan.protocol
    assert f"{plan.n // 2} of the class 1 (50%)" in plan.statement
    assert "The pilot had 400" in plan.protocol
    assert f"range from {plan.n_range[0]:,}" in plan.protocol
