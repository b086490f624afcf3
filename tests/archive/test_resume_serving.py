"""Files of trials from when serving was a check of `audit`, and (18) was vacuous only from 1."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import rejectbounds as rb
from tests import serving_worlds

FOLDER = Path(__file__).parent / "trials-45e4394"
RECORDED = json.loads((FOLDER / "cells.json").read_text())
BOUNDS = {"sizes": 2000, "checks": "bounds", "families": "threshold"}

pytestmark = pytest.mark.filterwarnings("ignore:.*was begun by rejectbounds")


def copy_of(name, folder):
    return Path(shutil.copy(FOLDER / f"{name}.jsonl", folder))


def figures(cells):
    return {
        f"{c.world} | {c.method} | {c.family} | {c.n}": [
            *(c.trials, c.violations),
            *(c.mean_bound, c.mean_truth),
        ]
        for c in cells
    }


@pytest.mark.parametrize("name", RECORDED)
def test_every_trial_is_kept_and_counted(tmp_path, name):
    path = copy_of(name, tmp_path)
    before = path.read_bytes()
    cells = rb.audit(**BOUNDS, trials=1, path=path).cells if name == "mixed" else ()
    assert path.read_bytes() == before
    design = replace(serving_worlds.DESIGN, families=("threshold",))
    cells += serving_worlds.audit(1, control_trials=1, design=design, path=path).cells
    assert figures(cells).items() >= RECORDED[name].items()
    assert path.read_bytes().startswith(before)


def test_old_and_new_trials_are_vacuous_by_one_rule(tmp_path):
    resumed = rb.audit(**BOUNDS, trials=2, path=copy_of("mixed", tmp_path))
    whole_bounds = [cell for cell in resumed.cells if cell.method.startswith("(18)")]
    assert all(resumed.reject_cost < cell.mean_bound < 1 for cell in whole_bounds)
    assert [(cell.trials, cell.vacuous_share) for cell in whole_bounds] == [(2, 1), (2, 1)]
