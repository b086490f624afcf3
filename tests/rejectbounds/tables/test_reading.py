import io
import sys

import duckdb
import numpy as np
import openpyxl
import pytest

from rejectbounds._io.tables import read_table, reading
from rejectbounds._io.tables.labels import read_labels
from rejectbounds._io.tables.numbers import read_matrix, read_numbers

CLEAN = "label,p\ncafé,0.931\ndog,0.07\ndog,1\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "clean": CLEAN,
    "decimal commas": SEMICOLONS,
    "quoted decimal commas": 'label,p\ncafé,"0,931"\ndog,"0,07"\ndog,1\n',
    "tabs": CLEAN.replace(",", "\t"),
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "mixed line ends": CLEAN.replace("\n", "\r", 1).replace("\nd", "\r\nd", 1),
    "cp1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.encode("utf-16"),
    "title": "Results, final\n\n" + SEMICOLONS,
    "padded title": "Results,\n,\n" + CLEAN,
    "sep line": "sep=;\n" + SEMICOLONS,
    "empty rows": "\n" + CLEAN.replace("\ndog", "\n\n,\ndog") + "\n",
    "line of spaces": CLEAN.replace("\ndog", "\n  \ndog"),
    "headers": CLEAN.replace("label,p", " La bel ,P "),
    "percent": "label,p\ncafé,93.1%\ndog, 7 %\ndog,100%",
    "index": ",label,p\n0,café,0.931\n1,dog,0.07\n2,dog,1\n",
    "two unnamed columns": ",,label,p\na,0,café,0.931\nb,1,dog,0.07\nc,2,dog,1\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators and spaces": CLEAN.replace("\n", ", \n"),
    "aligned quotes": 'p,label\n0.931, "café"\n0.07,  "dog"\n1,     "dog"\n',
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_file(table_of, form):
    table = table_of(FORMS[form])
    assert read_labels(table, "label").tolist() == ["café", "dog", "dog"]
    assert read_numbers(table, "p").tolist() == [0.931, 0.07, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("label,p\n", "no data rows"),
        ("cat,0.9\ndog,0.8\n", "no header: row 1"),
        ("Title,\n1,1\n0,1\n", "no header: row 2"),
        (CLEAN + "\ncat\n", "row 6, column 2: the header has 2 columns"),
        (CLEAN + "cat,0,5\n", "row 5, column 3"),
        ("label,p,\ncat,0,5\ncat,0,6\n", "row 2, column 3"),
        (CLEAN + "# checked\n", "row 5"),
        (CLEAN + "#dog,0.5\n", "row 5, column 'label': '#dog' differs from 'dog'"),
        (CLEAN + "Mean,0.6\n", "row 5.*summary row"),
        ("label,p\n" + "0,0.5\n1,0.5\n" * 6 + "0.5,0.5\n", "row 14.*if it is a summary"),
        (CLEAN + "\xa0,\n", "row 5"),
        (CLEAN + CLEAN, "row 5 repeats the header"),
        (CLEAN + '"cat,0.5\ndog,0.5\n', "row 5: a quote"),
        ("Title\n\n" + CLEAN + ",\n\ncat,\n", "row 9, column 'p': an empty cell is a missing"),
        ('label,p,note\na,0.5,"\nb,0.6,x\nb,0.7,"\n', "row 2: a quote opens here and closes 2"),
        (CLEAN.encode() + b"th\xe9,0.5\n", "row 5: this row is not in UTF-8"),
        (CLEAN + "cat,nan\n", "row 5, column 'p': NaN is a missing"),
        (CLEAN + "cat,1e999\n", "'1e999' is not a finite"),
        (CLEAN + "cat,1_0\n", "'1_0' is not a number"),
        (CLEAN + "cat,+-1\n", "is not a number"),
        (CLEAN + "cat,5%\n", "row 5.*mixes percentages"),
        (CLEAN + "NA,0.5\n", "row 5, column 'label': 'NA' is a missing label"),
        (CLEAN + "x" * 201 + ",0.5\n", "200 characters"),
        (SEMICOLONS + "cat;1.234,5\n", "row 5.*thousands separator"),
        (SEMICOLONS + "cat;1.234\n", "row 5.*both ',' and '.'"),
        ("label;p\na;12\nb;1,234\n", "row 3.*decimal mark or a thousands"),
        ("label;p;q\na;12;0,5\nb;1.234;0,5\n", "row 3.*decimal mark or a thousands"),
        ("label,p,p\na,1,2\n", "columns 2 and 3 are both called 'p'"),
        ("label,q\na,1\n", "no column 'p'; its columns are 'label', 'q'"),
        (b"PAR1\0 cut short", "damaged"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "save it as CSV"),
        (",".join(f"x{i}" for i in range(2501)), "limit of 2,500 columns"),
        ("label,p\n" + "".join(f"{i},0.5\n" for i in range(1001)), "limit of 1,000 classes"),
    ],
    ids=lambda value: ascii(value[-24:]),
)
def test_a_fault_is_named(table_of, content, message):
    with pytest.raises(ValueError, match=message):
        table = table_of(content)
        read_numbers(table, "p"), read_labels(table, "label")


