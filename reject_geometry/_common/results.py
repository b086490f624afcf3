"""Equality for results that hold arrays."""

from dataclasses import fields
from typing import Any

import numpy as np


class ComparedByValue:
    """A base for ``dataclass(eq=False)``: the generated ``==`` raises on fields that are arrays."""

    def __eq__(self: Any, other: Any) -> bool:
        if other.__class__ is not self.__class__:
            return NotImplemented
        names = [field.name for field in fields(self) if field.compare]
        return all(_same(getattr(self, name), getattr(other, name)) for name in names)

    def __hash__(self) -> int:
        return hash(type(self))  # arrays can change, so their values must not enter


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        may_hold_nan = np.asarray(first).dtype.kind == np.asarray(second).dtype.kind == "f"
        return np.array_equal(first, second, equal_nan=may_hold_nan)
    return bool(first == second) or (first != first and second != second)
