"""Blocks as HTML in which users' text stays text."""

import re
from collections.abc import Callable
from functools import cache

import jinja2
from markupsafe import Markup, escape

from .blocks import printable
from .compact import compact
from .document import Document


def environment(
    *packages: str, finalize: Callable[[object], str] = printable
) -> jinja2.Environment:
    """For the templates of these packages, which may include the shared ones."""
    loaders = [jinja2.PackageLoader(name) for name in (*packages, "reject_geometry._common")]
    return jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        finalize=finalize,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def notebook_html(document: Document, kind: str) -> str:
    """``kind`` is the name of the result's class."""
    return _view_template().render(document=compact(document), kind=kind)


@cache
def _view_template() -> jinja2.Template:
    return environment(finalize=_never_a_formula).get_template("view.html")


def _never_a_formula(text: object) -> Markup:
    """Not every notebook heeds the class that turns MathJax off, but no formula spans tags."""
    return Markup(re.sub(r"[$\\]", r"<span>\g<0></span>", str(escape(printable(text)))))
