"""A planned study, and its paragraph for a protocol."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reject_geometry._common.arrays import Floats
from reject_geometry._common.checks import count
from reject_geometry._common.display import Shown

from .._claims._result import ClaimResult, clauses_of
from .._core.labels import Label
from .._core.wording import joined, percent
from .._stats.power import EVERY_SIZE_UP_TO, MAX_ROWS
from .._vc.split import SampleSize
from .design import Design
from .prospect import Prospect, checked_prospect

_KEYWORD_FIELDS = ("max_error", "reject_cost", "max_reject")


@dataclass(frozen=True)
class Plan(Shown):
    """A number of validation rows with its power. Print it for the protocol's paragraph.

    Attributes
    ----------
    n : int
        The rows to hand to `certify` or `validate`; the patients, if ``grouped``. A sequential
        test has confirmed the cap by then with the chance ``power``.
    power : float
        The chance of success with ``n`` rows, if the assumed threshold exists.
    n_enrolled : int
        The cases to enrol, given the dropout.
    published : SampleSize or None
        The rows that the published bound needs for the same claim, training rows included; None
        where it cannot make that claim.
    is_estimate : bool
        Whether the assumptions were estimated from a pilot.
    target_power : float
        The ``power`` that was asked for.
    expected_labels, expected_rows : float or None
        The mean numbers that a sequential test takes to its verdict.
    labels_90, rows_90 : int or None
        Their 90th percentiles.
    max_error, reject_cost, max_risk, max_reject, other_claims, coverage, expected_error, \
