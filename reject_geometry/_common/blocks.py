"""What summaries, pages and views are made of, and how users' text appears in them."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Grid:
    """A table. The first ``text_columns`` hold words and the rest numbers."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1


Block = str | Grid


@dataclass(frozen=True)
class View:
    """A result at a glance. Its repr is the headline, with the lead and the proviso if they fit."""

    headline: str  # short, and true on its own: a failure is named here
    lead: str = ""
    blocks: Sequence[Block] = ()
    assumptions: Sequence[str] = ()
    proviso: str = ""  # the assumptions in one sentence
    failed: bool = False
    hints: Sequence[str] = ()  # warnings, which stand in one box with the lead
    folded: Mapping[str, Sequence[Block]] = field(default_factory=dict)  # opened by a click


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
