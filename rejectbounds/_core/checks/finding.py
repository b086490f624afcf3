"""What a check can find."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from reject_geometry._common.display import Shown

Overrule = str | Iterable[str]

# Users type these names, and saved files hold them.
CHECKS = (
    "copies",  # rows that were given more than once
    "repeats",  # several rows of one patient, counted as independent
    "counts",  # a frequency table, read as one case a row
    "reuse",  # rows that the rule was chosen on, or that were read before
    "selection",  # rows that were picked by the rule's own decisions
    "order",  # sorted rows, where their order of arrival matters
    "leak",  # the target among a model's features
    "units",  # a marker or a feature unlike any mix of the certified classes
    "codes",  # a number that stands for a missing value
    "scores",  # scores that mean something else than the rule takes them for
    "predictions",  # other predictions than those that the promise covers
    "labels",  # a label that may be another spelling of the disease
    "workbook",  # hidden rows, or formulas that were never calculated
)


@dataclass(frozen=True)
class Finding(Shown):
    """Evidence in the rows that a promise would be false.

    Attributes
    ----------
    check : str
        The check that found it, by the name that ``overrule`` takes.
    cause : str
        What was seen, as a clause.
    remedy : str
        What settles it.
    facts : dict
        The numbers and columns behind it, as plain values.
    """

    check: str
    cause: str
    remedy: str
    facts: dict[str, Any] = field(default_factory=dict, hash=False)

    def __str__(self) -> str:
        return f"{self.cause}. {self.remedy}"


class FindingError(ValueError):
    """A check found evidence that the promise would be false, so none is made.

    Parameters
    ----------
    message : str
        The cause, what settles it, and how to overrule it.
    finding : Finding
        The same as facts. It is kept as the attribute ``finding``.
    """

    def __init__(self, message: str, finding: Finding) -> None:
        super().__init__(message, finding)
        self.finding = finding

    def __str__(self) -> str:
        return self.args[0]


def overruled_in_words(findings: Iterable[Finding]) -> list[str]:
    """Sentences for a headline, which must not be quoted without them."""
    return [f"This rests on overruling the finding that {it.cause}." for it in findings]
