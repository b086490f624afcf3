"""A document as one HTML file that loads nothing and runs nothing."""

import base64
import datetime
from collections.abc import Sequence

from reject_geometry._common.markup import environment

from .. import __version__
from .._io.atomic import StrPath, atomic_write
from .blocks import Document
from .figures import render


def write_report(document: Document, command: str, notes: Sequence[str], path: StrPath) -> None:
    images = [(f.caption, base64.b64encode(render(f, "png")).decode()) for f in document.figures()]
    template = environment("rejectbounds._report").get_template("page.html")
    text = template.render(
        document=document,
        sections={**document.sections, **document.details()},
        images=images,
        notes=notes,
        command=command,
        version=__version__,
        date=datetime.date.today().isoformat(),
    )
    with atomic_write(path) as draft:
        draft.write_text(text, encoding="utf-8")
