"""Files as other tools write them, through the commands."""

import gzip
import json
import re
import shlex
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

import rejectbounds as rb
from rejectbounds._cli import main
from rejectbounds._io.tables import (
    excel,
    read_features,
    read_groups,
    read_segments,
    read_table,
    reading,
    write_table,
)

_rng = np.random.default_rng(0)
P = _rng.beta(0.3, 0.3, 400).round(3).clip(0.001, 0.999)
TRUTH = (_rng.random(400) < P).astype(int)
ANSWER = (P > 0.5).astype(int)
BOTH = np.column_stack([1 - P, P]).round(3)
TOP = BOTH.max(axis=1)
ENTROPY = -(BOTH * np.log(BOTH)).sum(axis=1)
LOGIT = np.log(BOTH[:, 1]) - np.log(BOTH[:, 0])
WORDS = np.array(["no", "yes"])
PLAIN = {"label": TRUTH, "prediction": ANSWER, "confidence": TOP}
EXPECTED = rb.certify(TRUTH, TOP, y_pred=ANSWER, max_error=0.1).accepts(TOP, ANSWER)
CERTIFY = "certify in --max-error 0.1"


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line, status=0):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return " ".join(result.output.split())


def save(columns, **options):
    pd.DataFrame(columns).to_csv("in", index=False, **options)


def check_as_plain(flags="", reading_flags=""):
    """Certify and apply the file, which must decide as the plain columns do in Python."""
    said = run(f"{CERTIFY} --save c.json {flags} {reading_flags}")
    run(f"apply c.json in -o out.csv {reading_flags}")
    decided = pd.read_csv("out.csv")
    assert 100 < EXPECTED.sum() < len(P)
    assert decided["accepted"].tolist() == EXPECTED.tolist()
    assert rb.load("c.json").table.counts[[0, 1], [1, 0]].sum() == (ANSWER != TRUTH)[EXPECTED].sum()
    return said


def save_npz(**arrays):
    with open("in", "wb") as file:
        np.savez_compressed(file, **arrays)


LISTS = {"label": TRUTH, "probability": BOTH.tolist()}
FORMATS = {
    "csv": lambda: save(PLAIN),
    "gz": lambda: save(PLAIN, compression="gzip"),
    "jsonl": lambda: pd.DataFrame(PLAIN).to_json("in", orient="records", lines=True),
    "npz": lambda: save_npz(**PLAIN),
    "npz matrix": lambda: save_npz(label_ids=TRUTH[:, None], predictions=BOTH),
    "csv lists": lambda: save(LISTS | {"prediction": 1.0 * ANSWER}),
    "csv arrays": lambda: save({"y_true": TRUTH, "y_proba": list(BOTH)}),
    "jsonl lists": lambda: pd.DataFrame(LISTS).to_json("in", orient="records", lines=True),
    "parquet lists": lambda: pd.DataFrame(LISTS).to_parquet("in"),
}


@pytest.mark.parametrize("name", FORMATS)
def test_formats(name):
    FORMATS[name]()
    check_as_plain()
    if "lists" in name:
        assert "probability[0]" not in pd.read_csv("out.csv")


@pytest.mark.parametrize(
    ("header", "values", "flags"),
    [
        ("class,P (class=no),P (class=yes),Prediction (class)", [*BOTH.T, WORDS[ANSWER]], ""),
        ("actual,pred,confidence", [WORDS[ANSWER], TOP], ""),
        ("truth,.pred_class,.pred_no,.pred_yes", [WORDS[ANSWER], *BOTH.T], ""),
        ("target,prediction_label,prediction_score", [WORDS[ANSWER], TOP], ""),
        (
            "y,prediction_label,prediction_score_no,prediction_score_yes",
            [WORDS[ANSWER], *BOTH.T],
            "",
        ),
        ("y_test,y_pred_proba", [P], ""),
        ("churned,Label,Score", [WORDS[ANSWER], TOP], "--label churned"),
        ("churned,Label,Score", [WORDS[ANSWER], P], "--label churned"),
    ],
)
def test_usual_names(header, values, flags):
    save(dict(zip(header.split(","), [WORDS[TRUTH], *values], strict=True)))
    check_as_plain(flags)


def test_an_unused_prediction_gets_a_note():
    save({"actual": TRUTH, "predict": ANSWER, "p0": BOTH[:, 0], "p1": P})
    assert "column 'predict' is not used" in check_as_plain()


