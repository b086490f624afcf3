"""A plan whose size was found by certifying resamples of a pilot."""

from dataclasses import dataclass, field
from typing import Any

from reject_geometry._common.display import Shown

from .._core.labels import Label
from .._core.wording import joined, percent
from .design import Design


@dataclass(frozen=True)
class ResampledPlan(Shown):
    """An estimated size. Print it for the protocol's paragraph.

    Attributes
    ----------
    n, n_enrolled : int
        The rows to hand to `certify`, and the cases to enrol; patients, if ``grouped``.
    target_power : float
        The chance of success that ``n`` is estimated to give.
    certify_arguments : dict
        The keywords with which `certify` runs the procedure that was planned.
    clauses : tuple of str
        What is to be proved.
    segment_share : dict or None
        Each segment's share of the pilot.
    coverage, max_risk, dropout, grouped
        As they were asked for.
    """

    n: int
    n_enrolled: int
    target_power: float
    certify_arguments: dict[str, Any] = field(hash=False)
    clauses: tuple[str, ...]
    segment_share: dict[Label, float] | None = field(hash=False)
    coverage: float | None
    max_risk: float | None
    dropout: float
    grouped: bool

    @property
    def is_estimate(self) -> bool:
        """Always true."""
        return True

    @property
    def statement(self) -> str:
        """The plan as a plain sentence."""
        accepting = ""
        if self.coverage is not None:
            accepting = f", by a rule that accepts {percent(self.coverage)} of cases or more"
        return (
            f"About {self.n:,} validation {'patients' if self.grouped else 'rows'} give an "
            f"estimated chance of {percent(self.target_power)} to prove, with "
            f"{percent(self.certify_arguments['confidence'])} confidence, that "
            f"{joined(self.clauses)}{accepting}."
        )

    @property
    def assumption(self) -> str:
        """What the estimate rests on, as a plain sentence."""
        return (
            "The size is an estimate and no guarantee: the analysis was run on resamples of a "
            "pilot, weighted toward its worse rows to allow for its sampling error."
        )

    @property
    def protocol(self) -> str:
        """A paragraph for a study protocol."""
        design = Design(bool(self.segment_share), self.grouped)
        sentences = [design.sampling, design.analysis(self.certify_arguments)]
        sentences += [self.statement, self.assumption]
        return " ".join(sentences + design.enrolment(self.dropout, self.n_enrolled))

    def __str__(self) -> str:
        return self.protocol