prevalence, confidence, dropout, focused, tied, segment_share, grouped, fixed, sequential
        The arguments of `plan_validation`.
    """

    n: int
    power: float
    n_enrolled: int
    max_error: float | dict[Label, float] | None
    reject_cost: float | None
    max_risk: float | None
    max_reject: float | None
    coverage: float | dict[Label, float]
    expected_error: float | dict[Label, float]
    prevalence: dict[Label, float] | None
    confidence: float
    target_power: float
    dropout: float
    focused: bool
    published: SampleSize | None
    is_estimate: bool
    tied: bool = False
    other_claims: dict[str, float] = field(default_factory=dict, hash=False)
    segment_share: dict[Label, float] | None = None
    grouped: bool = False
    fixed: bool = False
    sequential: bool = False
    expected_labels: float | None = None
    expected_rows: float | None = None
    labels_90: int | None = None
    rows_90: int | None = None

    @property
    def predicted_share(self) -> dict[Label, float] | None:
        """The share of cases predicted as each class. ``prevalence`` is the same."""
        return self.prevalence

    @property
    def certify_arguments(self) -> dict[str, Any]:
        """The keywords with which `certify`, or if ``fixed`` `validate`, runs what was planned.

        Add the rows' own ``segments`` and ``groups`` if the plan has them.
        """
        prospect = self._prospect
        arguments = prospect.request.keywords | {"confidence": self.confidence}
        if self.focused:
            arguments["planned_coverage"] = min(it.coverage for it in prospect.assumed.values())
        if self.grouped and not self.fixed:
            arguments["group_method"] = "one_row"
        if self.sequential:
            arguments["sequential"] = True
        return arguments

    def power_at(self, sizes: ArrayLike) -> Floats:
        """The power with other numbers of rows.

        Parameters
        ----------
        sizes : array-like of int
            The numbers of rows. A cost plan takes some 30 ms for each.

        Returns
        -------
        ndarray
            Of the same shape.
        """
        return self._power_at(sizes, exactly=True)

    def _power_at(self, sizes: ArrayLike, *, exactly: bool) -> Floats:
        wanted = [count("sizes", n, 0, 2 * MAX_ROWS) for n in np.ravel(sizes).tolist()]
        power = self._prospect.power(exactly=exactly)
        return power(np.array(wanted, np.intp)).reshape(np.shape(sizes))

    @property
    def _prospect(self) -> Prospect:
        prospect = checked_prospect(
            {name: getattr(self, name) for name in _KEYWORD_FIELDS} | self.other_claims,
            confidence=self.confidence,
            power=self.target_power,
            max_risk=self.max_risk,
            focused=self.focused,
            tied=self.tied,
            segment_share=self.segment_share,
            grouped=self.grouped,
            fixed=self.fixed,
            sequential=self.sequential,
        )
        shares = self.segment_share or self.prevalence
        return prospect.assuming(self.coverage, self.expected_error, shares)

    @property
    def _unit(self) -> str:
        return "patients" if self.grouped else "rows"

    @property
    def statement(self) -> str:
        """The plan as a plain sentence."""
        kind = "segment" if self.segment_share else "predicted"
        clauses = clauses_of(
            [
                ClaimResult(it.name, it.value, True, self.max_risk or it.value, **{kind: part})  # type: ignore[arg-type]
                for part, claims in self._prospect.parts.items()
                for it in claims
            ]
        )
        chance = f"{'an estimated' if self.is_estimate else 'a'} chance of {_chance(self.power)}"
        statement = (
            f"{self.n:,} validation {self._unit} give {chance} or more to prove, with "
            f"{percent(self.confidence)} confidence, that {joined(clauses)}."
        )
        if self.sequential:
            statement += (
                f" The test stops sooner as a rule: after {self.expected_labels:,.0f} labels among "
                f"{self.expected_rows:,.0f} {self._unit} on average, and in 90% of studies within "
                f"{self.labels_90:,} labels and within {self.rows_90:,} {self._unit}."
            )
        if self.max_reject is None:
            statement += " The coverage is assumed, and is not itself proved."
        return statement

    @property
    def assumption(self) -> str:
        """What the power rests on, as a plain sentence."""
        clauses = []
        rule = "the rule" if self.fixed else "some threshold"
        where = "in the segment" if self.segment_share else "predicted as"
        for part, assumed in self._prospect.assumed.items():
            clause = f"{rule} accepts {_share(assumed.coverage)} of cases"
            if part is not None:
                clause = (
                    f"{_share(assumed.share)} of cases are {where} {part!r} and {rule} "
                    f"accepts {_share(assumed.coverage)} of these"
                )
            clauses.append(f"{clause}, of which {_share(assumed.error)} are wrong")
        if self.max_reject is not None and not (self.tied or self.fixed):
            clauses.append("scores are not tied")
        source = "From a pilot sample we estimate" if self.is_estimate else "We assume"
        case = " A case is a random row of a random patient." if self.grouped else ""
        return f"{source} that {', and that '.join(clauses)}.{case}"

    @property
    def protocol(self) -> str:
        """A paragraph for a study protocol."""
        design = Design(bool(self.segment_share), self.grouped, self.fixed, self.sequential)
        sentences = [
            design.sampling,
            design.analysis(self.certify_arguments),
            self.assumption,
            self.statement,
            self._method,
            *design.enrolment(self.dropout, self.n_enrolled),
        ]
        return " ".join(sentences)

    @property
    def _method(self) -> str:
        is_rounded = self.prevalence or self.segment_share or self.sequential
        is_interpolated = self.segment_share and self.max_risk
        is_exact = not (is_interpolated or (is_rounded and self.n > EVERY_SIZE_UP_TO))
        method = f"The power is an {'exact' if is_exact else 'approximate'} sum of binomial "
        if self.fixed:
            return f"{method}probabilities."
        return (
            f"{method}probabilities, and counts only the samples in which the assumed threshold "
            "itself suffices."
        )

    def __str__(self) -> str:
        return self.protocol


def echoed_fields(prospect: Prospect, shares: dict[Label, float] | None) -> dict[str, Any]:
    """The attributes in which a plan repeats its arguments."""
    others = dict(prospect.request.keywords)
    fields = {name: others.pop(name, None) for name in _KEYWORD_FIELDS}
    coverage = {part: assumed.coverage for part, assumed in prospect.assumed.items()}
    error = {part: assumed.error for part, assumed in prospect.assumed.items()}
    return fields | {
        "other_claims": others,
        "max_risk": prospect.max_risk,
        "coverage": coverage.get(None, coverage),
        "expected_error": error.get(None, error),
        "prevalence": None if prospect.segments else shares,
        "segment_share": shares if prospect.segments else None,
        "grouped": prospect.grouped,
        "fixed": prospect.fixed,
        "sequential": prospect.sequential,
        "confidence": prospect.confidence,
        "target_power": prospect.target_power,
        "dropout": prospect.dropout,
        "focused": prospect.focused,
        "tied": prospect.tied,
    }


def _share(share: float) -> str:
    return percent(float(f"{share:.4g}"))


def _chance(power: float) -> str:
    """Rounded down, as a promise must be, and never to a certainty."""
    return f"{min(int(power * 1000 + 1e-9), 999) / 10:g}%"