def test_labels_that_copy_the_answers_are_stopped_but_a_perfect_model_is_not():
    save({"target": ANSWER, "p0": 1 - P, "p1": P})
    assert "seem to be the model's own predictions" in run(CERTIFY, 2)
    is_clear = TOP > 0.7
    save({"target": ANSWER[is_clear], "p0": 1 - P[is_clear], "p1": P[is_clear]})
    run(CERTIFY)


def test_right_or_wrong():
    save({"is_correct": ANSWER == TRUTH, "confidence": TOP})
    run(f"{CERTIFY} --save c.json")
    assert rb.load("c.json").accepts(TOP).tolist() == EXPECTED.tolist()
    assert "--correct" in run(f"{CERTIFY} --label is_correct --probability confidence", 2)


def test_one_probability_has_two_cutoffs():
    save({"label": TRUTH, "score": P})
    assert "predict 1 if score >= 0." in check_as_plain()


@pytest.mark.parametrize(
    ("columns", "flags", "message"),
    [
        ({"churned": TRUTH, "Label": ANSWER, "Score": TOP}, "", "may be in 'churned'"),
        ({"left": WORDS[TRUTH], "label": ANSWER, "p0": 1 - P, "p1": P}, "", "with --label"),
        ({"label": ANSWER, "score": TOP}, "", "may be the confidence"),
        ({"label": TRUTH, "confidence": TOP}, "--probability confidence", "may be the confidence"),
        ({"churned": TRUTH, "Label": ANSWER, "Score": TOP - 0.2}, "--label churned", "two ways"),
        ({"id2": TRUTH, "label": TRUTH, "score": TOP}, "--label id2", "two ways"),
        ({"label": TRUTH + 1, "probs": BOTH.tolist()}, "", "has no probability column"),
        ({"label": [0, 1, 0], "probs": [[1, 0], [1, 0], [1]]}, "", "row 4, column 'probs'"),
        ({"label": TRUTH, "score": LOGIT}, "", "--logit"),
        ({"label": TRUTH, "score": P}, "--lower-is-surer", "that --score names"),
        ({"label": TRUTH, "marker": 100 * P}, "", "--marker"),
        ({"label": [0, 1], "p0": ["x", 1], "p1": [0, "y"]}, "", "Also row 3, column 'p1': 'y'"),
    ],
)
def test_what_has_two_readings_or_none_is_refused(columns, flags, message):
    save(columns)
    assert message in run(f"{CERTIFY} {flags}", 2)


def test_a_diagnostic_test_doubts_a_label_too():
    save({"churned": TRUTH, "Label": ANSWER, "Score": P})
    assert "with --label" in run("certify in --min-sensitivity 0.8", 2)
    save({"label": TRUTH, "marker": 100 * P})
    assert "positive if marker" in run("certify in --min-sensitivity 0.8 --marker marker")
    assert "--direction" in run("certify in --min-sensitivity 0.8 --lower-is-surer", 2)


@pytest.mark.parametrize(
    ("columns", "flags", "scores", "rule"),
    [
        ({"prediction": ANSWER, "h": ENTROPY}, "--score h --lower-is-surer", ENTROPY, "if h <= 0."),
        ({"logit": LOGIT}, "", LOGIT, "0 if logit <= -"),
        ({"z": LOGIT}, "--logit z", LOGIT, "predict 1 if z >= "),
    ],
)
def test_a_certificate_remembers_direction_and_scale(columns, flags, scores, rule):
    save({"label": TRUTH} | columns)
    assert rule in check_as_plain(f"{flags} --report r.html")
    certificate = rb.load("c.json")
    assert certificate.accepts(scores, ANSWER).tolist() == EXPECTED.tolist()
    cutoff = abs(float(certificate.rejector.rule.split("= ")[1].split(",")[0]))
    by_hand = scores <= cutoff if "lower" in flags else abs(scores) >= cutoff
    assert by_hand.tolist() == EXPECTED.tolist()
    assert f"{EXPECTED.sum()}" in run("validate c.json in --overrule reuse")
    assert not json.loads(run("monitor c.json in --overrule reuse --json"))["alarm"]


