"""What a page is made of beyond text and tables, and how bounds appear in it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from reject_geometry._common.blocks import Block as Block
from reject_geometry._common.blocks import Grid as Grid
from reject_geometry._common.blocks import View
from reject_geometry._common.blocks import printable as printable
from reject_geometry._common.blocks import share as share

from .._core.wording import rounded_up


@dataclass(frozen=True)
class Figure:
    name: str  # the end of its file's name
    caption: str
    draw: Callable[[Any], object]  # on the axes that it is given


@dataclass(frozen=True)
class Page:
    title: str
    promise: str
    assumptions: Sequence[str]
    sections: Mapping[str, Sequence[Block]]
    figures: Sequence[Figure]
    failed: bool = False
    hints: Sequence[str] = ()  # warnings, which stand in one box with the promise

    @classmethod
    def of_view(cls, view: View) -> "Page":
        """For a result that has no page of its own."""
        sections = {"The result": view.blocks} if view.blocks else {}
        promise = view.lead or view.headline
        sections |= view.folded
        return cls(view.headline, promise, view.assumptions, sections, [], view.failed, view.hints)


def at_most(bound: float, digits: int = 3) -> str:
    """A bound, which is never rounded down."""
    return f"{rounded_up(bound, digits):#.{digits}g}".rstrip(".")


def interval(low: float, high: float) -> str:
    """Rounded outward."""
    return f"{math.floor(1000 * low) / 10:.1f}% to {math.ceil(1000 * high) / 10:.1f}%"
