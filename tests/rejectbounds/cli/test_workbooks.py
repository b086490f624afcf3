"""Sheets and headers that are not what they seem."""

import re
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

CERTIFY = "certify in.xlsx --score confidence --loss loss --loss-range 0 1 --max-loss 0.2"
ON_LOAD = '<calcPr fullCalcOnLoad="1"/>'


def save(formula_in=None, value="0", calculation=ON_LOAD, change=lambda sheet: None):
    book = openpyxl.Workbook()
    book.active.append(["confidence", "loss", "other"])
    for i in range(60):
        row = {"confidence": 0.5 + i / 200, "loss": 0, "other": 7}
        book.active.append(["=1-1" if name == formula_in else it for name, it in row.items()])
    change(book.active)
    book.save("plain.xlsx")
    with zipfile.ZipFile("plain.xlsx") as plain, zipfile.ZipFile("in.xlsx", "w") as out:
        for name in plain.namelist():
            part = re.sub(r"<v ?/>|<v></v>", f"<v>{value}</v>", plain.read(name).decode())
            part = part.replace('ht="1"', 'ht="0"')  # which openpyxl would leave out
            out.writestr(name, re.sub("<calcPr[^>]*>", calculation, part))


@pytest.mark.parametrize(
    "calculation",
    [ON_LOAD, '<calcPr calcCompleted="0"/>', '<calcPr calcMode="manual" calcOnSave="0"/>'],
)
def test_uncalculated_formulas_stop_unless_overruled(run, calculation):
    save("loss", calculation=calculation)
    stopped = run(CERTIFY, 2)
    assert "cell B2" in stopped.stderr and "--overrule workbook" in stopped.stderr
    assert not stopped.stdout
    [finding] = run(f"{CERTIFY} --overrule workbook --json")["overruled"]
    assert finding["facts"]["column"] == "loss"


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"formula_in": "other"},
        {"formula_in": "other", "value": ""},
        {"formula_in": "loss", "calculation": '<calcPr calcId="191029"/>'},
        {"formula_in": "loss", "calculation": ""},
        {"change": lambda sheet: setattr(sheet.auto_filter, "ref", "A1:C61")},
        {"change": lambda sheet: sheet.row_dimensions.group(70, 80, hidden=True)},
    ],
)
def test_an_honest_workbook_passes(run, form):
    save(**form)
    assert run(f"{CERTIFY} --json")["certified"]


@pytest.mark.parametrize("how", [("hidden", True), ("height", 1)])
def test_hidden_rows_stop_a_promise_but_get_answers(run, how):
    save("other", change=lambda sheet: setattr(sheet.row_dimensions[5], *how))
    assert "1 of the 60 rows" in run(CERTIFY, 2).stderr
    run(f"{CERTIFY} --overrule workbook --save rule.json")
    for _ in range(2):
        assert "written empty" in run("apply rule.json in.xlsx -o out.xlsx").stderr
    out = pd.read_excel("out.xlsx")
    assert len(out) == 60 and out["other"].isna().all()
    assert "first row 5" in run(CERTIFY.replace("in.", "out."), 2).stderr


@pytest.mark.parametrize(
    ("more", "named"),
    [("continuous\tdiscrete\n\tclass\n", "rows 2 and 3"), ("mg/L\t0 or 1\n", "row 2 (")],
)
def test_further_header_rows_are_named(run, more, named):
    rows = "".join(f"{i}.5\t{i % 2}\n" for i in range(40))
    Path("in.tab").write_text(f"crp\tdiagnosis\n{more}{rows}")
    assert named in run("study in.tab", 2).stderr
