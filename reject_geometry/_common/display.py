"""The one way from a result to its `repr`, its text and its view in a notebook."""

import dataclasses
from typing import Any

from .document import document
from .text import as_line, in_full


class Shown:
    """A base for public results, each of which has a `document`."""

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        # `dataclass` writes a repr of its own unless the class itself has one.
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        return as_line(document(self), type(self).__name__)

    def __str__(self) -> str:
        """The words of a promise, or the fields of a result that makes none."""
        shown = document(self)
        if shown.assumptions or not dataclasses.is_dataclass(self):
            return in_full(shown)
        names = [field.name for field in dataclasses.fields(self) if field.repr]
        listed = ", ".join(f"{name}={getattr(self, name)!r}" for name in names)
        return f"{type(self).__qualname__}({listed})"

    def _repr_html_(self) -> str:
        from .markup import notebook_html

        return notebook_html(document(self), type(self).__name__)