def test_a_backwards_score_names_the_flag():
    save({"label": TRUTH, "prediction": ANSWER, "entropy": ENTROPY, "top": TOP})
    assert "use --lower-is-surer" in run(f"{CERTIFY} --score entropy", 3)
    assert "leave out --lower-is-surer" in run(f"{CERTIFY} --score top --lower-is-surer", 3)
    save({"label": TRUTH, "p": 1 - P})
    assert "which class each column belongs to" in run(CERTIFY, 3)
    save({"correct": ANSWER == TRUTH, "entropy": ENTROPY, "top": TOP})
    run(f"{CERTIFY} --score top --score entropy --lower-is-surer --save c.json")
    assert rb.load("c.json").accepts([0.01, 0.69]).tolist() == [True, False]


def test_log_probabilities_of_minus_infinity():
    logs = np.where(BOTH == 0.001, -np.inf, np.log(BOTH))
    assert np.isinf(logs).any()
    save({"label": TRUTH, "logprob_0": logs[:, 0], "logprob_1": logs[:, 1]})
    check_as_plain()


def test_no_header():
    save(PLAIN, header=False)
    assert "--no-header" in run(CERTIFY, 2)
    assert "if column 3 >=" in check_as_plain("--label 1 --prediction 2 --score 3", "--no-header")
    save({"p0": 1 - P, "p1": P, "label": TRUTH + 1}, header=False)
    for flags in ("", "--probability 1 --probability 2"):  # column 1 need not be class 1's
        assert "CLASS=" in run(f"{CERTIFY} --no-header --label 3 {flags}", 2)


def test_formats_that_are_not_read_are_named():
    Path("in").write_text("% Iris\n\n@RELATION r\n@ATTRIBUTE label {0,1}\n@DATA\n0\n")
    assert "ARFF" in run(CERTIFY, 2)
    with zipfile.ZipFile("in", "w") as archive:
        archive.writestr("scores.csv", "label,p\n0,0.1\n")
    assert "zip archive of 'scores.csv'" in run(CERTIFY, 2)
    save_npz(label=np.array([0, None]))
    assert "never unpickled" in run(CERTIFY, 2)
    Path("in").write_text('{"label": 0}\n\n[1]\n')
    assert "row 3: JSON Lines" in run(CERTIFY, 2)
    Path("in").write_bytes(gzip.compress(b"label,p\n0,0.1\n")[:-9])
    assert "damaged" in run(CERTIFY, 2)


@pytest.mark.parametrize("name", ["gz", "npz"])
def test_limits_hold_after_unpacking(name, monkeypatch):
    FORMATS[name]()
    monkeypatch.setattr(reading, "MAX_BYTES", Path("in").stat().st_size)
    assert "bytes when unpacked" in run(CERTIFY, 2)


def test_repeated_rows_stop_certify_and_study():
    save({"obs": WORDS[TRUTH], "no": 1 - P, "yes": P, "rowIndex": np.arange(400) % 20})
    assert "--group 'rowIndex'" in run(f"{CERTIFY} --label obs", 2)
    assert "--group 'rowIndex'" in run("study in --label obs --no-figures --ignore rowIndex", 2)


def test_study_of_text_gaps_and_no_header():
    level = np.where(np.arange(400) == 7, "?", P.astype(str))
    save({"level": level, "sex": np.array(["M", "F"])[ANSWER], "diagnosis": TRUTH}, header=False)
    assert "--no-header" in run("study in --no-figures", 2)
    said = run("study in --no-figures --no-header --label 3")
    assert "filled" in said
    assert "encoded" in said.lower()


def test_a_wide_table_lists_its_last_columns():
    save({f"x{i}": P for i in range(13)} | {"status": TRUTH})
    assert "..., 'x10', 'x11', 'x12', 'status'" in run("study in", 2)


def test_a_pandas_index_is_no_feature():
    record = pd.Index(np.arange(400) ** 2, name="record")
    pd.DataFrame({"x": P, "label": np.sort(TRUTH)}, record).to_parquet("in")
    table = read_table("in")
    assert read_features(table).names == ("x",)
    assert "'record'" in table.notes[0]


def test_a_formula_needs_a_saved_value():
    book = openpyxl.Workbook()
    for row in (["label", "p"], [0, 0.2], ["=A2", "=B2"], [1, 0.9]):
        book.active.append(row)
    book.save("in")
    assert "cell A3: the formula has no saved value" in run(CERTIFY, 2)
    with zipfile.ZipFile("in") as unsaved, zipfile.ZipFile("saved", "w") as saved:
        for name in unsaved.namelist():
            part = unsaved.read(name).replace(b"<v />", b"<v/>").replace(b"<v></v>", b"<v/>")
            part = part.replace(b"A2</f><v/>", b"A2</f><v>1</v>")
            saved.writestr(name, part.replace(b'r="B3"', b'r="B3" t="str"'))
    assert read_table("saved").row(1) == ["1", ""]


