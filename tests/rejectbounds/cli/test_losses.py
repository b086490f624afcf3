"""Right or wrong, losses, costs, segments and groups, against the same request in Python."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rejectbounds as rb
from rejectbounds._io.saved import load_with_columns
from rejectbounds._io.tables import read_new_rows, read_table


@pytest.fixture
def log(run):
    rng = np.random.default_rng(0)
    n = 3000
    confidence = rng.random(n)
    site = rng.choice([1, 2, 3], n)
    is_correct = rng.random(n) > np.where(site == 3, 0.5, 0.3 * (1 - confidence) ** 2)
    frame = pd.DataFrame({"is_correct": is_correct, "confidence": confidence, "site": site})
    frame["noise"] = rng.random(n)
    frame["harm"] = 10 * rng.beta(1.01 - confidence, 3)
    frame["who"] = [f"{i // 10:0{3 + i % 2 * 3}}" for i in range(n)]  # 007 and 000007
    frame.to_csv("log.csv", index=False)
    return frame


@pytest.fixture
def patients(run):
    rng = np.random.default_rng(0)
    p = rng.beta(0.3, 1.5, 3000)
    frame = pd.DataFrame({"label": np.where(rng.random(3000) < p, "ill", "well")})
    frame = frame.assign(p_ill=p, p_well=1 - p, site=rng.choice(["a", "b"], 3000))
    frame.assign(patient=np.arange(3000) // 2).to_csv("patients.csv", index=False)
    return frame


def test_right_or_wrong_is_read_by_its_name_and_has_no_classes(run, log):
    text = run("certify log.csv --max-error 0.25 --save c.json --report r.html").stdout
    expected = rb.certify(scores=log.confidence, correct=log.is_correct, max_error=0.25)
    assert f"accepts {expected.n_accepted:,} of" in text
    assert "True class" not in text + Path("r.html").read_text()
    log[["confidence"]].to_csv("new.csv", index=False)
    applied = run("apply c.json new.csv --json")
    assert applied["accepted"] == expected.accepts(log.confidence).tolist()
    assert "decision" not in applied


def test_a_loss_and_a_choice_of_scores(run, log):
    flags = "--loss harm --loss-range 0 10 --max-loss 1 --score noise --score confidence"
    found = run(f"certify log.csv {flags} --describe-by site --save c.json --report r.html --json")
    scores = {"noise": log.noise, "confidence": log.confidence}
    expected = rb.certify(scores=scores, loss=log.harm, loss_range=(0, 10), max_loss=1)
    assert found["n_accepted"] == expected.n_accepted > 0
    assert found["columns"]["score"] == "confidence"
    assert found["described"]["segments"]["1"]["n"] == (log.site == 1).sum()
    assert run("apply c.json log.csv --json")["n_accepted"] == expected.n_accepted
    assert run("monitor c.json log.csv --json")["columns"]["loss"] == "harm"


def test_segments_match_however_numbers_are_spelt(run, log):
    run("certify log.csv --max-error 0.1 --by site --save c.json --report r.html --require-all", 3)
    assert list(rb.load("c.json").segments) == [1, 2, 3]
    Path("new.csv").write_text("confidence,site\n0.9,1.0\n0.9,02\n0.9,3\n0.9,east\n0.9,east\n")
    applied = run("apply c.json new.csv --json")
    assert applied["accepted"] == [True, True, False, False, False]
    assert (applied["failed_segments"], applied["new_segments"]) == ({"3": 1}, {"east": 2})


def test_groups_are_text_and_get_no_band(run, log):
    assert (
        run("certify log.csv --max-error 0.3 --group who --report r.html --json")["n_groups"] == 600
    )
    assert "The band" not in Path("r.html").read_text()


def test_costs_go_by_name(run, patients):
    flags = "--cost well:ill=1 --cost ill:well=20 --reject-cost 0.5 --family class_threshold"
    flags += " --group patient"
    assert run(f"certify patients.csv {flags} --report r.html --json")["costs"] == [[0, 20], [1, 0]]
    missing = run("certify patients.csv --cost well:ill=1 --reject-cost 0.5 --group patient", 2)
    assert "add 'ill:well'" in missing.stderr


def test_a_diagnostic_test_by_site_and_patient(run, patients):
    flags = "--marker p_ill --positive ill --min-sensitivity 0.8 --by site --group patient --seed 1"
    assert (
        "1,500 patients"
        in run(f"certify patients.csv {flags} --save t.json --report r.html").stdout
    )
    test, layout = load_with_columns("t.json")
    expected = test.decide(patients.p_ill, segments=patients.site)
    assert run("apply t.json patients.csv --json")["decision"] == expected.tolist()
    rows = read_new_rows(read_table("patients.csv"), test, layout, group=layout["group"])
    assert len(set(rows.groups)) == 1500


def test_own_predictions_are_asked_for_by_flag(run, patients):
    call = np.where(patients.p_ill > 0.2, "ill", "well")
    scores = patients[["p_ill", "p_well"]]
    made = rb.certify(patients.label, scores, y_pred=call, classes=["ill", "well"], max_error=0.1)
    rb.save(made, "c.json")
    scores.assign(call=call).to_csv("new.csv", index=False)
    assert "--prediction" in run("apply c.json new.csv", 2).stderr
    assert run("apply c.json new.csv --prediction call --json")["n_accepted"] == made.n_accepted


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ("--label is_correct --max-error 0.1", "--correct"),
        ("--loss harm --max-loss 1", "--loss-range"),
        ("--loss noise --max-error 0.1", "--max-loss"),
        ("--correct site --max-error 0.1", "not true or false"),
        ("--max-error 0.1 --rank-by margin", "a column for each class"),
        ("--max-error 0.1 --by is_correct", "new rows do not have"),
    ],
)
def test_refusals_name_flags(run, log, flags, advice):
    assert advice in run(f"certify log.csv {flags}", 2).stderr
