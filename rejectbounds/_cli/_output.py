"""Answers go to standard output, as text or JSON; everything else goes to standard error."""

import dataclasses
import inspect
import json
import math
import shutil
import sys
import textwrap
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import Any

import click
import numpy as np

from reject_geometry._common.blocks import Block, printable
from reject_geometry._common.document import Document
from reject_geometry._common.text import as_answer, as_text

from .._core.checks import overruled

BAD_INPUT, FAILED = 2, 3
_ABSENT = object()
# Keys in click's context.
COMMAND_LINE = "rejectbounds.command_line"
AS_JSON = "rejectbounds.as_json"


def note(text: str, kind: str = "Note") -> None:
    click.echo(f"{kind}: {printable(text)}", err=True)


def note_overruled() -> None:
    for finding in overruled():
        note(finding.cause, "Overruled")


def say(blocks: Iterable[Block], *, err: bool = False) -> None:
    click.echo(as_text(blocks, _wrapped), err=err)


def say_document(document: Document) -> None:
    say(as_answer(document))


def say_json(result: Any, **extra: Any) -> None:
    extra |= {"overruled": overruled()} if overruled() else {}
    click.echo(json.dumps(plain(result) | plain(extra), allow_nan=False))


def plain(value: Any, without: Collection[str] = ()) -> Any:
    """A result as strict JSON holds it, under the names of its public attributes."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        names += [name for name, it in inspect.getmembers(type(value)) if _is_property(it)]
        shown = (name for name in names if not name.startswith("_") and name not in without)
        found = {name: getattr(value, name, _ABSENT) for name in shown}
        return {name: plain(it) for name, it in found.items() if it is not _ABSENT}
    return value


def _is_property(member: Any) -> bool:
    return isinstance(member, property | cached_property)


def _wrapped(text: str) -> str:
    if not sys.stdout.isatty():
        return text
    width = min(shutil.get_terminal_size().columns, 100)
    return textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False)
