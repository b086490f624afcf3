import dataclasses
import importlib

import numpy as np
import pytest
from scipy.stats import binomtest, norm
from sklearn.naive_bayes import GaussianNB

import rejectbounds as rb
from reject_geometry import GMLVQ
from rejectbounds._claims import CLAIMS
from rejectbounds._claims.max_error import MaxError
from rejectbounds._simulation.model import Model
from rejectbounds._simulation.published import ACCEPT_ALL
from rejectbounds._simulation.truth import HELD, TOO_CLOSE, VIOLATED, Limit, Promise, judge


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
        assert ("max_error and max_reject", family) in seen
    assert ("plan for max_error and max_reject, tied scores", "threshold") in seen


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


@pytest.mark.parametrize(
    ("claim", "methods"),
    [
        ("reject_cost", {"reject_cost"}),
        ("least_error", {"max_reject"}),
        ("max_reject", {"max_reject", "max_error and max_reject"}),
    ],
)
def test_a_certificate_that_claims_too_much_fails(monkeypatch, claim, methods):
    def boastful(**arguments):
        certificate = rb.certify(**arguments)
        claims = tuple(
            dataclasses.replace(result, bound=result.bound / 4) if result.name == claim else result
            for result in certificate.claims
        )
        part = dataclasses.replace(certificate._first, claims=claims)
        return dataclasses.replace(certificate, _parts={None: part})

    module = importlib.import_module("rejectbounds._simulation.certificates")
    monkeypatch.setattr(module, "certify", boastful)
    settings = {"checks": "certificates", "families": "threshold", "max_error": 0.08}
    result = rb.audit(sizes=2000, trials=10, **settings)
    assert {cell.method for cell in result.cells if not cell.passed} == methods
    assert "FAILED" in result.statement


def test_a_further_claim_is_audited_by_its_keyword(request):
    class WrongAmongAll(MaxError):
        name = "wrong_among_all"

        def counted(self, rows):
            return np.ones_like(rows.answered)

        def losses(self, rows):
            return rows.loss * rows.answered

    request.addfinalizer(lambda: CLAIMS.pop(WrongAmongAll.name))
    settings = {"sizes": 2000, "trials": 2, "checks": "certificates", "families": "threshold"}
    result = rb.audit(**settings, wrong_among_all=0.05)
    truth = {cell.method: cell.mean_truth for cell in result.cells}
    assert 0 < truth["wrong_among_all"] < 0.9 * truth["max_error"]
    assert result.other_claims == {"wrong_among_all": 0.05}
    with pytest.raises(TypeError, match="max_eror"):
        rb.audit(max_eror=0.05)


def test_trials_certify_sorted_rows_at_the_default_seed(monkeypatch):
    calls = []

    def recording(**arguments):
        calls.append(arguments)
        return rb.certify(**arguments)

    module = importlib.import_module("rejectbounds._simulation.certificates")
    monkeypatch.setattr(module, "certify", recording)
    rb.audit(sizes=200, trials=1, checks="certificates", families="class_threshold")
    assert calls
    assert all("rng" not in call and (np.diff(call["y_true"]) >= 0).all() for call in calls)


def test_measured_truth_agrees_with_the_closed_form():
    world, rng = rb.worlds.two_gaussians(1, separation=2), np.random.default_rng(0)
    model = Model(GMLVQ(), world, world._draw(200, rng), rng)
    cut = model.estimator.prototypes_.mean()
    risk = (norm.cdf(cut - 1) + norm.sf(cut + 1)) / 2
    bounds = risk + 0.01, risk, risk - 0.01
    limits = [Limit(lambda error, accepted: error, bound, ACCEPT_ALL) for bound in bounds]
    promises = [Promise("", None, 0.05, [limit]) for limit in limits]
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
