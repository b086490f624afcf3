"""Rows that would make a verdict or an alarm false are stopped, and honest ones are not."""

import numpy as np
import pytest

import rejectbounds as rb


def check_of(call, *arguments, **keywords):
    with pytest.raises(rb.FindingError) as stopped:
        call(*arguments, **keywords)
    return stopped.value.finding.check


def answers(n, seed, decimals=15):
    rng = np.random.default_rng(seed)
    score = rng.random(n)
    return {"scores": score.round(decimals), "correct": rng.random(n) > 0.4 * (1 - score) ** 2}


def taken(rows, index):
    return {name: column[index] for name, column in rows.items()}


@pytest.mark.parametrize(("n_own", "n_new"), [(1500, 0), (200, 0), (1500, 20_000), (400, 1000)])
def test_the_certificates_own_rows_are_found_in_any_order(certificate, draw, n_own, n_new):
    order = np.random.default_rng(0).permutation(n_own + n_new)
    both = zip(draw(1500, 0), draw(n_new, 1), strict=True)
    rows = [np.append(own[:n_own], new)[order] for own, new in both]
    assert check_of(rb.validate, certificate, *rows) == "reuse"
    result = rb.validate(certificate, *rows, overrule="reuse")
    assert [it.check for it in result.overruled] == ["reuse"]
    assert "rests on overruling" in result.statement


@pytest.mark.parametrize(("n", "decimals"), [(200, 1), (400, 2), (3000, 1)])
def test_rounded_rows_are_found_as_a_whole_and_new_ones_pass(n, decimals):
    rows = answers(n, 0, decimals)
    certificate = rb.certify(**rows, max_error=0.1)
    assert check_of(rb.validate, certificate, **taken(rows, slice(None, None, -1))) == "reuse"
    for seed in range(1, 6):
        assert rb.validate(certificate, **answers(n, seed, decimals)).n == n


def test_a_table_that_new_rows_may_well_repeat_is_no_finding():
    rows = {"scores": np.ones(100), "correct": np.arange(100) != 50}
    assert rb.validate(rb.certify(**rows, max_error=0.1), **rows)


def test_a_diagnostic_tests_own_rows_are_found(patients):
    y, marker = patients(300, 0)
    test = rb.diagnostic.certify(y, marker, positive="ill", min_sensitivity=0.9)
    assert check_of(rb.validate, test, y[::-1], marker[::-1]) == "reuse"
    assert check_of(rb.validate, test, *map(np.append, patients(99, 1), (y, marker))) == "reuse"


def test_some_of_a_saved_tests_rows_are_found_among_others(patients, tmp_path):
    y, marker = patients(300, 0)
    test = rb.diagnostic.certify(y, marker, positive="ill", min_sensitivity=0.9)
    rb.save(test, tmp_path / "test.json")
    rows = map(np.append, patients(500, 1), (y[::4], marker[::4]))
    assert check_of(rb.validate, rb.load(tmp_path / "test.json"), *rows) == "reuse"


def test_answered_rows_alone_stop_only_the_claims_that_count_the_others(certificate, draw):
    y, scores = draw(400, 1)
    kept = certificate.accepts(scores)
    rows = y[kept], scores[kept]
    assert check_of(rb.validate, certificate, *rows) == "selection"
    assert check_of(rb.Monitor(certificate).update, *rows) == "selection"
    cheap = rb.certify(*draw(1500, 0), reject_cost=0.1)
    kept = cheap.accepts(scores)
    assert check_of(rb.validate, cheap, y[kept], scores[kept]) == "selection"
    assert rb.validate(certificate.rejector, *rows, max_error=0.2)


def test_scores_that_were_cut_at_a_plain_threshold():
    rows = answers(1000, 1)
    kept = taken(rows, rows["scores"] >= 0.5)
    assert check_of(rb.validate, 0.5, **kept, max_reject=0.3) == "selection"
    assert rb.validate(0.5, **kept, max_error=0.1)
    assert rb.validate(0.4, **kept, max_reject=0.3)


