"""A result's attributes as a table, with arrays and long lists only described."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .blocks import Grid

_MOST_LISTED = 6


def facts(result: Any, meanings: Mapping[str, str], **written: str) -> Grid:
    """A row for each attribute in ``meanings``. Those in ``written`` are shown as given there."""
    rows = [
        (name, meaning, written.get(name) or in_brief(getattr(result, name)))
        for name, meaning in meanings.items()
        if getattr(result, name) is not None
    ]
    return Grid(("Attribute", "Meaning", "Value"), rows, text_columns=2)


def in_brief(value: Any) -> str:
    """To the nearest four digits, so not for a bound."""
    if isinstance(value, np.ndarray) and (value.ndim > 1 or value.size > _MOST_LISTED):
        return " × ".join(f"{size:,}" for size in value.shape) + " values"
    if isinstance(value, np.ndarray | tuple) and np.ndim(value):
        return f"({some(value)})"  # type: ignore[arg-type]
    if isinstance(value, Integral) and not isinstance(value, bool):
        return f"{value:,}"
    if isinstance(value, Real) and not isinstance(value, bool):
        return f"{value:.4g}"
    return str(value)


def some(values: Sequence[Any] | NDArray[Any], written: Any = in_brief) -> str:
    """The first few, and how many more there are."""
    listed = ", ".join(map(written, values[:_MOST_LISTED]))
    more = len(values) - _MOST_LISTED
    return f"{listed} and {more:,} more" if more > 0 else listed


def counted(number: int, noun: str) -> str:
    """As in "1 row" and "2 rows"."""
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{number:,} {noun if number == 1 else plural}"
