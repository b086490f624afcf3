"""Certificates as they are served, in small worlds whose truth is exact.

The tests run a few trials of each, and benchmarks/audit.py runs many. Each module here is one
world, found by its file. It has:

- ``SIZES``, the numbers of rows of its trials;
- ``trial(design, n, rng)``, which returns an outcome for each cell;
- ``control(n, rng)``, the same with a planted fault that breaks the promise in 40% of the trials
  or more, at the last size.
"""

import importlib
import pkgutil
from functools import partial

from rejectbounds import Audit
from rejectbounds._simulation.audit import ALL_FAMILIES, tallied
from rejectbounds._simulation.design import TRUTH_ROWS, Design, Experiment
from rejectbounds._simulation.journal import recorded_settings
from rejectbounds._simulation.trials import Runner

NAMES = [it.name for it in pkgutil.iter_modules(__path__) if not it.name.startswith("_")]
CONTROL_TRIALS = 80
CLAIMS = {"reject_cost": 0.2, "max_reject": 0.2, "max_error": 0.05}
DESIGN = Design(None, ALL_FAMILIES, CLAIMS, confidence=0.95, kappa=0.5, truth_rows=TRUTH_ROWS)


def world_named(name):
    return importlib.import_module(f"{__name__}.{name}")


def experiments(trials, control_trials, design):
    for name in NAMES:
        world = world_named(name)
        for n in world.SIZES:
            trial = partial(world.trial, design, n)
            yield Experiment("serving", name, n, trials, trial, f"{name} of {n} rows")
        control = partial(world.control, n)
        yield Experiment("controls", name, n, control_trials, control, f"{name} control")


def audit(trials, *, control_trials=CONTROL_TRIALS, design=DESIGN, rng=0, n_jobs=None, path=None):
    """As `rejectbounds.audit`, of these worlds."""
    settings = {"study": "audit", "families": design.families, "confidence": design.confidence}
    # No other setting of a file changes these trials.
    settings = recorded_settings(path) | settings
    runner = Runner.of(rng, n_jobs, path, progress=None)
    cells = tallied(list(experiments(trials, control_trials, design)), runner, settings)
    return Audit(cells, "", {}, **CLAIMS, confidence=design.confidence, kappa=design.kappa)
