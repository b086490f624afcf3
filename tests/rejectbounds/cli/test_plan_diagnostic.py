"""`rejectbounds plan` for a diagnostic test."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rejectbounds as rb

SENSITIVITY = "plan --min-sensitivity 95% --expected-sensitivity 98%"


def test_the_flags_reach_the_plan(run):
    shown = run(
        f"{SENSITIVITY} --min-ppv 0.6 --max-reject 0.3 --expected-specificity 0.95 --case-control "
        "--expected-indeterminate 0.05 --expected-indeterminate 0.15 --disease-prevalence 0.2 "
        "--controls-per-case 2 --fixed --dropout 0.1 --direction falling --n 900 --json"
    )
    planned = rb.diagnostic.plan(
        min_sensitivity=0.95,
        min_ppv=0.6,
        max_reject=0.3,
        expected_sensitivity=0.98,
        expected_specificity=0.95,
        expected_indeterminate=(0.05, 0.15),
        prevalence=0.2,
        case_control=True,
        fixed=True,
        dropout=0.1,
        direction="falling",
        n_cases=270,
        n_controls=540,
    )
    assert (shown["n"], shown["n_cases"], shown["power"]) == (900, 270, planned.power)
    assert shown["protocol"] == planned.protocol
    assert shown["certify_arguments"] == planned.certify_arguments


@pytest.mark.parametrize(
    ("line", "cases"), [(SENSITIVITY, 361), ("plan --width 0.1 --expected-sensitivity 0.9", 158)]
)
def test_the_summary_the_report_and_the_figure(run, tmp_path, line, cases):
    words = f"With {cases} patients with the disease"
    assert words in run(f"{line} --report plan.html --figures plan").stdout
    assert words in (tmp_path / "plan.html").read_text(encoding="utf-8")
    assert (tmp_path / "plan-power.png").read_bytes().startswith(b"\x89PNG")


def test_a_pilot(run, tmp_path):
    ill = np.arange(400) < 150
    marker = np.random.default_rng(0).normal(5 + 3 * ill).round(1)
    frame = pd.DataFrame({"label": np.where(ill, "ill", "well"), "TSH": marker})
    frame.to_csv(tmp_path / "pilot.csv", index=False)
    line = "plan --pilot pilot.csv --marker TSH --positive ill --min-sensitivity 0.9"
    planned = rb.diagnostic.plan_from_pilot(ill, marker, min_sensitivity=0.9, pilot_confidence=0.7)
    assert run(f"{line} --pilot-confidence 0.7 --json")["n"] == planned.n
    assert "no guarantee" in run(line).stdout
    assert "needs --cutoffs" in run(f"{line} --fixed", status=2).stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            "plan --max-error 0.02 --coverage 0.8 --expected-error 0.01 --fixed --tied",
            "tied is about",
        ),
        (f"{SENSITIVITY} --prevalence 0.1", "--expected-prevalence"),
        (f"{SENSITIVITY} --disease-prevalence 0.1", "write --expected-prevalence instead"),
        (f"{SENSITIVITY} --max-error 0.1", "--max-error does not go"),
        (f"{SENSITIVITY} --marker TSH", "only with --pilot"),
        (f"{SENSITIVITY} --n-cases 100 --power 0.8", "--power does not go"),
        ("plan --min-sensitivity 0.95 --expected-sensitivity 0.9", "must be better"),
    ],
)
def test_refusals(run, line, message):
    assert message in run(line, status=2).stderr


def test_the_seed_that_drew_a_pilots_rows_repeats_the_plan(run):
    rows = [f"{i // 4},{int(i < 400)},{3 * (i < 400) + i % 4}" for i in range(800)]
    Path("visits.csv").write_text("\n".join(["patient,diagnosis,level", *rows]))
    line = "plan --pilot visits.csv --marker level --group patient --min-sensitivity 50% --json"
    first = run(line)
    again = run(f"{line} --seed {first['fresh_seed']}")
    assert (again["protocol"], again["fresh_seed"]) == (first["protocol"], None)
