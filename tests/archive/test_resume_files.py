"""Resume files that the release began are taken up, kept and extended."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import rejectbounds as rb
from reject_geometry import GMLVQ

RECORDED = json.loads((Path(__file__).parent / "version-1" / "trials.json").read_text())
TRIALS = 2

pytestmark = pytest.mark.filterwarnings("ignore:.*was begun by rejectbounds 0.1.0")


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """A copy for each test, since resuming writes to the file."""
    for folder in ("tables", "version-1/trials"):
        shutil.copytree(Path(__file__).parent / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)


def resume(name, trials):
    released = RECORDED[name]
    world = "two_gaussians"
    if name.endswith("population"):
        table = pd.read_csv("tables/features.csv")
        labels = table.pop("label").to_numpy(str)
        world = rb.worlds.Population(table.to_numpy().copy(order="C"), labels)
    return getattr(rb, released["function"])(
        world,
        **released["arguments"],
        estimator=GMLVQ(2) if name.endswith("prototypes") else None,
        trials=trials,
        path=f"version-1/trials/{name}.jsonl",
    )


def trials_in(name):
    lines = Path(f"version-1/trials/{name}.jsonl").read_text().splitlines()[1:]
    entries = map(json.loads, lines)
    return Counter((entry["trial"], json.dumps(entry["result"])) for entry in entries)


def cells_of(audit):
    return {f"{c.check} | {c.world} | {c.method} | {c.family}": c for c in audit.cells}


def check_audit(audit, released):
    cells = cells_of(audit)
    for key, values in released.items():
        cell = cells[key]
        found = [cell.trials, cell.violations, cell.mean_bound, cell.mean_truth]
        assert found[: len(values)] == pytest.approx(values, rel=1e-8), key  # some have no means


def check_split(simulation, released):
    risks = dict(zip(map(str, simulation.kappas.tolist()), simulation.risk, strict=True))
    assert {kappa: risks[kappa] for kappa in released} == pytest.approx(released, rel=1e-8)


@pytest.mark.parametrize("name", RECORDED)
def test_a_resume_file_keeps_its_trials_and_takes_more(workspace, name):
    is_audit = RECORDED[name]["function"] == "audit"
    released = RECORDED[name]["results"]
    recorded_trials = trials_in(name)

    check = check_audit if is_audit else check_split
    check(resume(name, TRIALS), released)

    longer = resume(name, TRIALS + 1)
    if is_audit:
        cells = cells_of(longer)
        counts = {cells[key].trials for key in released if not key.startswith("controls")}
        assert counts == {TRIALS + 1}
    else:
        assert longer.trials == TRIALS + 1
    kept = trials_in(name)
    assert recorded_trials <= kept
    assert any(trial == TRIALS for trial, _ in kept - recorded_trials)

    resume(name, TRIALS + 1)
    assert trials_in(name) == kept


@pytest.mark.parametrize("name", [name for name in RECORDED if "command" in RECORDED[name]])
def test_the_command_resumes_too(run, name):
    recorded_trials = trials_in(name)
    run(f"{RECORDED[name]['command']} --trials {TRIALS + 1} --resume version-1/trials/{name}.jsonl")
    assert recorded_trials < trials_in(name)
