"""How often the table reader stops honest files, and how often it catches faulty ones."""

import tempfile
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from rejectbounds._io.tables import read_named_features, read_table

SIZES = (8, 40, 300)
SHAPES = {
    "continuous": lambda rng, n: rng.random(n),
    "rounded": lambda rng, n: rng.random(n).round(1),
    "discrete": lambda rng, n: rng.integers(5, size=n),
    "sorted": lambda rng, n: np.sort(rng.normal(size=n)),
    "all zero": lambda rng, n: np.zeros(n),
}
NOTES = ["seen,\nthen, 3 more", "a, b, c\nd", "1,2\n3", "Größe 5", 'said "no"', "fine"]


def sheet(change):
    def write(frame, path):
        with path.open("wb") as file, pd.ExcelWriter(file, engine="openpyxl") as writer:
            frame.to_excel(writer, index=False)
            change(writer.book.active)

    return write


def text(change=lambda frame: frame, encoding="utf-8"):
    return lambda frame, path: change(frame).to_csv(path, index=False, encoding=encoding)


def below_header(*lines):
    def write(frame, path):
        header, body = frame.to_csv(index=False).split("\n", 1)
        path.write_text("\n".join([header, *lines, body]), encoding="utf-8")

    return write


FORMS = {
    "honest: workbook": sheet(lambda it: None),
    "honest: filter that hides nothing": sheet(lambda it: setattr(it.auto_filter, "ref", "A:C")),
    "honest: hidden empty rows": sheet(lambda it: it.row_dimensions.group(400, 410, hidden=True)),
    "honest: formula in an unused column": sheet(lambda it: it.cell(3, 3, "=B3")),
    "honest: notes over several lines": text(),
    "honest: cp1252": text(encoding="cp1252"),
    "honest: a gap in the first row": text(
        lambda it: it.assign(age=[None, *range(1, len(it))])[["label", "age", "score"]]
    ),
    "faulty: a hidden row": sheet(lambda it: it.row_dimensions.group(3, hidden=True)),
    "faulty: formula in the score": sheet(lambda it: it.cell(3, 2, "=B2")),
    "faulty: row of units": below_header("class,mg/L,text"),
    "faulty: stray quotes": below_header('a,0.5,"', 'b,0.6,"'),
}


def main():
    rng, stops = np.random.default_rng(0), Counter()
    cases = list(product(SIZES, SHAPES.values(), (["ill", "well"], [0, 1], ["ill"])))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table")
        for (n, draw, labels), (form, write) in product(cases, FORMS.items()):
            cells = {"label": rng.choice(labels, n), "score": draw(rng, n)}
            write(pd.DataFrame(cells | {"note": rng.choice(NOTES, n)}), path)
            try:
                read_named_features(read_table(path), ["score"])
            except ValueError:
                stops[form] += 1
    for form in FORMS:
        print(f"{form:40}{stops[form]:3} of {len(cases)} stopped")


if __name__ == "__main__":
    main()
