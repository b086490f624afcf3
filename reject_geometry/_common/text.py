"""A document as text."""

from collections.abc import Callable, Iterable

from .blocks import Block, Grid, printable
from .compact import clipped
from .document import Document

LONGEST_LINE = 400


def as_line(document: Document, kind: str) -> str:
    """A promise is given whole or not at all, since its last words may be what limits it."""
    headline = f"{kind}: {document.headline}"
    if document.hints:
        headline += ". Print it for its warnings"
    proviso = document.proviso or ("See its assumptions." if document.assumptions else "")
    details = " ".join(filter(None, [document.lead[:LONGEST_LINE], proviso]))
    whole = printable(f"<{headline}. {details}>")
    if details and len(whole) <= LONGEST_LINE:
        return whole
    return f"<{clipped(printable(headline), LONGEST_LINE - 2)}>"


def in_full(document: Document) -> str:
    """What `print` shows."""
    return as_text([document.headline, *_open(document, _listed(document))])


def as_answer(document: Document) -> list[Block]:
    """What a command says: the same without the headline, and with the assumptions in brief."""
    return _open(document, [document.proviso] if document.proviso else _listed(document))


def as_text(blocks: Iterable[Block], wrap: Callable[[str], str] = str) -> str:
    """An empty block is an empty line."""
    parts = (_aligned(it) if isinstance(it, Grid) else wrap(printable(it)) for it in blocks)
    return "\n".join(parts).replace("\n\n\n", "\n\n").strip("\n")


def as_markdown(*blocks: Block) -> str:
    """For the results whose tables go into a paper."""
    return "\n\n".join(_piped(it) if isinstance(it, Grid) else printable(it) for it in blocks)


def _open(document: Document, assumed: list[str]) -> list[Block]:
    """What is assumed follows the promise, since the sections are about other things."""
    blocks = list(filter(None, [document.lead, *document.hints, *document.blocks, *assumed]))
    for heading, section in document.sections.items():
        blocks += ["", f"{heading}:", *filter(None, section)]
    return blocks


def _listed(document: Document) -> list[str]:
    listed = [f"- {assumption}" for assumption in document.assumptions]
    return ["Assumptions:", *listed] if listed else []


def _aligned(grid: Grid) -> str:
    from rich.cells import cell_len  # a service that shows no table does without it

    rows = [[printable(cell) for cell in row] for row in (grid.header, *grid.rows) if row]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(column: int, cell: str) -> str:
        gap = " " * (widths[column] - cell_len(cell))
        return cell + gap if column < grid.text_columns else gap + cell

    lines = ("  " + "  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in rows)
    return "\n" + "\n".join(lines) + "\n"


def _piped(grid: Grid) -> str:
    rule = ["---" if i < grid.text_columns else "--:" for i in range(len(grid.header))]
    rows = (grid.header, rule, *grid.rows)
    cells = ([printable(cell).replace("|", "&#124;") for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)
