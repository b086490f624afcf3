"""A headline is true when it is quoted alone, and the rule says which prediction it covers."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import rejectbounds as rb
from rejectbounds._cli import main

RNG = np.random.default_rng(0)
P = RNG.beta(0.4, 0.4, 2000)
Y = 1 * (RNG.random(2000) < P)
BOTH = np.column_stack([1 - P, P])
TOP = BOTH.max(axis=1)
IS_RIGHT = BOTH.argmax(axis=1) == Y


def test_it_gives_the_share_left_unanswered():
    certificate = rb.certify(Y, P, max_error=0.03)
    assert f"rejects {1 - certificate.accepts(P).mean():.1%} of" in certificate.statement


def test_it_gives_the_range_of_losses():
    loss = 7.0 * ~IS_RIGHT
    certificate = rb.certify(scores=TOP, loss=loss, loss_range=(0, 10), max_loss=0.5)
    assert "from 0 to 10" in certificate.statement


def test_caps_by_class_give_the_prevalence():
    certificate = rb.certify(Y, P, max_error={0: 0.05, 1: 0.05})
    assert f"about {Y.mean():.1%} of cases are 1" in certificate.statement


@pytest.mark.parametrize("segments", [None, np.arange(2000) % 2])
def test_observed_figures_count_each_group_alike(segments, tmp_path):
    # One patient has 200 rows, all of them wrong.
    patient = np.maximum(np.arange(2000), 199)
    table = pd.DataFrame({"confidence": np.maximum(TOP, 0.9), "correct": patient > 199})
    certificate = rb.certify(
        scores=table.confidence,
        correct=table.correct,
        groups=patient,
        segments=segments,
        max_error=0.05,
    )
    assert certificate.n_errors / certificate.n_accepted == 0.1
    assert certificate.group_loss == pytest.approx(1 / 1801)
    assert "each group counts alike" in certificate.statement
    rb.report(certificate, tmp_path / "page.html")
    assert "their error rate is 0.1%" in (tmp_path / "page.html").read_text("utf-8")


def test_a_significance_level_is_not_taken_for_the_confidence():
    calls = [
        lambda **it: rb.certify(Y, P, max_error=0.05, **it),
        lambda **it: rb.diagnostic.certify(Y, P, min_sensitivity=0.9, **it),
        lambda **it: rb.validate(0.9, Y, P, max_error=0.05, **it),
        lambda **it: rb.risk_coverage_curve(Y, P, **it),
        lambda **it: rb.plan_validation(max_error=0.05, expected_error=0.02, coverage=0.8, **it),
        lambda **it: rb.optimal_split(10_000, 5, 1, **it),
    ]
    for call in calls:
        with pytest.raises(ValueError, match="For a significance level of 0.05, give 0.95"):
            call(confidence=0.05)


def test_decide_gives_the_prediction_that_the_rule_names():
    tuned = 1 * (P > 0.2)
    largest = rb.certify(Y, BOTH, max_error=0.05)
    own = rb.certify(Y, BOTH, y_pred=tuned, max_error=0.05)
    assert "the most probable class" in largest.rejector.rule
    assert "the model's own prediction" in own.rejector.rule
    expected = np.where(largest.accepts(BOTH), BOTH.argmax(axis=1), None)
    assert largest.decide(BOTH).tolist() == expected.tolist()
    expected = np.where(own.accepts(BOTH, tuned), tuned, None)
    assert own.decide(BOTH, tuned).tolist() == expected.tolist()


def test_decide_needs_classes_and_predictions():
    with pytest.raises(ValueError, match="knows no classes"):
        rb.certify(scores=TOP, correct=IS_RIGHT, max_error=0.05).decide(TOP)
    with pytest.raises(ValueError, match="y_pred is needed"):
        rb.certify(Y, TOP, y_pred=1 * (P > 0.5), max_error=0.05).decide(TOP)


def test_an_overruled_finding_reaches_python_the_command_the_file_and_the_report(tmp_path):
    twice = pd.DataFrame({"truth": np.tile(Y, 2), "p": np.tile(P, 2)})
    with pytest.raises(rb.FindingError, match="overrule='copies'") as stopped:
        rb.certify(twice.truth, twice.p, max_error=0.05)
    certificate = rb.certify(twice.truth, twice.p, max_error=0.05, overrule="copies")
    assert certificate.overruled == (stopped.value.finding,)
    assert stopped.value.finding.cause in certificate.statement
    assert rb.certify(Y, P, max_error=0.05, overrule="copies").overruled == ()
    with pytest.raises(ValueError, match="overrule must be one of"):
        rb.certify(Y, P, max_error=0.05, overrule=True)

    saved, page = tmp_path / "saved.json", tmp_path / "page.html"
    line = ["certify", "-", "--max-error=5%", "--json", f"--save={saved}", f"--report={page}"]
    result = CliRunner().invoke(main, line, twice.to_csv(index=False))
    assert (result.exit_code, saved.exists(), page.exists()) == (2, False, False)
    assert list(json.loads(result.stdout)) == ["finding"]
    assert "--overrule copies" in result.stderr
    result = CliRunner().invoke(main, [*line, "--overrule=copies"], twice.to_csv(index=False))
    assert [it["check"] for it in json.loads(result.stdout)["overruled"]] == ["copies"]
    assert [it.check for it in rb.load(saved).overruled] == ["copies"]
    assert "overruling the finding" in page.read_text("utf-8")
