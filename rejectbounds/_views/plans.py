"""Planned studies."""

from reject_geometry._common.blocks import View

from .._planning.diagnostic.plan import DiagnosticPlan
from .._planning.pilot import PilotPlan
from .._planning.plan import Plan
from .._planning.resampled_plan import ResampledPlan
from .._report import diagnostic_plan
from .._report import plan as of_plan
from .pages import of_page

_SIZES = ("Rows", "Patients")


def plan_view(plan: Plan | ResampledPlan) -> View:
    is_estimate = isinstance(plan, ResampledPlan) or plan.is_estimate
    headline = _headline(plan.n, "patients" if plan.grouped else "rows", is_estimate)
    return of_page(of_plan.page(plan), headline, *_SIZES, proviso=plan.assumption)


resampled_plan_view = plan_view


def pilot_plan_view(pilot: PilotPlan) -> View:
    if pilot.plan is None:
        return of_page(of_plan.page(pilot), "No plan: the aim may be out of reach")
    headline = _headline(pilot.plan.n, "new patients" if pilot.grouped else "new rows", True)
    return of_page(of_plan.page(pilot), headline, *_SIZES, proviso=pilot.warning)


def diagnostic_plan_view(plan: DiagnosticPlan) -> View:
    headline = _headline(plan.n, "patients", plan.is_estimate)
    return of_page(diagnostic_plan.page(plan), headline, *_SIZES, proviso=plan.assumption)


def _headline(n: int, unit: str, is_estimate: bool) -> str:
    basis = "estimated from a pilot, and no guarantee" if is_estimate else "on assumed rates"
    return f"A plan for {n:,} {unit}, {basis}"
