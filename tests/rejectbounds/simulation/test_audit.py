import dataclasses
import importlib

import numpy as np
import pytest
from scipy.stats import binomtest, norm
from sklearn.naive_bayes import GaussianNB

import rejectbounds as rb
from reject_geometry import GMLVQ
from rejectbounds._simulation.model import Model
from rejectbounds._simulation.truth import HELD, TOO_CLOSE, VIOLATED, Claim, Promise, judge


@pytest.fixture(scope="module")
def small():
    return rb.audit(["several_classes", "wine"], sizes=3000, trials=8, truth_rows=2**15)


def test_a_small_audit_passes_and_catches_both_controls(small):
    controls = [cell for cell in small.cells if cell.check == "controls"]
    assert small.passed
    assert [cell.verdict for cell in controls] == ["caught", "caught"]
    assert controls[1].mean_truth > controls[1].mean_bound + 0.1


def test_it_covers_every_bound_family_and_certificate(small):
    seen = {(cell.method, cell.family) for cell in small.cells}
    for family in ("threshold", "class_threshold", "two_threshold"):
        for scheme in ("one sample", "two samples"):
            assert {(f"C_r, {scheme}", family), (f"(18), {scheme}", family)} <= seen
            assert (f"C_p, {scheme}", None) in seen
        assert {(problem, family) for problem in ("reject_cost", "max_error", "max_reject")} <= seen


def test_truth_is_exact_in_a_population_and_has_an_error_in_a_mixture(small):
    errors = {cell.world: cell.truth_error for cell in small.cells if cell.method == "reject_cost"}
    assert errors["wine"] == 0 < errors["several_classes"] < 0.01


def test_intervals_are_exact(small):
    cell = next(cell for cell in small.cells if cell.method == "plug-in threshold")
    low = binomtest(cell.violations, cell.trials).proportion_ci().low
    high = binomtest(cell.violations + cell.undecided, cell.trials).proportion_ci().high
    assert cell.interval == pytest.approx((low, high))


def test_a_vacuous_bound_is_no_evidence():
    result = rb.audit(sizes=40, trials=3, checks="bounds", families="threshold")
    assert {cell.verdict for cell in result.cells if "(18)" in cell.method} == {"vacuous"}


def test_a_certificate_that_claims_too_much_fails(monkeypatch):
    def boastful(**arguments):
        certificate = rb.certify(**arguments)
        return dataclasses.replace(certificate, bound=certificate.bound / 2)

    module = importlib.import_module("rejectbounds._simulation.certificates")
    monkeypatch.setattr(module, "certify", boastful)
    result = rb.audit(sizes=2000, trials=10, checks="certificates", families="threshold")
    assert not result.passed
    assert "FAILED" in result.statement


def test_measured_truth_agrees_with_the_closed_form():
    world, rng = rb.worlds.two_gaussians(1, separation=2), np.random.default_rng(0)
    model = Model(GMLVQ(), world, world._draw(200, rng), rng)
    cut = model.estimator.prototypes_.mean()
    risk = (norm.cdf(cut - 1) + norm.sf(cut + 1)) / 2
    bounds = risk + 0.01, risk, risk - 0.01
    promises = [Promise("", None, 0.05, [Claim("classifier_risk", bound)]) for bound in bounds]
    outcomes = judge(promises, model, 2**18, rng)
    assert [outcome.status for outcome in outcomes] == [HELD, TOO_CLOSE, VIOLATED]
    assert all(abs(outcome.truth - risk) <= outcome.truth_error for outcome in outcomes)


def test_any_classifier_serves_and_without_d_p_only_c_r_is_checked():
    result = rb.audit(sizes=300, trials=2, estimator=GaussianNB(), checks="bounds")
    assert {cell.method[:3] for cell in result.cells} == {"C_r"}


def test_the_plot_shows_the_cells(small):
    lines = {line.get_label(): line for line in rb.plots.audit(small, "wine").lines}
    cell = next(c for c in small.cells if (c.world, c.method) == ("wine", "reject_cost"))
    assert list(lines["certificate"].get_ydata()) == [cell.mean_bound]
    assert list(lines["true risk"].get_ydata()) == [cell.mean_truth]


@pytest.mark.parametrize(
    "bad", [{"worlds": 3}, {"sizes": 2}, {"trials": 0}, {"checks": "all"}, {"estimator": "svm"}]
)
def test_bad_input_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad)).rstrip("s")):
        rb.audit(**bad)
