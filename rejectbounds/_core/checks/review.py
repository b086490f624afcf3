"""Whether a finding stops a call, or is overruled and recorded.

Checks run wherever their evidence is at hand, from the reader of a workbook to the rule in use. So
what the user overruled is kept in a context variable, and is not handed down through every call.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from reject_geometry._common.checks import one_of

from .finding import CHECKS, Finding, FindingError, Overrule


@dataclass(frozen=True)
class _Review:
    overrules: frozenset[str] = frozenset()
    in_command: bool = False
    overruled: list[Finding] = field(default_factory=list)


_current: ContextVar[_Review | None] = ContextVar("review", default=None)


@contextmanager
def reviewing(overrule: Overrule = (), *, in_command: bool = False) -> Iterator[None]:
    """For each call that takes ``overrule``. One inside another joins the outer one's record."""
    is_one = isinstance(overrule, str) or not hasattr(overrule, "__iter__")
    names = {one_of("overrule", name, CHECKS) for name in ([overrule] if is_one else overrule)}
    outer = _review()
    inner = _Review(outer.overrules | names, outer.in_command or in_command, outer.overruled)
    token = _current.set(inner)
    try:
        yield
    finally:
        _current.reset(token)


def stop(finding: Finding | None) -> None:
    """Raise the finding, if there is one, unless the user overruled its check."""
    if finding is None:
        return
    review = _review()
    if finding.check not in review.overrules:
        how = worded(f"overrule={finding.check!r}", f"--overrule {finding.check}")
        raise FindingError(f"{finding}. If you know that this finding is wrong, use {how}", finding)
    if finding not in review.overruled:
        review.overruled.append(finding)


def overruled() -> tuple[Finding, ...]:
    """The findings so far that did not stop this call, for its result to record."""
    return tuple(_review().overruled)


def worded(in_python: str, in_command: str) -> str:
    """A remedy names a keyword or a flag, whichever the user has."""
    return in_command if _review().in_command else in_python


def _review() -> _Review:
    return _current.get() or _Review()
