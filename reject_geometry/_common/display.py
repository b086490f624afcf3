"""The one way from a result to its `repr`, its text and its view in a notebook."""

import dataclasses
import importlib
import re
from collections.abc import Callable, Iterator
from typing import Any

from .blocks import Grid, View, printable
from .compact import clipped

LONGEST_REPR = 400
_PACKAGES = ("reject_geometry", "rejectbounds")


class Shown:
    """A base for public results.

    The view of a class ``SplitLaw`` is made by ``split_law_view`` in the module ``_views`` of the
    class's own package. That stands above every result, so it is loaded only to show one.
    """

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        # `dataclass` writes a repr of its own unless the class itself has one.
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        """A promise is given whole or not at all, since its last words may be what limits it."""
        view = view_of(self)
        headline = f"{type(self).__name__}: {view.headline}"
        if view.hints:
            headline += ". Print it for its warnings"
        details = " ".join(filter(None, [view.lead[:LONGEST_REPR], view.proviso]))
        whole = printable(f"<{headline}. {details}>")
        if details and len(whole) <= LONGEST_REPR:
            return whole
        return f"<{clipped(printable(headline), LONGEST_REPR - 2)}>"

    def __str__(self) -> str:
        """The words of a promise, or the fields of a result that makes none."""
        view = view_of(self)
        if view.assumptions or not dataclasses.is_dataclass(self):
            return as_text(view)
        names = [field.name for field in dataclasses.fields(self) if field.repr]
        listed = ", ".join(f"{name}={getattr(self, name)!r}" for name in names)
        return f"{type(self).__qualname__}({listed})"

    def _repr_html_(self) -> str:
        from .markup import notebook_html

        return notebook_html(view_of(self), type(self).__name__)


def as_text(view: View) -> str:
    """All that is not folded, uncut."""
    lines = [view.headline, view.lead, *view.hints]
    for block in view.blocks:
        lines += _aligned(block) if isinstance(block, Grid) else [block]
    lines += ["Assumptions:"] * bool(view.assumptions) + [f"- {it}" for it in view.assumptions]
    return "\n".join(map(printable, filter(None, lines)))


def _aligned(grid: Grid) -> Iterator[str]:
    rows = [row for row in (grid.header, *grid.rows) if row]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.ljust(widths[i]) if i < grid.text_columns else cell.rjust(widths[i])
            for i, cell in enumerate(row)
        )
        yield "  " + "  ".join(cells).rstrip()


def view_of(result: Shown) -> View:
    """That of the result's class, or of its nearest base that has one."""
    for kind in type(result).__mro__:
        if make := view_maker(kind):
            return make(result)
    raise NotImplementedError(f"{type(result).__name__} has no view")


def view_maker(kind: type) -> Callable[[Any], View] | None:
    """None for a class without a view of its own, such as a user's subclass."""
    package = kind.__module__.partition(".")[0]
    if package not in _PACKAGES:
        return None
    name = re.sub(r"(?<!^)(?=[A-Z])", "_", kind.__name__).lower()
    return getattr(importlib.import_module(f"{package}._views"), f"{name}_view", None)
