"""The one way from claims and assumptions to a `Plan`. The public planners only prepare them."""

from dataclasses import asdict
from typing import Any

from reject_geometry._common.progress import progress

from .design import Design
from .plan import Plan
from .study import Assumed, Study

POWER = 0.9


@progress("Planning")
def plan(
    claims: Any, assumed: Assumed, design: Design, *, n: Any = None, power: float | None = POWER
) -> Plan:
    """The size that has this ``power``, or with ``n`` the power that this size has.

    The ``claims`` and ``n`` are of the kind that the assumptions' `Study` takes.
    """
    return plan_of(assumed.study(claims, design), n=n, power=power)


def plan_of(study: Study, *, n: Any = None, power: float | None = POWER) -> Plan:
    power = None if power is None else study.checked_power(power)
    if n is not None:
        sizes = study.given(n)
    else:
        sizes = study.at_expected_values() if power is None else study.needed(power)
    reached = study.power(sizes)
    return Plan(
        **asdict(sizes),
        **asdict(study.design),
        **study.facts(),
        power=power if reached is None else reached,
        target_power=power,
        _study=study,
    )