def test_unusual_utf8_is_not_taken_for_cp1252(table_of):
    label = "铂熬朗巨铂熬朗巨铂"
    assert (
        read_labels(table_of("label,p\n" + f"{label},0.1182\nsetosa,0.5\n" * 9), "label")[0]
        == label
    )


def test_a_header_that_lacks_a_name_is_no_title(table_of):
    assert read_numbers(table_of("a,,c\n,x,2\nq,y,3\nr,z,4\n"), "c").tolist() == [2, 3, 4]


def test_numbers_are_correctly_rounded(table_of):
    rng = np.random.default_rng(0)
    digits = [str(rng.integers(10**17, 10**18))[: rng.integers(3, 19)] for _ in range(2000)]
    digits.append("500000000000000055511151231257827021181583404541015626")  # just over a tie
    expected = [float("0." + text) for text in digits]
    points = table_of("a,b\n" + "".join(f"0.{d},{d[:2]}.{d[2:]}%\n" for d in digits))
    assert read_numbers(points, "a").tolist() == read_numbers(points, "b").tolist() == expected
    assert (
        read_numbers(table_of("a\n" + "".join(f"0,{d}\n" for d in digits)), "a").tolist()
        == expected
    )


def test_row_numbers_hold_in_a_file_read_in_parallel(table_of):
    table = table_of("label,p,note\n" + f"a,0.5,{'x' * 70}\n,,\n" * 130_000 + "a,,\n")
    with pytest.raises(ValueError, match="row 260002, column 'p'"):
        read_numbers(table, "p")


def test_what_is_left_out_or_joined_gets_a_note(table_of):
    table = table_of('Run 4,,\nlabel,p,note\na,0.5,"seen,\nthen, 3 more"\nb,0.7,\n')
    assert "'Run 4'" in table.notes[0]
    assert "row 3: quoted text over several lines" in table.notes[1]


def test_labels(table_of):
    table = table_of("a;b;c;d\n1;Cat;1,5;TRUE\n1,0;cat ;1,25;true\n-2,000;Cat;2;False\n")
    assert read_labels(table, "a").tolist() == [1, 1, -2]
    assert read_labels(table, "b").tolist() == ["Cat"] * 3
    assert read_labels(table, "c").tolist() == ["1.5", "1.25", "2"]
    assert read_labels(table, "d").tolist() == [True, True, False]
    assert table.notes == ["the label 'cat' is read as 'Cat'"]


def test_names_are_never_interpreted(table_of, tmp_path):
    (tmp_path / "a1'.csv").write_text("other\n1\n")
    table = table_of('"x"");--",*\n1,2\n', "a[1]*'.csv")
    assert read_matrix(table, ["*", 'x");--']).tolist() == [[2, 1]]


def test_a_url_is_not_a_file():
    with pytest.raises(ValueError, match="download it first"):
        read_table("https://example.invalid/scores.csv")


def test_standard_input_and_its_size_limit(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    assert len(read_table("-")) == 3
    sys.stdin.seek(0)
    monkeypatch.setattr(reading, "MAX_BYTES", 10)
    with pytest.raises(ValueError, match="standard input is over the limit of 10 bytes"):
        read_table("-")


def test_parquet(tmp_path):
    path = tmp_path / "in.parquet"
    duckdb.sql(
        "FROM (VALUES ({'a': [1]}, true, 0.9::FLOAT, 0.931, 1), (NULL, false, 1, 1, NULL)) "
        "t(nested, label, single, exact, gap)"
    ).to_parquet(str(path))
    table = read_table(path)
    assert read_labels(table, "label").tolist() == [True, False]
    assert read_matrix(table, ["single", "exact"])[0].tolist() == [float(np.float32(0.9)), 0.931]
    with pytest.raises(ValueError, match="row 2, column 'gap'"):
        read_numbers(table, "gap")


def test_workbook(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "in.xlsx"
    book.active.append(["Notes on the data"])
    sheet = book.create_sheet("Data")
    for row in (["Title"], [], [None, "label", "p", "q"], [None, 1, 0.931, 1], [None, "1.0", "1"]):
        sheet.append(row)
    book.save(path)
    table = read_table(path)
    assert (read_labels(table, "label").tolist(), read_numbers(table, "p").tolist()) == (
        [1, 1],
        [0.931, 1],
    )
    with pytest.raises(ValueError, match="sheet 'Data', row 5, column 'q'"):
        read_numbers(table, "q")
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(ValueError, match="--sheet"):
        read_table(path)
    assert len(read_table(path, sheet="data copy")) == 2
