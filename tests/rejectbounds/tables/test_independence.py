"""Rows must be separate, independent cases, whatever the columns are called."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import expit

import rejectbounds as rb
from rejectbounds._cli import main

N = 600
_rng = np.random.default_rng(0)
ILL = (_rng.random(N) < 0.4).astype(int)
Z = _rng.normal(size=N) + 3 * (ILL - 0.5)
NOISE = _rng.normal(size=N)
ROW = np.arange(N)
MARKER = "certify in.csv --marker crp --min-sensitivity 0.7"
SCORES = "certify in.csv --max-error 0.2"


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line, table):
    pd.DataFrame(table).to_csv("in.csv", index=False)
    return CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


def stopped(line, table, check):
    result = run(line, table)
    assert result.exit_code == 2 and "confidence" not in result.stdout, result.output
    said = " ".join(result.output.split())
    assert f"--overrule {check}" in said
    return said


def visits(who, **columns):
    return {"diagnosis": ILL[who], "crp": Z[who] + NOISE / 4, **columns}


UNEVEN = _rng.permutation(np.repeat(ROW, _rng.geometric(0.3, N))[:N])
IDENTIFIERS = {
    "blocks": (ROW // 6, 100 + ROW // 6),
    "shuffled text": (UNEVEN, [f"F-{it}" for it in UNEVEN]),
    "too long for a float": (ROW % 150, [f"9{it:019}" for it in ROW % 150]),
    "with gaps": (ROW // 4, np.where(ROW % 40, ROW // 4, np.nan)),
}


@pytest.mark.parametrize("kind", IDENTIFIERS)
def test_an_identifier_is_found_by_its_content(kind):
    who, cells = IDENTIFIERS[kind]
    assert "--group 'Fallnummer'" in stopped(MARKER, visits(who, Fallnummer=cells), "repeats")


def test_alike_scores_tell_where_the_outcome_varies():
    table = visits(ROW // 4, Fall=ROW // 4) | {"diagnosis": ILL}
    assert "much the same values" in stopped(MARKER, table, "repeats")


def test_groups_settle_it_unless_a_coarser_identifier_repeats():
    table = visits(ROW // 8, Fall=ROW // 8, Probe=ROW // 2)
    assert run(f"{MARKER} --group Fall", table).exit_code != 2
    assert "--group 'Fall'" in stopped(f"{MARKER} --group Probe", table, "repeats")


def test_an_overruled_finding_is_recorded():
    table = {"truth": ILL, "p": expit(Z), "patient_id": ROW // 2}
    assert "its name is usual" in stopped(SCORES, table, "repeats")
    [finding] = json.loads(run(f"{SCORES} --overrule repeats --json", table).stdout)["overruled"]
    assert finding["facts"] == {"column": "patient_id", "n": N, "n_values": N // 2}


def test_resampled_predictions_name_the_case_and_not_the_fold():
    case = ROW % 60
    table = {"truth": ILL[case], "p": expit(Z[case] + NOISE), "id": [f"Fold{i % 5}" for i in case]}
    assert "--group '.row'" in stopped(SCORES, table | {".row": case}, "repeats")


@pytest.mark.parametrize(
    "line", ["validate in.csv --threshold 0.8 --max-error 0.2", "study in.csv"]
)
def test_other_commands_stop_too(line):
    table = {"truth": ILL[ROW // 5], "p": expit(Z[ROW // 5] + NOISE), "Fall": ROW // 5}
    assert "'Fall'" in stopped(line, table, "repeats")


@pytest.mark.parametrize("order", [ROW, np.argsort(ILL, kind="stable"), np.argsort(Z)])
def test_honest_columns_may_repeat_in_any_order_of_the_rows(order):
    z, rng = Z[order], np.random.default_rng(1)
    honest = {
        "id": "train/test split",
        "subject": rng.choice(["algebra", "law", "virology"], N),
        "site": np.sort(rng.integers(25, size=N)),
        "fold": ROW % 10,
        "age": (55 + 6 * z + NOISE).astype(int),
        "points": (30 * z).round(),
        "day": np.datetime64("2024-01-01") + ROW // 3,
        "batch": [f"B{it}" for it in rng.permutation(N)[ROW // 8]],
        "count": rng.poisson(3, N),
    }
    assert run(MARKER, {"diagnosis": ILL[order], "crp": z.round(1), **honest}).exit_code == 0


FREQUENCIES = pd.DataFrame(
    [(1, it, 25 if it < 7 else 2) for it in range(4, 44)]
    + [(0, it, 40 if it < 7 else 3) for it in range(13)],
    columns=["diagnosis", "crp", "Anzahl"],
)


def test_a_frequency_table_is_stopped_and_its_rows_written_out_are_not():
    assert "447 cases in its 53 rows" in stopped(MARKER, FREQUENCIES, "counts")
    by_site = pd.concat([FREQUENCIES.assign(site=it) for it in "ab"]).sort_values("crp")
    assert "894 cases" in stopped(MARKER, by_site, "counts")
    rows = FREQUENCIES.loc[FREQUENCIES.index.repeat(FREQUENCIES.Anzahl)]
    assert run(MARKER, rows).exit_code != 2


def certify(rows, p):
    return rb.certify(ILL[rows], p[rows], max_error=0.2)


@pytest.mark.parametrize(
    ("rows", "digits"),
    [(np.repeat(ROW, 2), 9), (np.repeat(ROW, 3), 2), (np.arange(800) % N, 1)],
    ids=["joined", "rounded and joined", "coarse and partly pasted again"],
)
def test_copies_are_stopped(rows, digits):
    with pytest.raises(rb.FindingError) as caught:
        certify(rows, expit(Z).round(digits))
    assert caught.value.finding.check == "copies"


@pytest.mark.parametrize(
    "p",
    [expit(Z).round(2), expit(20 * Z).astype("f4"), Z.argsort().argsort() // 6 / 100],
    ids=["rounded", "saturated", "percentiles"],
)
def test_ties_are_no_copies(p):
    assert certify(ROW, p).certified


def test_a_blank_group_is_refused():
    groups = np.where(ROW == 7, " ", ROW.astype(str))
    with pytest.raises(ValueError, match="groups has blank values"):
        rb.certify(ILL, expit(Z), groups=groups, max_error=0.2)
