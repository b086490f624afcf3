"""What documents are made of, and how users' text appears in them."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Grid:
    """A table. The first ``text_columns`` hold words and the rest numbers."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1


Block = str | Grid


@dataclass(frozen=True)
class Figure:
    """A plot, which is drawn only for a file."""

    name: str  # the end of its file's name
    caption: str
    draw: Callable[[Any], object]  # on the axes that it is given


def printable(text: object) -> str:
    """Characters that would steer a terminal or reorder a page are spelt out, as in \\x1b."""
    return "".join(
        c if c.isprintable() or unicodedata.category(c) == "Zs" else ascii(c)[1:-1]
        for c in str(text)
    )


def share(value: float) -> str:
    """Only none reads 0% and only all 100%."""
    text = f"{value:.1%}"
    if 0 < value < 1:
        return {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(text, text)
    return text
