"""The commands decide as the library does, and report failure and classes rightly."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

import rejectbounds as rb


@pytest.mark.parametrize("origin", ["command", "python"])
@pytest.mark.parametrize("family", ["threshold", "class_threshold"])
def test_apply_and_load_decide_one_probability_alike(run, origin, family):
    rng = np.random.default_rng(0)
    risk = rng.beta(0.4, 0.4, 2000).round(2)
    frame = pd.DataFrame({"label": (rng.random(2000) < risk).astype(int), "p_died": risk})
    frame.to_csv("risk.csv", index=False)
    if origin == "command":
        run(f"certify risk.csv --probability p_died --max-error 0.08 --family {family} --save c")
    else:
        rb.save(rb.certify(frame.label, frame.p_died, max_error=0.08, family=family), "c")
    run("apply c risk.csv -o decided.csv")
    accepted = pd.read_csv("decided.csv").accepted.to_numpy()
    certificate = rb.load("c")
    for served in (risk, frame.p_died, frame[["p_died"]]):
        assert np.array_equal(certificate.accepts(served), accepted)
    high, low = re.search(r"p_died >= ([\d.]+).*p_died <= ([\d.]+)", str(certificate)).groups()
    assert np.array_equal((risk >= float(high)) | (risk <= float(low)), accepted)
    assert 0.4 < accepted.mean() < 0.9


def test_require_all_exits_with_3_when_one_class_fails(run, scores):
    line = "certify scores.csv --max-error benign=0.1 --max-error malignant="
    assert "Not every cap is met" in run(line + "0.0001").stdout.splitlines()[0]
    run(line + "0.0001 --require-all", status=3)
    run(line + "0.1 --require-all")


def test_both_caps_are_certified_together(run, scores):
    answer = run("certify scores.csv --max-error 0.06 --max-reject 0.4 --json")
    claims = {claim["name"]: claim["bound"] for claim in answer["claims"]}
    assert claims == {"max_reject": 0.4, "max_error": 0.06}
    run("certify scores.csv --max-error 0.03 --max-reject 0.02", status=3)


def test_a_plan_for_a_size_gives_each_class_its_own_cap(run):
    answer = run(
        "plan --n 1500 --coverage 0.8 --expected-error a=0.01 --expected-error b=0.08 "
        "--predicted-share a=0.8 --predicted-share b=0.2 --json"
    )
    assert answer["max_error"]["a"] < 0.04 < 0.08 < answer["max_error"]["b"]


def report_of_study(run, arguments):
    answer = run(f"study {arguments} --report study.html --no-figures --json")
    page = Path("study.html").read_text(encoding="utf-8")
    return answer["certificate"]["table"], " ".join(re.sub("<[^>]*>", " ", page).split())


@pytest.mark.parametrize("positive", ["", "benign", "malignant"])
def test_a_studys_sensitivity_is_for_the_positive_class(run, positive):
    table, text = report_of_study(run, f"--positive {positive}" if positive else "")
    of_positive = table["classes"].index(positive or "malignant")
    measures = {
        "Sensitivity, indeterminate counted as negative": of_positive,
        "Specificity, indeterminate counted as positive": 1 - of_positive,
    }
    for measure, i in measures.items():
        counts = table["counts"][i]
        assert f"{measure} {counts[i]}/{sum(counts)} " in text
    assert "rows that chose the rule, so they flatter it" in text


def test_a_study_of_a_table_does_not_guess_the_positive_class(run):
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    X.iloc[:, :4].assign(label=np.array(["ill", "well"])[y]).to_csv("rows.csv", index=False)
    _, text = report_of_study(run, "rows.csv")
    assert "Sensitivity, among" not in text
    assert "name the positive class with --positive" in text
    assert "'sick'" in run("study rows.csv --positive sick", status=2).output