def test_no_workbook_is_written_that_cannot_be_read(table_of, monkeypatch):
    with pytest.raises(ValueError, match="row 2, column 'a': xlsx cannot hold"):
        write_table(table_of("a,b\nx\ufffey,1\n"), {"c": [1]}, "out.xlsx")
    monkeypatch.setattr(excel, "MAX_WORKBOOK_BYTES", 100)
    with pytest.raises(ValueError, match="write CSV or Parquet"):
        write_table(table_of("a,b\nx,1\n"), {"c": [1]}, "out.xlsx")
    assert not Path("out.xlsx").exists()


FAULTY = {
    "truth": ["a", "NA", "b"],
    "prediction": ["a", "?", "b"],
    "confidence": [0.9, "x", 0.7],
    "rival": [0.9, 0.8, "y"],
    "right": [1, 0, 2],
    "site": ["n", "", "s"],
    "person": [1, 2, ""],
}
PARTS = "--by site --group person"


@pytest.mark.parametrize(
    ("line", "faulty"),
    [
        (f"{CERTIFY} {PARTS}", "truth prediction confidence site person"),
        (f"{CERTIFY} --score confidence --score rival", "truth prediction confidence rival"),
        (f"{CERTIFY} --probability a=confidence --probability b=rival", "truth confidence rival"),
        (f"{CERTIFY} --correct right {PARTS}", "right confidence site person"),
        (f"certify in --marker rival --min-sensitivity 0.9 {PARTS}", "truth rival site person"),
        ("study in --group person", "person truth confidence rival"),
    ],
)
def test_one_message_names_every_faulty_column(line, faulty):
    save(FAULTY)
    said = run(line, 2)
    assert re.findall(r"row \d, column '(\w+)'", said) == faulty.split()
    assert said.count("Error: ") == said.count("'in', row") == 1


def test_one_message_names_every_absent_column_and_many_faults_by_name_only():
    save(PLAIN)
    assert "no column 'a', 'b', 'c', 'd';" in run(
        f"{CERTIFY} --label a --score b --by c --group d", 2
    )
    assert "no column 'a', 'b';" in run(f"{CERTIFY} --probability 0=a --probability b", 2)
    save({"label": [0, "NA"]} | {f"p{k}": [0.1, "x"] for k in range(6)})
    said = run(CERTIFY, 2)
    assert "column 'label': 'NA' is a missing label" in said
    assert said.endswith("Also faults in 'p4', 'p5'")


def test_an_npy_file_is_named_and_a_nan_is_not_pythons():
    with open("in", "wb") as file:
        np.save(file, BOTH)
    assert "is an npy file" in run(CERTIFY, 2)
    save_npz(label=[0, 1], p=[0.5, np.nan])
    assert "row 2, column 'p': NaN is a missing value" in run(CERTIFY, 2)


def test_json_lines_are_never_guessed_to_be_cp1252():
    line = '{"label": "bénin", "prediction": "malin", "confidence": 0.9}\n'
    Path("in").write_bytes(line.encode() * 2 + line.encode("cp1252"))
    assert "row 3: JSON Lines needs the encoding UTF-8" in run(CERTIFY, 2)
    for encoding in ("utf-8-sig", "utf-16"):
        Path("in").write_text(line * 2, encoding)
        assert read_table("in").row(1) == ["bénin", "malin", "0.9"]
    for encoding in ("utf-16-le", "utf-16-be", "utf-32"):
        Path("in").write_text(line * 2, encoding)
        assert "is not a table that can be read" in run(CERTIFY, 2)


def test_pycarets_score_is_a_confidence_or_in_version_4_one_probability():
    save({"truth": TRUTH, "prediction_label": ANSWER, "prediction_score": TOP})
    check_as_plain()
    save({"truth": TRUTH, "prediction_label": ANSWER, "prediction_score": P})
    assert "or the probability of one class" in run(CERTIFY, 2)
    check_as_plain("--probability prediction_score")


