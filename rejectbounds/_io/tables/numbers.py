"""Columns as floats. duckdb's conversion from text is correctly rounded."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from .cells import GROUPED, NUMBER, is_gap, is_missing
from .database import as_text
from .gaps import is_filled
from .table import Column, Table

LOG_OF_ZERO = -1e30  # stands for minus infinity, since scores are finite
_PLAINLY = "write numbers as 1234.5, or as 1234,5 throughout the file"


def read_matrix(table: Table, columns: Sequence[Column], logs: bool = False) -> NDArray[np.float64]:
    """Several columns of numbers, side by side. With `logs` they may be log-probabilities."""
    table.require(columns)
    readers = (partial(read_numbers, table, column, logs=logs) for column in columns)
    return np.stack(table.read_all(*readers)).T


def read_numbers(
    table: Table, column: Column, may_have_gaps: bool = False, logs: bool = False
) -> NDArray[np.float64]:
    """A column as finite floats, which may be written with decimal commas or as percentages."""
    column = table.position(column)
    table.use(column)
    cell = f"coalesce({as_text(column, table.types[column])}, '')"
    marks = [f"contains({cell}, '{mark}')" for mark in "%,."]
    values, percent, comma, point = table.arrays([_to_double(cell), *marks])
    if not np.isfinite(values).all():  # perhaps typeset, with a true minus or a space before "%"
        tidied = rf"trim(regexp_replace(replace({cell}, '−', '-'), '\pZ*(%?)\pZ*$', '\1'))"
        [values] = table.arrays([_to_double(tidied)])
    if logs and values.max() <= 0.001:
        values = values.clip(min=LOG_OF_ZERO)
    is_faulty = ~np.isfinite(values)
    if may_have_gaps and is_faulty.any():
        is_faulty &= is_filled(table, [column])
        percent = np.where(np.isnan(values), percent.any(), percent)
    if is_faulty.any():
        index = int(np.argmax(is_faulty))
        raise table.error(index, column, _diagnosis(table.row(index)[column]))
    if percent.any() and not percent.all():
        index = int(np.argmax(percent != (percent.mean() > 0.5)))
        raise table.error(index, column, "is in a column that mixes percentages and plain numbers")
    if comma.any() and point.any():
        index = int(np.argmax(min(comma, point, key=np.count_nonzero)))
        raise table.error(index, column, "is in a column that has numbers with both ',' and '.'")
    foreign = point if table.decimal_comma else comma
    if foreign.any():
        clear = f"regexp_matches({cell}, '[.,]') AND NOT regexp_full_match(trim({cell}), ?)"
        if table.first_row(clear, GROUPED) is None:
            problem = "may have a decimal mark or a thousands separator: " + _PLAINLY
            raise table.error(int(np.argmax(foreign)), column, problem)
    return values


def _to_double(cell: str) -> str:
    """SQL for the number in a cell; anything else gives NaN."""
    # Moving the exponent is exact, where dividing by 100 would round a second time.
    text = f"replace(replace({cell}, ',', '.'), '%', 'e-2')"
    lax = f"contains({cell}, '_') OR contains({cell}, '+-')"  # duckdb would take 1_0 and +-1
    return f"coalesce(CASE WHEN NOT ({lax}) THEN try_cast({text} AS DOUBLE) END, 'nan')"


def _diagnosis(text: str) -> str:
    if text.startswith("[") and "," in text:
        return "is a list, which is read only in a column with a name such as 'probabilities'"
    if is_gap(text):
        return "is a missing value: fill it in, since leaving rows out can bias the result"
    if re.fullmatch(r"[+-]?[0-9]{1,3}([.,'\s][0-9]{3})+([.,][0-9]+)?", text.strip()):
        return "has a thousands separator: " + _PLAINLY
    is_infinite = is_missing(text) or re.fullmatch(NUMBER, text.strip())
    return "is not a finite number" if is_infinite else "is not a number"
