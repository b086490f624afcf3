"""Checks of single arguments. Each error names the argument, the rule and the value."""

import math
from collections.abc import Callable, Collection, Iterable
from numbers import Real
from typing import Any, TypeVar

MAX_COUNT = 10**15  # whole numbers are exact as floats up to here
MAX_LISTED = 30

T = TypeVar("T")


def number_between(name: str, value: Any, low: float, high: float, *, ends: bool) -> float:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and (low <= value <= high if ends else low < value < high)):
        span = f"from {low:g} to {high:g}" if ends else f"strictly between {low:g} and {high:g}"
        raise ValueError(f"{name} must be a number {span}, got {_shown(value)}")
    return float(value)


def open_fraction(name: str, value: Any) -> float:
    return number_between(name, value, 0, 1, ends=False)


def checked_confidence(value: Any) -> float:
    """Below a half, a promise would more often be false than true: that is α, given by habit."""
    confidence = open_fraction("confidence", value)
    if confidence < 0.5:
        raise ValueError(
            f"confidence is the chance that the promise is true, and must be at least 0.5, got "
            f"{confidence:g}. For a significance level of {confidence:g}, give {1 - confidence:g}"
        )
    return confidence


def fraction(name: str, value: Any) -> float:
    return number_between(name, value, 0, 1, ends=True)


def count(name: str, value: Any, low: int = 1, high: int = MAX_COUNT) -> int:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high and value == math.floor(value)):
        raise ValueError(
            f"{name} must be a whole number from {low:,} to {high:,}, got {_shown(value)}"
        )
    return int(value)


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, got {value!r}")
    return value


def exactly_one(**arguments: Any) -> str:
    """The name of the one argument that is not None."""
    given = {name: value for name, value in arguments.items() if value is not None}
    if len(given) != 1:
        found = ", ".join(f"{name}={value!r}" for name, value in given.items()) or "none"
        raise ValueError(f"give exactly one of {', '.join(arguments)}; got {found}")
    return next(iter(given))


def _shown(value: Any) -> str:
    return str(value) if isinstance(value, Real) else repr(value)


def each(name: str, given: Any, checked: Callable[[Any], T]) -> tuple[T, ...]:
    """One value or several, each checked, without repeats."""
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not 1 <= len(values) <= MAX_LISTED:
        raise ValueError(f"{name} must hold from 1 to {MAX_LISTED} values, got {len(values)}")
    return tuple(dict.fromkeys(map(checked, values)))
