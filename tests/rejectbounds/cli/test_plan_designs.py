"""The flags of `plan` for segments, patients and frozen rules."""

import contextlib
import json
import shlex

import numpy as np
import pytest

import rejectbounds as rb
from rejectbounds._cli import main

AIM = {"max_error": 0.1, "coverage": 0.8, "expected_error": 0.02}
PLAN = "plan --coverage 0.8 --expected-error 0.02"


@pytest.fixture
def plan(capsys):
    def run(flags):
        try:
            main(f"{PLAN} {flags}".split())
        except SystemExit as stop:
            return stop.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("flags", "arguments"),
    [
        ("--fixed --grouped", {"fixed": True, "grouped": True}),
        ("--sequential", {"sequential": True}),
        (
            "--segment-share a=70% --segment-share b=0.3 --coverage b=0.6",
            {"segment_share": {"a": 0.7, "b": 0.3}, "coverage": {"a": 0.8, "b": 0.6}},
        ),
    ],
)
def test_the_flags_plan_as_the_keywords_do(plan, flags, arguments):
    expected = rb.plan_validation(**AIM | arguments)
    assert json.loads(plan(f"--max-error 0.1 {flags} --json")[1])["n"] == expected.n
    assert expected.protocol in plan(f"--max-error 0.1 {flags}")[1]


def test_a_cap_on_a_loss_asks_for_a_pilot(plan):
    status, _, errors = plan("--max-loss 0.1")
    assert status == 2
    assert "--max-loss goes only with --pilot" in errors


@pytest.mark.parametrize(
    ("columns", "aim"),
    [
        ("--correct ok --score sure --by site --group patient", "--max-error 0.4"),
        ("--loss harm --score sure", "--loss-range 0 2 --max-loss 0.8"),
        ("--label ok --probability 1=sure", "--cost 0:1=3 --cost 1:0=1 --max-loss 1"),
    ],
)
def test_the_command_that_a_pilot_prints_certifies(columns, aim, tmp_path, capsys):
    rng = np.random.default_rng(0)
    sure = rng.random(1200)
    ok = rng.random(1200) < sure
    patient = np.arange(1200) // (2 if "--group" in columns else 1)
    table = np.column_stack([sure, ok, 2.0 * ~ok, rng.random(1200) < 0.5, patient])
    path = tmp_path / "pilot.csv"
    np.savetxt(path, table, "%g", ",", header="sure,ok,harm,site,patient", comments="")

    def run(*words):
        with contextlib.suppress(SystemExit):
            main(list(words))
        return capsys.readouterr().out

    printed = run("plan", "--pilot", str(path), *columns.split(), *aim.split())
    command = shlex.split(printed.partition("run once: ")[2].splitlines()[0])
    planned = " ".join(command[3:])
    for flag, column in {"--by": "site", "--group": "patient", "--loss": "harm"}.items():
        planned = planned.replace(f"{flag} COLUMN", f"{flag} {column}")
    result = run("certify", str(path), *planned.split(), "--json")
    assert json.loads(result)["all_certified"]
