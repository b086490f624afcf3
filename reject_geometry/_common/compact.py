"""A view cut to a size that does not grow with the data. Every cut is marked."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from .blocks import Block, Grid, View

MOST_ROWS = 14
MOST_COLUMNS = 14
MOST_BLOCKS = 24
MOST_HINTS = 4
LONGEST_TEXT = 3000
LONGEST_CELL = 200
# A promise is not cut, since its last words may be what limits it.
_TOO_LONG = "The statement is too long to show here. Print the result to read it."


def compact(view: View) -> View:
    """Views put what failed first, so that it is never what is cut."""
    return replace(
        view,
        headline=clipped(view.headline, LONGEST_CELL),
        lead=view.lead if len(view.lead) <= LONGEST_TEXT else _TOO_LONG,
        hints=list(_blocks(view.hints, MOST_HINTS)),  # type: ignore[arg-type]
        blocks=list(_blocks(view.blocks)),
        assumptions=[clipped(text, LONGEST_TEXT) for text in view.assumptions],
        folded={heading: list(_blocks(blocks)) for heading, blocks in view.folded.items()},
    )


def clipped(text: str, length: int) -> str:
    """Between words, since half a number would be another number."""
    if len(text) <= length:
        return text
    return textwrap.shorten(text[: 2 * length] + " " + "_" * length, length, placeholder=" […]")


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
