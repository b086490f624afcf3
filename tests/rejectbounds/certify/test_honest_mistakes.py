"""Mistakes in the rows that draw a warning or a hint, and like rows that must draw none."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import rejectbounds as rb
from rejectbounds._cli import main
from rejectbounds._core.checks.copies import copies

pytestmark = pytest.mark.filterwarnings("error")


def drawn(n, seed):
    rng = np.random.default_rng(seed)
    p = rng.beta(0.4, 0.4, n)
    return 1 * (rng.random(n) < p), p


Y, P = drawn(1000, 0)
NEW_Y, NEW_P = drawn(1000, 1)
BOTH = np.column_stack([1 - P, P])
CAP = {"max_error": 0.1}
RULE_OUT = {"min_sensitivity": 0.9}


def test_a_printed_test_names_the_result_that_no_claim_is_about():
    def last_line(**claims):
        return str(rb.diagnostic.certify(Y, P, **claims)).splitlines()[-1]

    assert last_line(**RULE_OUT) == "No claim is about positive results."
    assert last_line(min_specificity=0.9) == "No claim is about negative results."
    assert last_line(min_specificity=0.9, **RULE_OUT).startswith("Rule:")


def test_a_wrong_direction_is_named_and_not_certified():
    wrong = rb.diagnostic.certify(Y, P, direction="falling", **RULE_OUT)
    assert not wrong.certified and "run the other way" in wrong.hints[0]
    assert not rb.diagnostic.certify(Y, -P, direction="falling", **RULE_OUT).hints
    assert not rb.diagnostic.certify(Y, -P, **RULE_OUT).hints


def test_the_lowest_cap_says_which_of_two_it_is():
    failed = rb.certify(Y, P, max_error=0.01, max_reject=0.2)
    assert "lowest cap on errors that they would support, with the same cap on rej" in str(failed)
    assert rb.certify(Y, P, max_error=failed.lowest_cap, max_reject=0.2).certified


def test_the_warning_of_one_class_s_probability_stays_among_the_hints():
    with pytest.warns(UserWarning) as caught:
        certificate = rb.certify(Y, P, y_pred=1 * (P > 0.5), **CAP)
    assert "one class's probability" in str(caught[0].message)
    assert any(hint.startswith("The scores look like one class's") for hint in certificate.hints)


@pytest.mark.parametrize("blank", ["", "  "])
def test_a_blank_segment_draws_a_warning_and_a_blank_group_is_refused(blank):
    sites = [blank if i == 7 else f"no {i % 2}" for i in range(1000)]
    patients = [blank if i == 7 else f"no {i % 800}" for i in range(1000)]
    for certify, claim in (rb.certify, CAP), (rb.diagnostic.certify, RULE_OUT):
        with pytest.warns(UserWarning, match="segments has blank values"):
            certify(Y, P, **claim, segments=sites)
        with pytest.raises(ValueError, match="groups has blank values"):
            certify(Y, P, **claim, groups=patients)


@pytest.mark.parametrize("n_rows", [1300, 2000, 3000])
def test_a_table_pasted_again_is_stopped_unless_groups_allow_for_it(n_rows):
    rows = np.random.default_rng(0).permutation(n_rows) % 1000
    with pytest.raises(rb.FindingError, match="more than once"):
        rb.certify(Y[rows], P[rows], **CAP)
    with pytest.raises(rb.FindingError, match="more than once"):
        rb.diagnostic.certify(Y[rows], P[rows], **RULE_OUT)
    with pytest.raises(rb.FindingError, match="more than once"):
        rb.validate(0.8, Y[rows], P[rows], **CAP)
    assert rb.certify(Y[rows], P[rows], groups=rows, **CAP).certified


def test_copies_are_found_among_more_rows_than_are_looked_at():
    score = np.random.default_rng(0).random(100_000)
    assert copies(np.tile(score, 2)) and not copies(score)


@pytest.mark.parametrize("n", [50, 500, 20_000])
def test_independent_draws_of_coarse_scores_are_never_taken_for_copies(n):
    rng = np.random.default_rng(n)
    for n_values in np.geomspace(2, 10 * n, 60).astype(int):
        assert not copies(rng.integers(n_values, size=n) / n_values, rng.random(n) < 0.05)


@pytest.mark.parametrize("certified", [BOTH, P])
def test_one_hot_rows_are_stopped(certified):
    certificate = rb.certify(Y, certified, **CAP)
    one_hot = BOTH.round()
    with pytest.raises(rb.FindingError, match="are 0 or 1"):
        certificate.accepts(one_hot)
    with pytest.raises(rb.FindingError, match="are 0 or 1"):
        rb.Monitor(certificate).update(Y, one_hot)
    certificate.accepts(np.vstack([one_hot[:100], BOTH]))
    certificate.accepts(one_hot[:9])


@pytest.mark.parametrize("family", ["threshold", "class_threshold", "two_threshold"])
@pytest.mark.parametrize("claim", [{"max_error": 0.3}, {"max_reject": 0.3}, {"reject_cost": 0.4}])
def test_one_hot_rows_pass_if_such_rows_were_certified(claim, family):
    certificate = rb.certify(Y, BOTH.round(), family=family, **claim)
    assert certificate.accepts(BOTH.round()).all()


@pytest.mark.parametrize("name", ["risk", 0])
def test_a_frame_of_one_column_is_that_column(name):
    frame = pd.DataFrame({name: P})
    certificate = rb.certify(Y, frame, **CAP)
    assert certificate.rejector.rule == rb.certify(Y, frame[name], **CAP).rejector.rule
    assert np.array_equal(rb.certify(Y, P, **CAP).accepts(frame), certificate.accepts(P))
    assert rb.certify(scores=frame, correct=Y, **CAP).accepts(frame).any()
    test = rb.diagnostic.certify(Y, frame, **RULE_OUT)
    assert test == rb.diagnostic.certify(Y, frame[name], **RULE_OUT)
    assert np.array_equal(test.decide(frame), test.decide(P))


def test_a_frame_of_another_column_is_stopped():
    certificate = rb.certify(Y, pd.DataFrame({"risk": P}), **CAP)
    with pytest.raises(rb.FindingError, match="made for the column 'risk'.*named 'age'"):
        certificate.accepts(pd.DataFrame({"age": P}))


def test_apply_stops_at_a_prediction_column_that_contradicts_the_decision(tmp_path):
    certificate = rb.certify(Y, pd.Series(P, name="p_1"), **CAP)
    rb.save(certificate, tmp_path / "certificate.json")

    def applied(prediction):
        table = pd.DataFrame({"p_1": P, "prediction": prediction}).to_csv(index=False)
        return CliRunner().invoke(main, ["apply", str(tmp_path / "certificate.json"), "-"], table)

    n_other = (certificate.accepts(P) & (P > 0.5) & (P <= 0.9)).sum()
    stopped = applied(1 * (P > 0.9))
    assert (stopped.exit_code, stopped.stdout) == (2, "")
    assert f"differs from the decision in {n_other} of the accepted" in stopped.stderr
    assert applied(1 * (P > 0.5)).exit_code == applied(None).exit_code == 0


def test_a_frame_of_several_confidences_is_not_read_as_class_scores():
    frame = pd.DataFrame({"judge": P, "agreement": NEW_P})
    with pytest.raises(ValueError, match="may be several confidences"):
        rb.certify(scores=frame, correct=Y, **CAP)
    assert rb.certify(scores=dict(frame), correct=Y, **CAP).scores_compared[0] == "judge"
    assert rb.certify(scores=pd.DataFrame(BOTH), correct=(P > 0.5) == Y, **CAP)


def test_validate_recognises_the_certified_rows_shuffled_among_new_ones(tmp_path):
    rb.save(rb.certify(Y, P, **CAP), tmp_path / "certificate.json")
    certificate = rb.load(tmp_path / "certificate.json")
    order = np.random.default_rng(0).permutation(2000)
    y, p = np.append(Y, NEW_Y)[order], np.append(P, NEW_P)[order]
    for rows in (slice(None), slice(1200)):
        with pytest.raises(rb.FindingError, match="the certificate's own"):
            rb.validate(certificate, y[rows], p[rows].round(14))
    assert not rb.validate(certificate, NEW_Y, NEW_P).hints


@pytest.mark.parametrize("digits", [1, 2, 3, 4, 5])
def test_new_rows_with_rounded_scores_are_not_taken_for_the_certified_ones(digits):
    certificate = rb.certify(Y, P.round(digits), **CAP)
    for seed, n in enumerate([30, 300, 3000, 30_000], 2):
        y, p = drawn(n, seed)
        assert not rb.validate(certificate, y, p.round(digits)).hints


def test_validate_recognises_a_test_s_patients_at_either_end_of_a_longer_table():
    test = rb.diagnostic.certify(Y, P.round(2), **RULE_OUT)
    y, p = np.append(Y, NEW_Y[:50]), np.append(P, NEW_P[:50]).round(2)
    for step in (1, -1):
        with pytest.raises(rb.FindingError, match="the certificate's own"):
            rb.validate(test, y[::step], p[::step])
    assert not rb.validate(test, *drawn(1050, 2)).hints
