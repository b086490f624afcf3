"""`certify` and `apply` for a diagnostic test."""

import html
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rejectbounds as rb

TSH = "certify patients.csv --marker TSH --positive hypothyroid"
BOTH = f"{TSH} --min-sensitivity 95% --min-specificity 95%"


@pytest.fixture
def patients(tmp_path):
    ill = np.arange(900) < 300
    tsh = np.exp(np.random.default_rng(0).normal(0.3 + 2.2 * ill)).round(2)
    frame = pd.DataFrame({"diagnosis": np.where(ill, "hypothyroid", "normal"), "TSH": tsh})
    frame.to_csv(tmp_path / "patients.csv", index=False)
    return frame


@pytest.mark.parametrize(
    ("flags", "asked"),
    [
        ("--min-sensitivity 95%", {"min_sensitivity": 0.95}),
        (
            "--min-npv 0.9 --min-ppv 0.8 --max-reject 0.6 --confidence 0.9",
            {"min_npv": 0.9, "min_ppv": 0.8, "max_reject": 0.6, "confidence": 0.9},
        ),
        ("--min-npv 0.98 --disease-prevalence 5%", {"min_npv": 0.98, "prevalence": 0.05}),
        (
            "--min-specificity 0.8 --cutoffs 2 8 --indeterminate excluded",
            {"min_specificity": 0.8, "cutoffs": (2, 8), "indeterminate": "excluded"},
        ),
        (
            "--min-ppv 0.7 --cutoffs -inf 8 --direction rising",
            {"min_ppv": 0.7, "cutoffs": (-np.inf, 8), "direction": "rising"},
        ),
    ],
)
def test_the_commands_agree_with_python(run, patients, flags, asked):
    test = rb.diagnostic.certify(patients.diagnosis, patients.TSH, positive="hypothyroid", **asked)
    answer = run(f"{TSH} {flags} --save t.json --json")
    assert (answer["statement"], answer["rule"]) == (test.statement, test.rule)
    assert rb.load("t.json") == test
    decided = pd.read_csv(io.StringIO(run("apply t.json patients.csv").stdout))
    assert decided.decision.tolist() == test.decide(patients.TSH).tolist()
    assert decided.accepted.equals(decided.decision != "indeterminate")


def test_a_failed_test_exits_with_3_and_decides_nothing(run, patients):
    for flags in ("--min-sensitivity 0.999", "--min-sensitivity 0.99 --cutoffs 5 6"):
        shown = run(f"{TSH} {flags} --save t.json", status=3).stdout
        assert "Rule:" not in shown
        assert not rb.load("t.json")
        assert run("apply t.json patients.csv --json", status=3)["results"]["indeterminate"] == 900


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        (f"{TSH} --max-error 0.05", "--max-error does not go with a diagnostic test"),
        (f"{BOTH} --reject-cost 0.2", "--reject-cost does not go with"),
        (f"{BOTH} --family auto", "--family does not go with"),
        (f"{BOTH} --score TSH", "--score does not go with"),
        (f"{TSH} --max-reject 0.2", "--min-sensitivity"),
        (f"{TSH} --cutoffs 1 2", "needs a claim"),
        (f"{TSH} --min-npv 0.9 --indeterminate excluded", "--indeterminate needs"),
        (f"{BOTH} --cutoffs 2 1", "lower first"),
        ("certify patients.csv --max-error 0.05 --disease-prevalence 0.1", "--disease-prevalence"),
        ("certify patients.csv --max-error 0.05", "--marker COLUMN"),
        ("certify patients.csv --max-error 0.05 --probability TSH", "--marker COLUMN"),
        ("certify patients.csv --marker TSH --min-sensitivity 0.9", "--positive"),
        ("certify patients.csv", "--marker COLUMN"),
    ],
)
def test_what_does_not_go_together_gets_advice(run, patients, line, advice):
    assert advice in run(line, status=2).stderr


def test_apply_needs_the_markers_column(run, patients):
    unnamed = patients.TSH.to_numpy()
    test = rb.diagnostic.certify(patients.diagnosis == "hypothyroid", unnamed, min_npv=0.9)
    rb.save(test, "t.json")
    assert "--marker" in run("apply t.json patients.csv", status=2).stderr
    assert "--score is not" in run("apply t.json patients.csv --score TSH", status=2).stderr
    answer = run("apply t.json patients.csv --marker TSH --json")
    assert answer["decision"] == test.decide(unnamed).tolist()


def test_an_edited_cutoff_is_refused(run, patients):
    run(f"{BOTH} --save t.json")
    saved = json.loads(Path("t.json").read_text())
    [(_, part)] = saved["result"]["parts"]["pairs"]
    part["rule"]["low"] += 1
    Path("t.json").write_text(json.dumps(saved))
    assert "checksum" in run("apply t.json patients.csv", status=2).stderr


def test_the_report_is_complete_and_at_the_stated_prevalence(run, patients):
    answer = run(f"{BOTH} --disease-prevalence 2% --report r.html --json")
    page = html.unescape(Path("r.html").read_text(encoding="utf-8"))
    methods = [claim["method"] for claim in answer["claims"]]
    for part in (
        answer["statement"],
        answer["rule"],
        answer["date"],
        answer["data_hash"],
        *methods,
    ):
        assert part in page
    assert page.count("<img") == 3
    controls, cases = answer["counts"][2]
    ppv = 0.02 * cases / 300 / (0.02 * cases / 300 + 0.98 * controls / 600)
    assert answer["accuracy"]["at_prevalence"]["ppv"]["estimate"] == pytest.approx(ppv)
    assert f"{ppv:.1%}" in page
    assert f"{cases:,}/{cases + controls:,}" not in page


@pytest.mark.parametrize(
    ("line", "status"),
    [(f"{TSH} --min-npv 0.9", 0), ("certify backwards.csv --max-error 0.01", 3)],
)
def test_hints_stand_right_under_the_promise(run, patients, scores, line, status):
    scores.assign(confidence=-scores.confidence).to_csv("backwards.csv", index=False)
    answer = run(f"{line} --report r.html --json", status)
    assert run(line, status).stdout.splitlines()[1] == answer["hints"][0]
    page = html.unescape(Path("r.html").read_text(encoding="utf-8"))
    assert answer["hints"][0] in page.partition('<div class="promise')[2].partition("</div>")[0]


def test_other_units_and_codes_stop_the_commands(run, patients):
    run(f"{BOTH} --save t.json")
    patients.assign(TSH=patients.TSH / 1000).to_csv("other.csv", index=False)
    for line in ("apply t.json other.csv -o o.csv", "validate t.json other.csv"):
        assert "--overrule units" in run(line, status=2).stderr
    assert not Path("o.csv").exists()
    assert run("apply t.json other.csv --overrule units --json")["overruled"][0]["check"] == "units"
    patients.assign(TSH=patients.TSH.mask(patients.index % 9 == 0, -99)).to_csv("patients.csv")
    stopped = run(BOTH, status=2)
    assert "--overrule codes" in stopped.stderr
    assert not stopped.stdout
