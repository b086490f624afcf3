"""Every plot shows the rule that was certified."""

import numpy as np
import pytest
from scipy.special import softmax

import rejectbounds as rb
from rejectbounds._report import curves

ILL = np.arange(900) < 300
NORMAL = np.random.default_rng(0).normal(2.2 * ILL)
RATES = {"min_sensitivity": 0.9, "min_specificity": 0.9}
TESTS = {
    "falling": (-NORMAL, RATES),
    "skewed": (np.exp(1.5 * NORMAL), RATES),
    "detection limit": (np.exp(1.5 * NORMAL.clip(0)) - 1, RATES),
    "few values": (NORMAL.round(), RATES),
    "cut-offs on values": (NORMAL.round(1), RATES | {"cutoffs": (0.5, 1.8)}),
}


@pytest.fixture(params=TESTS)
def tested(request):
    marker, asked = TESTS[request.param]
    test = rb.diagnostic.certify(ILL, marker, **asked)
    assert test
    return test, ILL, marker


def test_the_bars_in_each_zone_hold_its_patients(ax, tested):
    test = tested[0]
    rb.plots.marker_distributions(*tested, ax=ax)
    for bars, counts in zip(ax.containers, test.counts.T[::-1], strict=True):
        results = test.rejector.results(np.array([bar.get_center()[0] for bar in bars]))
        shares = np.bincount(results, [abs(bar.get_height()) for bar in bars], 3)
        np.testing.assert_allclose(shares, counts / counts.sum())
    assert [line.get_xdata()[0] for line in ax.lines[1:]] == list(test.cutoffs)


def test_both_cutoffs_lie_on_the_roc_curve(ax, tested):
    shares = tested[0].counts / tested[0].counts.sum(axis=0)
    curve, _, negative, positive = rb.plots.roc(*tested, ax=ax).lines
    false, true = curve.get_data()
    for line, point in ((negative, 1 - shares[0]), (positive, shares[2])):
        np.testing.assert_allclose(line.get_xydata()[0], point)
        assert np.interp(point.sum(), false + true, true) == pytest.approx(point[1], abs=2e-3)


def test_the_flow_has_the_table(ax, tested):
    texts = [text.get_text() for text in rb.plots.patient_flow(tested[0], ax=ax).texts]
    assert texts[2::2] == [f"Disease: {ill}\nNo disease: {well}" for well, ill in tested[0].counts]


def test_a_failed_test_has_no_cutoffs_to_draw(ax):
    test = rb.diagnostic.certify(ILL, NORMAL, min_sensitivity=0.999)
    assert len(rb.plots.roc(test, ILL, NORMAL, ax=ax).lines) == 2
    assert ax.get_legend().get_title().get_text() == "Not certified"


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=1800)
    logits = rng.normal(size=(1800, 3)) + np.eye(3)[truth] * [2.5, 1.5, 2]
    return {"y_true": truth, "scores": softmax(2 * logits, axis=1), "y_pred": None, "classes": None}


@pytest.mark.parametrize("figure", [0, 1])
@pytest.mark.parametrize(
    ("asked", "points"),
    [
        ({"max_error": {0: 0.04, 1: 0.001, 2: 0.1}}, 2),
        ({"max_error": {0: 0.04, 1: 1, 2: 1}}, 1),
        ({"max_error": 0.08, "family": "class_threshold"}, 1),
        ({"reject_cost": 0.2, "family": "two_threshold"}, 1),
        ({"max_reject": 0.2}, 1),
    ],
)
def test_the_certified_rule_is_on_its_curve_and_in_view(ax, rows, asked, points, figure):
    curves.figures(rb.certify(**rows, **asked), rows)[figure].draw(ax)
    marked = [line for line in ax.lines if line.get_marker() == "o"]
    drawn = np.concatenate([line.get_xydata() for line in ax.lines if line not in marked])
    assert len(marked) == (points if figure == 0 else 1)
    for line in marked:
        assert np.isclose(drawn, line.get_xydata()).all(axis=1).any()
        assert line.get_ydata()[0] < ax.get_ylim()[1]


def test_a_rule_off_the_given_curve_is_named_so(ax, rows):
    certificate = rb.certify(**rows, max_error={0: 0.04, 1: 1, 2: 0.001})
    rb.plots.risk_coverage(rb.risk_coverage_curve(**rows), certificate, ax=ax)
    assert ax.lines[-1].get_label() == "certified rejector, not on this curve"
