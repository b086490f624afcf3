"""JSON Lines and npz, which name their own columns, and columns that hold a list a row."""

import io
import json
import re
from dataclasses import replace
from typing import Any

import numpy as np

from .cells import show
from .limits import check_size
from .names import LIST
from .table import Table


class _Number(float):
    """Keeps the digits that a float would lose, for the table that is written back."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text if len(self._text) > 16 else repr(self)


def read_json_lines(source: str, data: bytes) -> Table:
    records = {}
    for row, line in enumerate(data.splitlines(), start=1):
        try:
            if line.strip():
                records[row] = {**json.loads(line, parse_float=_Number)}
        except (ValueError, TypeError, RecursionError) as error:
            need = "the encoding UTF-8" if isinstance(error, UnicodeError) else "one object a line"
            raise ValueError(f"{source}, row {row}: JSON Lines needs {need}") from None
    names = tuple(dict.fromkeys(name for record in records.values() for name in record))
    rows = ([_as_cell(record.get(name)) for name in names] for record in records.values())
    return Table.of_rows(source, names, rows, list(records))


def _as_cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def read_npz(source: str, data: bytes) -> Table:
    try:
        arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
        lengths = {len(array) if array.ndim in (1, 2) else 0 for array in arrays.values()}
    except Exception as error:  # damage surfaces as a zip, zlib, memory or value error
        problem = "is damaged, or holds objects, which are never unpickled: save text as strings"
        raise ValueError(f"{source} {problem}") from error
    if len(lengths) > 1 or 0 in lengths:
        raise ValueError(f"{source}: each of {show(*arrays)} needs one value or list for each row")
    [length] = lengths
    check_size(source, length, sum(array.size for array in arrays.values()) // length)
    columns: dict[str, Any] = {}
    for name, array in arrays.items():
        parts = (array.astype(str) if array.dtype.kind == "S" else array).reshape(length, -1).T
        columns |= {f"{name}[{k}]" if len(parts) > 1 else name: it for k, it in enumerate(parts)}
    rows = zip(*(map(np.generic.item, column) for column in columns.values()), strict=True)
    return Table.of_rows(source, tuple(columns), rows, range(1, length + 1))


def with_parts(table: Table) -> Table:
    """A column of scores such as [0.2, 0.8] gains the columns NAME[0] and NAME[1]."""
    names = list(table.columns)
    for i in (i for i, name in enumerate(table.columns) if re.fullmatch(LIST, name, re.I)):
        text = f"c{i}{'::DOUBLE[]' if table.types[i] == 'FLOAT[]' else ''}::VARCHAR"
        parts = rf"regexp_extract_all({text}, '[^\[\],\s]+')"
        [(size,)] = table.query(f"SELECT mode(len({parts})) FROM cells WHERE {text} LIKE '[%]'")
        if (size or 0) < 2:
            continue
        if (index := table.first_row(f"len({parts}) NOT IN (0, {size})")) is not None:
            raise table.error(index, i, f"is not a list of {size} numbers, as the others are")
        check_size(table.source, len(table), len(names) + size)
        table.lists[i] = range(len(names), len(names) + size)
        names += [f"{names[i]}[{k}]" for k in range(size)]
        added = ", ".join(f"part[{k + 1}] AS c{at}" for k, at in enumerate(table.lists[i]))
        rows = f"SELECT * EXCLUDE part, {added} FROM (SELECT *, {parts} AS part FROM cells)"
        table.query(f"CREATE OR REPLACE TABLE cells AS {rows}")
    return replace(table, columns=tuple(names)) if table.lists else table


def without_parts(table: Table) -> Table:
    width = len(table.columns) - sum(map(len, table.lists.values()))
    for i in range(width, len(table.columns)):
        table.query(f"ALTER TABLE cells DROP IF EXISTS c{i}")
    return replace(table, columns=table.columns[:width], lists={})