def test_indeterminate_results_may_not_be_left_out_of_a_sensitivity(patients):
    rule = {"positive": "ill", "cutoffs": (0.5, 2.0), "direction": "rising"}
    y, marker = patients(800, 1)
    kept = (marker < 0.5) | (marker > 2)
    sensitive = rb.diagnostic.certify(*patients(2000, 0), **rule, min_sensitivity=0.9)
    assert check_of(rb.validate, sensitive, y[kept], marker[kept]) == "selection"
    predictive = rb.diagnostic.certify(*patients(2000, 0), **rule, min_npv=0.9)
    assert rb.validate(predictive, y[kept], marker[kept])


def test_labels_must_not_follow_the_scores_but_both_may_drift():
    certificate = rb.certify(**answers(2000, 0), max_error=0.05)
    scores, correct = answers(600, 1).values()
    doubtful = np.ma.array(correct, mask=scores > 0.6)
    assert check_of(rb.Monitor(certificate).update, scores=scores, correct=doubtful) == "selection"
    is_late = np.arange(600) >= 300
    drifting = np.where(is_late, scores**0.1, scores)
    late = np.ma.array(correct, mask=is_late)
    assert rb.Monitor(certificate).update(scores=drifting, correct=late).n == 600


@pytest.mark.parametrize(
    ("decimals", "first", "again"),
    [
        (15, slice(10), slice(10)),
        (1, slice(100), slice(100)),
        (1, slice(6000), slice(7000)),  # a log that has grown
        (2, slice(100), slice(70, 170)),
        (15, slice(100), slice(60, 10, -1)),
    ],
)
def test_a_batch_that_is_sent_again_is_not_read(decimals, first, again):
    rows = answers(7000, 1, decimals)
    monitor = rb.Monitor(rb.certify(**answers(2000, 0), max_error=0.05))
    before = monitor.update(**taken(rows, first)).n, monitor.claims
    assert check_of(monitor.update, **taken(rows, again)) == "reuse"
    assert (monitor.n, monitor.claims, monitor.overruled) == (*before, ())
    monitor.update(**taken(rows, again), overrule="reuse").update(**answers(5, 2))
    assert "rests on overruling" in monitor.statement


@pytest.mark.parametrize(("size", "decimals"), [(1, 15), (10, 0), (10, 1), (40, 2), (40, 3)])
def test_small_or_discrete_batches_may_recur(size, decimals):
    monitor = rb.Monitor(rb.certify(**answers(2000, 0, decimals), max_error=0.05))
    for seed in range(1, 151):
        monitor.update(**answers(size, seed, decimals))
    assert monitor.n == 150 * size


def test_sorted_rows_stop_all_but_a_test_of_fixed_size(certificate, draw):
    y, scores = draw(300, 1)
    for key in -y, scores, scores > 0.5, certificate.accepts(scores):
        order = np.argsort(key, kind="stable")
        rows = y[order], scores[order]
        assert check_of(rb.validate, certificate, *rows, sequential=True) == "order"
        assert check_of(rb.Monitor(certificate).update, *rows) == "order"
        assert rb.validate(certificate, *rows) == rb.validate(certificate, y, scores)


def test_segments_may_come_one_after_another_but_each_in_its_own_order():
    site = np.repeat(["large", "small"], [1000, 12])  # the small one fails, so all is rejected
    certificate = rb.certify(
        scores=np.ones(1012), correct=site == "large", segments=site, max_error=0.1
    )
    rows = {"scores": np.ones(1012), "correct": np.arange(1012) % 50 > 0, "segments": site}
    assert not rb.Monitor(certificate).update(**rows).alarm
    rows["correct"][:1000].sort()
    assert check_of(rb.Monitor(certificate).update, **rows) == "order"