@pytest.mark.parametrize(
    ("columns", "flags", "accepted"),
    [
        ({"prediction": ANSWER, "h": ENTROPY}, "0.3 --score h --lower-is-surer", ENTROPY <= 0.3),
        ({"z": LOGIT}, "2 --logit z", abs(LOGIT) >= 2),
        ({"logit": LOGIT}, "2", abs(LOGIT) >= 2),
    ],
)
def test_a_plain_threshold_is_in_the_units_of_the_column(columns, flags, accepted):
    save({"label": TRUTH} | columns)
    [claim] = json.loads(run(f"validate in --max-error 0.2 --json --threshold {flags}"))["claims"]
    assert (claim["n"], claim["estimate"]) == (accepted.sum(), (ANSWER != TRUTH)[accepted].mean())


TUNED = (P > 0.3).astype(int)  # predictions at another cut-off
NAMES = np.array(["CH", "MM"])


@pytest.mark.parametrize(
    "line",
    [
        CERTIFY,
        "certify in --min-sensitivity 0.8",
        "plan --pilot in --max-error 0.1",
        "validate in --threshold 0.8 --max-error 0.1",
        "validate c.json in",
        "monitor c.json in",
    ],
)
@pytest.mark.parametrize("answers", [ANSWER, TUNED], ids=["at a half", "tuned"])
def test_a_label_that_follows_from_the_scores_is_not_guessed_to_be_the_truth(line, answers):
    save({"Label": TRUTH, "Score": P})
    run(f"{CERTIFY} --save c.json")
    save({"Purchase": NAMES[TRUTH], "Label": answers, "Score": P})
    assert "Name the true classes with --label" in run(line, 2)


def test_the_largest_of_three_scores_is_the_truth_only_by_a_flag():
    scores = np.random.default_rng(0).dirichlet([1, 1, 1], 100)
    save({"label": scores.argmax(axis=1)} | {f"p{k}": scores[:, k] for k in range(3)})
    assert "may hold the model's predictions" in run(CERTIFY, 2)
    assert "at most 10% of accepted" in run(f"{CERTIFY} --label label")


def test_a_remembered_label_does_not_beat_another_usual_name():
    save({"label": TRUTH, "p": P})
    run(f"{CERTIFY} --save c.json")
    save({"label": np.roll(ANSWER, 1), "p": P, "truth": TRUTH})
    assert "'label', 'truth': choose one with --label" in run("validate c.json in", 2)


@pytest.mark.parametrize("line", [CERTIFY, "monitor c.json in"])
def test_predictions_at_a_tuned_cut_off_are_stopped(line):
    scores = {"truth": TRUTH, "p0": BOTH[:, 0], "p1": BOTH[:, 1]}
    save(scores | {"predict": ANSWER})
    run(f"{CERTIFY} --save c.json")
    assert "differs" not in run(line)
    save(scores | {"predict": TUNED})
    assert f"most probable class in {np.sum(TUNED != ANSWER)} of 400 rows" in run(line, 2)


@pytest.mark.parametrize(
    "flags", ["--probability MM=Score", "--prediction answer --score h --lower-is-surer"]
)
def test_the_command_of_a_plan_reads_the_study_as_the_pilot_was_read(flags):
    save({"Purchase": NAMES[TRUTH], "answer": NAMES[ANSWER], "Score": P, "h": ENTROPY})
    flags += " --label Purchase --max-error 0.15"
    said = run(f"plan --pilot in {flags}")
    command = re.search("run once: rejectbounds certify FILE (.*?) The power", said)[1]
    assert run(f"certify in {command}") == run(f"certify in {flags}")


def test_a_threshold_in_percent_is_refused_for_probabilities():
    save({"truth": TRUTH, "p": P})
    assert "from 0 to 1" in run("validate in --threshold 90 --max-error 0.1", 2)


def test_only_a_table_without_scores_is_pointed_to_a_marker():
    for name in ("crp", "score"):
        save({"label": TRUTH, name: 50 * P})
        assert "and no --max-error" in run(CERTIFY, 2)
    save(PLAIN | {"confidence": ["is not a probability", *TOP[1:]]})
    assert "and no --max-error" not in run(CERTIFY, 2)


def test_each_row_keeps_its_group_and_segment_in_a_file_read_in_parallel():
    numbers = np.random.default_rng(0).integers(5000, size=300_000)
    save({"site": numbers})
    table = read_table("in")
    assert np.array_equal(read_segments(table, "site"), numbers)
    assert read_groups(table, "site").tolist() == numbers.astype(str).tolist()
