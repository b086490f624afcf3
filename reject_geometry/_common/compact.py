"""A document cut to a size that does not grow with the data. Every cut is marked."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from .blocks import Block, Grid
from .document import Document, Sections

MOST_ROWS = 14
MOST_COLUMNS = 14
MOST_BLOCKS = 24
MOST_HINTS = 4
LONGEST_TEXT = 3000
LONGEST_CELL = 200
# A promise is not cut, since its last words may be what limits it.
_TOO_LONG = "The statement is too long to show here. Print the result to read it."


def compact(whole: Document) -> Document:
    """For a notebook's view."""
    return replace(
        whole,
        headline=clipped(whole.headline, LONGEST_CELL),
        lead=whole.lead if len(whole.lead) <= LONGEST_TEXT else _TOO_LONG,
        hints=list(_blocks(whole.hints, MOST_HINTS)),  # type: ignore[arg-type]
        blocks=list(_blocks(whole.blocks)),
        assumptions=[clipped(text, LONGEST_TEXT) for text in whole.assumptions],
        sections=_sections(whole.sections),
        details=lambda: _sections(whole.details()),
    )


def clipped(text: str, length: int) -> str:
    """Between words, since half a number would be another number."""
    if len(text) <= length:
        return text
    return textwrap.shorten(text[: 2 * length] + " " + "_" * length, length, placeholder=" […]")


def _sections(sections: Sections) -> Sections:
    return {heading: list(_blocks(blocks)) for heading, blocks in sections.items()}


def _blocks(blocks: Sequence[Block], most: int = MOST_BLOCKS) -> Iterator[Block]:
    for block in blocks[:most]:
        if isinstance(block, Grid):
            yield from _grid(block)
        else:
            yield clipped(block, LONGEST_TEXT)
    if len(blocks) > most:
        yield f"{len(blocks) - most:,} more are not shown."


def _grid(grid: Grid) -> Iterator[Block]:
    rows = [_cells(row) for row in grid.rows[:MOST_ROWS]]
    yield Grid(_cells(grid.header), rows, grid.text_columns)
    if len(grid.rows) > MOST_ROWS:
        yield f"The first {MOST_ROWS} of {len(grid.rows):,} rows are shown."


def _cells(row: Sequence[str]) -> list[str]:
    cells = [clipped(cell, LONGEST_CELL) for cell in row[:MOST_COLUMNS]]
    return cells + ["…"] * (len(row) > MOST_COLUMNS)
