"""What is said about a result. Text, a notebook's view and a report all draw the same document."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import singledispatch
from typing import Any

from .blocks import Block, Figure

Sections = Mapping[str, Sequence[Block]]  # by their headings
_PACKAGES = ("reject_geometry", "rejectbounds")


@dataclass(frozen=True)
class Document:
    """Tables put what failed first, so that it is never what a view cuts off.

    Text has what is open, a view adds the ``details``, and a report adds the ``figures``. Those two
    are made only when they are drawn, since they may need slow libraries.
    """

    headline: str  # short, and true on its own: a failure is named here
    lead: str = ""  # the promise, with which a command's answer starts
    blocks: Sequence[Block] = ()
    assumptions: Sequence[str] = ()
    proviso: str = ""  # the assumptions in brief
    failed: bool = False
    hints: Sequence[str] = ()  # warnings, which stand in one box with the lead
    subject: str = ""  # what a report is about, if the headline does not say
    sections: Sections = field(default_factory=dict)
    details: Callable[[], Sections] = dict
    figures: Callable[[], Sequence[Figure]] = list


def document(result: Any, *source: Any) -> Document:
    """Some results take a ``source``: what a command knows of them, and they do not hold."""
    return maker(type(result))(result, *source)


def maker(kind: type) -> Callable[..., Document]:
    """The function that `shows` this class, or its nearest base.

    It stands in the package's ``_report``, above every result, so it is loaded only to show one.
    """
    for base in kind.__mro__:
        package, _, module = base.__module__.partition(".")
        if package in _PACKAGES and not module.startswith("_common"):
            homes = importlib.import_module(f"{package}._report").DOCUMENTED_IN
            for home in [home for start, home in homes.items() if module.startswith(start)][:1]:
                importlib.import_module(f"{package}._report.{home}")
    return _document.dispatch(kind)


@singledispatch
def _document(result: Any) -> Document:
    raise NotImplementedError(f"{type(result).__name__} has no document")


shows = _document.register
