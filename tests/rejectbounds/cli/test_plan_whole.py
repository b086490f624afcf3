"""`plan --data` and `plan --world`."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import rejectbounds as rb

WORLD = rb.worlds.two_gaussians(3, separation=3)
CLAIMS = "--min-sensitivity 0.85 --min-specificity 0.85 --max-reject 0.3 --positive ill"


def write(path, n, seed):
    X, y = WORLD.sample(n, seed)
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    frame["sex"] = np.where(X[:, 1] > 0, "f", "m")
    frame.assign(state=np.where(y, "ill", "well")).to_csv(path, index=False)


def test_the_command_that_a_plan_prints_certifies_a_cohort_of_its_size(run, tmp_path):
    write(tmp_path / "pilot.csv", 300, 0)
    text = " ".join(run(f"plan --data pilot.csv --label state {CLAIMS}").stdout.split())
    n = int(re.search(r"Rows in all ([\d,]+)", text)[1].replace(",", ""))
    assert "typically to train" in text
    command = re.search(r"rejectbounds (study FILE(?: --\S+)+)", text)[1]
    write(tmp_path / "FILE", n, 1)
    claims = json.dumps(run(f"{command} --no-figures --json")["certificate"])
    assert all(name in claims for name in ("min_sensitivity", "min_specificity", "max_reject"))


def test_a_plan_without_a_size_fails(run):
    plan = run("plan --world wine --max-error 0.0001 --max-reject 0.0001 --json", status=3)
    assert (plan["n"], plan["n_pilot"]) == (None, 178)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--world wine --data pilot.csv", "--data"),
        ("--world moon", "two_gaussians"),
        ("--world wine --label a", "--label needs --data"),
        ("--world wine --by site", "--by goes only with --pilot"),
    ],
)
def test_faulty_flags_are_named(run, flags, message):
    assert message in run(f"plan {flags} --max-error 0.1", status=2).stderr


def test_the_published_size_needs_a_dimension(run):
    rates = "plan --max-error 0.02 --coverage 0.8 --expected-error 0.01"
    assert "published" not in run(rates).stdout
    assert "Rows for the published bound" in run(f"{rates} --features 30").stdout
    assert "needs --d-p or --features" in run(f"{rates} --prototypes 2", status=2).stderr
