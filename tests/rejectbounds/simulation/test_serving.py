"""The check "serving": it passes, and it fails when the package loses what it guards."""

import importlib
from dataclasses import replace

import numpy as np
import pytest

import rejectbounds as rb
from rejectbounds._core import dealer, rounding
from rejectbounds._core.checks import CHECKS, reviewing
from rejectbounds._simulation import serving
from rejectbounds._simulation.audit import ALL_FAMILIES
from rejectbounds._simulation.design import Design
from rejectbounds._simulation.serving import float32_ties, single_rows, sorted_labels
from rejectbounds._simulation.truth import VIOLATED
from rejectbounds._stats import binomial

DESIGN = Design(None, ("threshold",), {}, 0.95, 0.5, 1)
EVERY_FAMILY = replace(DESIGN, families=ALL_FAMILIES)


def is_suspect(cell):
    """Four trials prove little, but a promise broken three times in four rarely passes them all."""
    return cell.violations > 0


def test_every_world_holds_and_its_control_is_caught():
    result = rb.audit(checks="serving", trials=4)
    verdicts = {cell.world: cell.verdict for cell in result.cells if cell.check == "controls"}
    worlds = "float32_ties", "single_rows", "sorted_labels"
    assert verdicts.items() >= dict.fromkeys(worlds, "caught").items()
    assert set(verdicts.values()) == {"caught"}
    assert verdicts.keys() >= {"repeated_rows", "alike_rows", "prototype_cells"}
    assert result.passed
    suspects = {cell.world for cell in result.cells if cell.check == "serving" and is_suspect(cell)}
    for name in suspects:
        world = importlib.import_module(f"{serving.__name__}.{name}")
        assert not failing_methods(world, world.SIZES[-1], 16, EVERY_FAMILY), name
    served = [cell for cell in result.cells if cell.check == "serving" and cell.world in worlds[:2]]
    assert len(served) == 4 * 4 + 2 + 2 * 4
    assert {(cell.verdict, cell.truth_error) for cell in served} == {("held", 0)}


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
