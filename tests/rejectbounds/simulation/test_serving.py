"""The worlds of serving hold, and they fail when the package loses what they guard."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

import rejectbounds as rb
from rejectbounds._core import dealer, rounding
from rejectbounds._core.checks import CHECKS, reviewing
from rejectbounds._simulation.cells import FALSE_ALARM
from rejectbounds._simulation.truth import VIOLATED
from rejectbounds._stats import binomial
from tests import serving_worlds
from tests.serving_worlds import CONTROL_TRIALS, float32_ties, single_rows, sorted_labels

DESIGN = replace(serving_worlds.DESIGN, families=("threshold",))
MOST_CELLS = 200  # that share the audit's false alarms


def test_every_world_holds():
    result = serving_worlds.audit(4, control_trials=0)
    assert result.passed
    assert len(result.cells) + len(serving_worlds.NAMES) <= MOST_CELLS
    worlds = {cell.world for cell in result.cells}
    assert worlds >= {"sorted_labels", "repeated_rows", "alike_rows", "prototype_cells"}
    # Four trials prove little, but a promise broken three times in four rarely passes them all.
    for name in {cell.world for cell in result.cells if cell.violations}:
        world = serving_worlds.world_named(name)
        assert not failing_methods(world, world.SIZES[-1], 16, serving_worlds.DESIGN), name
    served = [cell for cell in result.cells if cell.world in ("float32_ties", "single_rows")]
    assert len(served) == 4 * 4 + 2 + 2 * 4
    assert {(cell.verdict, cell.truth_error) for cell in served} == {("held", 0)}


@pytest.mark.parametrize("name", serving_worlds.NAMES)
def test_the_control_is_caught(name):
    """It stops at as many violations as would be too many in all the trials."""
    world, violations = serving_worlds.world_named(name), 0
    for seed in range(CONTROL_TRIALS):
        with reviewing(CHECKS):
            (outcome,) = world.control(world.SIZES[-1], np.random.default_rng(seed))
        violations += outcome.status == VIOLATED
        if binom.sf(violations - 1, CONTROL_TRIALS, outcome.allowed) < FALSE_ALARM / MOST_CELLS:
            return
    pytest.fail(f"only {violations} of {CONTROL_TRIALS} trials were violated")


def failing_methods(world, n, trials, design=DESIGN):
    with reviewing(CHECKS):
        runs = [world.trial(design, n, np.random.default_rng(seed)) for seed in range(trials)]
    violations = np.sum([[it.status == VIOLATED for it in run] for run in runs], axis=0)
    too_many = binomial.lower_limit(violations, trials, 0.001) > [it.allowed for it in runs[0]]
    return {it.method for it, fails in zip(runs[0], too_many, strict=True) if fails}


@pytest.mark.parametrize(
    ("world", "methods"),
    [
        (float32_ties, {"reject_cost", "max_error", "max_error and max_reject"}),
        (single_rows, {"logistic regression, row by row"}),
    ],
)
def test_thresholds_without_a_margin_fail(monkeypatch, world, methods):
    monkeypatch.setattr(rounding, "margin", lambda scores: np.spacing(np.abs(scores) / 1.01))
    monkeypatch.setattr(rounding, "shortest", lambda low, high, mirrored: low)
    assert failing_methods(world, world.SIZES[0], 8) >= methods


def test_a_split_from_the_seed_alone_fails(monkeypatch):
    def constant(n, generator):
        first = np.random.default_rng(0).choice(n, int(0.3 * n), replace=False)
        return dealer.Dealer(np.concatenate([first, np.delete(np.arange(n), first)]))

    assert not failing_methods(sorted_labels, 3200, 40)
    monkeypatch.setattr(dealer.Dealer, "shuffling", constant)
    assert "sorted rows" in failing_methods(sorted_labels, 3200, 40)


def test_an_audit_that_needs_fresh_seeds_repeats_from_its_own():
    world = rb.worlds.Population([[0.0]] * 10 + [[1.0]] * 10, [0] * 9 + [1, 0] + [1] * 9)
    asked = {"sizes": 200, "trials": 3, "checks": "certificates", "families": "class_threshold"}
    first, second = (rb.audit(world, reject_cost=0.4, **asked).cells for _ in range(2))
    assert first[0].mean_bound == second[0].mean_bound < 0.4
