"""A plan whose assumptions are estimated from a pilot, allowing for its sampling error."""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any, ClassVar

from reject_geometry._common.checks import number_between
from reject_geometry._common.progress import progress

from .._stats.power import MAX_ROWS
from .design import Design
from .plan import Plan
from .planner import plan
from .search import OutOfReach
from .study import Assumed, Study

RETRY_WARNING = (
    "Trying again on these rows, with more rows added or with another cap, spends confidence "
    "again: use new rows, or divide 1 - confidence among the attempts in advance."
)
NEW_ROWS_WARNING = "Certify on new rows only: the pilot's rows chose the size of the study."


class Pilot(ABC):
    """What an earlier sample says of new rows. Either answer may be `OutOfReach`."""

    limit: ClassVar[int] = MAX_ROWS  # the greatest size that is considered

    @abstractmethod
    def __len__(self) -> int:
        """Its independent rows."""

    @abstractmethod
    def at_face_value(self) -> Assumed:
        """As if its rates were the true ones."""

    @abstractmethod
    def at_limits(self, confidence: float, face_value: Study) -> Assumed:
        """As bad as its one-sided limits leave plausible, once the other study has been sized."""


def checked_pilot_confidence(confidence: float) -> float:
    return number_between("pilot_confidence", confidence, 0.5, 0.9999, ends=True)


@progress("Planning")
def estimate(claims: Any, pilot: Pilot, design: Design, power: float, confidence: float) -> Plan:
    """It has no size if the aim is out of reach at the pilot's limits."""
    confidence = checked_pilot_confidence(confidence)
    optimistic = None
    found = Plan(**asdict(design), target_power=power)
    with suppress(OutOfReach):
        face_value = pilot.at_face_value().study(claims, design)
        optimistic = face_value.needed(face_value.checked_power(power)).n
        found = plan(claims, pilot.at_limits(confidence, face_value), design, power=power)
    return replace(
        found,
        n_pilot=len(pilot),
        optimistic_n=optimistic,
        pilot_confidence=confidence,
        warning=NEW_ROWS_WARNING,
        _limit=pilot.limit,
    )
