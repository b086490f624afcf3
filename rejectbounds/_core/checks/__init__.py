"""The checks on a sample; docs/checks.md is their manual.

Each module looks for one kind of evidence that a promise would be false, and hands it to `stop`.
"""

from .finding import CHECKS, Finding, FindingError, Overrule, overruled_in_words
from .review import overruled, reviewing, stop, worded

__all__ = [
    "CHECKS",
    "Finding",
    "FindingError",
    "Overrule",
    "overruled",
    "overruled_in_words",
    "reviewing",
    "stop",
    "worded",
]
