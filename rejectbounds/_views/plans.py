"""Planned studies."""

from reject_geometry._common.blocks import View

from .._planning.plan import Plan
from .._report.plan import SIZES, page
from .pages import of_page


def plan_view(plan: Plan) -> View:
    if plan.n is None:
        return of_page(page(plan), "No plan: the aim may be out of reach")
    basis = "estimated from a pilot, and no guarantee" if plan.is_estimate else "on assumed rates"
    headline = f"A plan for {plan.n:,} {plan._unit}, {basis}"
    return of_page(page(plan), headline, SIZES, proviso=plan.warning or plan.assumption)
