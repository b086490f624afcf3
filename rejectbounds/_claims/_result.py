"""What became of a claim, and the sentences that say so."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from reject_geometry._common.display import Shown

from .._core.labels import Label
from .._core.wording import joined, percent
from . import CLAIMS
from ._request import cases_of, promise
from ._threshold_claim import ThresholdClaim

_MOST_LOWEST_CAPS = 5


@dataclass(frozen=True)
class ClaimResult(Shown):
    """One claim of a certificate.

    Attributes
    ----------
    name : str
        The keyword that asked for it, ``"least_error"`` or ``"least_loss"`` for the bound beside
        a lone ``max_reject``, or ``"least_cost"`` for ``reject_cost`` with losses or costs.
    value : float
        The cap or the cost that was given.
    certified : bool
        Whether it is promised. Claims on the same rows pass or fail together.
    bound : float
        What the true value is at most; the greatest loss if it is not certified.
    predicted : label or None
        With caps by class, the predicted class that it is about.
    lowest_cap : float or None
        After a failure, the lowest cap that these rows would have met. It is no guarantee.
    segment : label or None
        The segment that it is about.
    loss_range : tuple of float
        The least and the most that an answer can lose.
    estimate : float or None
        What the rows show, where ``bound`` is what is promised.
    """

    name: str
    value: float
    certified: bool
    bound: float
    predicted: Label | None = None
    lowest_cap: float | None = None
    segment: Label | None = None
    loss_range: tuple[float, float] = (0.0, 1.0)
    estimate: float | None = field(default=None, compare=False)

    @property
    def _claim(self) -> ThresholdClaim:
        return CLAIMS[self.name](self.value, self.loss_range)

    @property
    def clause(self) -> str:
        """What is promised, or what could not be, in words."""
        bound = self.bound if self.certified else self.value
        return self._claim.sentence(bound, cases_of(self.predicted))


def statement(results: Sequence[ClaimResult], confidence: float) -> str:
    """The promise in plain sentences. What failed comes first."""
    met = [result for result in results if result.certified]
    failed = [result for result in results if not result.certified]
    sentences = []
    if failed:
        sentences.append(_refusal(failed, confidence, is_partial=bool(met)))
    has_reject_cap = any(result.name == "max_reject" for result in results)
    which = "cap on errors" if has_reject_cap else "cap"
    beside = ", with the same cap on rejects," if has_reject_cap else ""
    for result in failed[:_MOST_LOWEST_CAPS]:
        if result.lowest_cap is not None:
            where = "" if result.predicted is None else f" for {result.predicted!r}"
            where += "" if result.segment is None else f" in {result.segment!r}"
            lowest = percent(result.lowest_cap)
            sentences.append(
                f"The lowest {which} that they would support{where}{beside} is {lowest}."
            )
    if met:
        sentences.append(promise(confidence, clauses_of(met)))
    return " ".join(sentences) or "No cap was asked for, so nothing is promised."


def clauses_of(results: Sequence[Any]) -> list[str]:
    """Each clause once, with the segments that it is about."""
    segments: dict[str, list[Label]] = {}
    for result in results:
        segments.setdefault(result.clause, []).append(result.segment)
    return [clause + _in_segments(labels) for clause, labels in segments.items()]


def _in_segments(labels: Sequence[Label | None]) -> str:
    if list(labels) == [None]:
        return ""
    which = "the segment" if len(labels) == 1 else "each of the segments"
    return f" in {which} {joined(map(repr, labels))}"


def _refusal(failed: list[ClaimResult], confidence: float, is_partial: bool) -> str:
    classes = [repr(result.predicted) for result in failed if result.predicted is not None]
    outcome = "nothing is accepted"
    if failed[0].segment is not None:
        outcome = f"those {'predictions' if classes else 'rows'} are all rejected"
    elif classes:
        outcome = f"every prediction of {joined(classes)} is rejected"
    opening = "Not every cap is met: these" if is_partial else "These"
    return (
        f"{opening} rows cannot certify, with {percent(confidence)} confidence, that "
        f"{joined(clauses_of(failed))}, so {outcome}."
    )
