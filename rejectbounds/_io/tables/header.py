"""Find the header among the first rows of a file."""

from collections import Counter
from collections.abc import Sequence

from .cells import is_number, number, show, tidy, whole
from .limits import MAX_COLUMNS, check_limit

Row = tuple[int, list[str]]  # the number that the user sees, and the cells
SAMPLE_ROWS = 100


def find_header(source: str, sample: Sequence[Row], header: bool) -> tuple[int, tuple[str, ...]]:
    """The position of the header in a sample of non-empty rows, and the names in it.

    The header is the first row that names every column in use, except perhaps an index on the
    left. A title, padded with separators or not, leaves some unnamed. With no `header`, it is -1.
    """
    if not sample:
        raise ValueError(f"{source} is empty")
    rows = [cells for _, cells in sample]
    check_limit(source, max(map(_width, rows)), MAX_COLUMNS, "columns")
    if not header:
        return -1, tuple(str(i + 1) for i in range(max(map(_width, rows))))
    filled = [{i for i, cell in enumerate(cells) if cell.strip()} for cells in rows]
    later = filled[len(filled) // 2 :]
    counts = Counter(i for columns in later for i in columns)
    used = sorted(i for i, count in counts.items() if 2 * count >= len(later))
    half = len(used) / 2
    needed = set(used[1:] or used)
    at = next((k for k, columns in enumerate(filled) if columns >= needed), 0)
    if has_number(rows[at]):
        # Data, if a row of words above it spans the table and only lacks a few names.
        spanning = [k for k in range(at) if used[-1] in filled[k] and len(filled[k]) > half]
        at = next((k for k in spanning if not has_number(rows[k])), at)
    if _is_data(rows[at], rows[at + 1 :]):
        # The row above may be a header that lacks its last names.
        above = at - 1
        if at == 0 or len(filled[above]) < max(2, half) or _is_data(rows[above], rows[at:]):
            raise ValueError(
                f"{source} has no header: row {sample[at][0]} ({show(*rows[at])}) looks like "
                "data. Add a row of column names, or number the columns from 1 with --no-header"
            )
        at = above
    return at, tuple(map(tidy, rows[at][: _width(rows[at])]))


def has_number(cells: list[str]) -> bool:
    return any(map(is_number, cells))


def _width(cells: list[str]) -> int:
    return max((i + 1 for i, cell in enumerate(cells) if cell.strip()), default=0)


def _is_data(cells: list[str], below: Sequence[list[str]]) -> bool:
    """Numbers alone do not tell, since classes and wavelengths are used as column names."""
    values = {i: number(cell.replace("%", "e-2")) for i, cell in enumerate(cells) if cell.strip()}
    others = [row for row in below if row != cells]  # a repeated header has its own message

    def column(i: int) -> list[str]:
        return [row[i] for row in others if i < len(row)]

    if None not in values.values():
        numbered = [cells[i] for i in values] == [str(k) for k in range(max(2, len(values)))]
        return not numbered or all(whole(cell) is not None for cell in column(min(values)))
    has_fraction = any(0 < abs(value) < 1 for value in values.values() if value is not None)
    return has_fraction or any(cells[i] in column(i) for i in values if values[i] is None)
