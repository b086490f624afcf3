"""Risk guarantees for classifiers that may refuse to answer."""

import importlib as _importlib
import typing as _typing

from ._certify.certificate import Certificate, DecisionTable
from ._certify.certify import certify
from ._curves import ErrorRejectCurve, RiskCoverageCurve, error_reject_curve, risk_coverage_curve
from ._planning.pilot import PilotPlan, plan_from_pilot
from ._planning.plan import Plan
from ._planning.planner import plan_for_size, plan_validation
from ._rejector import Rejector, fit_rejector, rejector_vc_dimension
from ._risk import Losses, Risks, chow_reject_cost, chow_threshold, decisions, losses, risks
from ._vc.bound import VapnikBound, epsilon_r_as_printed, vapnik_bound
from ._vc.dimension import classifier_vc_dimension
from ._vc.split import SampleSize, Split, optimal_split, required_samples, tightest_split
from ._vc.split_law import SplitLaw, fit_split_law

if _typing.TYPE_CHECKING:
    from . import plots as plots
    from . import symbolic as symbolic
    from . import worlds as worlds
    from ._classifier import RejectClassifier, cost_scorer
    from ._saved import ScaledModel, load, save
    from ._simulation.audit import audit
    from ._simulation.cells import Audit, AuditCell
    from ._simulation.repeated import RepeatedSplits, SplitFit, repeated_splits
    from ._simulation.split import simulate_split
    from ._simulation.split_result import SplitChoice, SplitSimulation
    from ._study import FamilyResult, Study, study

# These load scikit-learn, matplotlib or sympy, so they wait until they are used.
_LAZY = {
    "ScaledModel": "._saved",
    "load": "._saved",
    "save": "._saved",
    "RejectClassifier": "._classifier",
    "cost_scorer": "._classifier",
    "audit": "._simulation.audit",
    "Audit": "._simulation.cells",
    "AuditCell": "._simulation.cells",
    "repeated_splits": "._simulation.repeated",
    "RepeatedSplits": "._simulation.repeated",
    "SplitFit": "._simulation.repeated",
    "simulate_split": "._simulation.split",
    "SplitChoice": "._simulation.split_result",
    "SplitSimulation": "._simulation.split_result",
    "study": "._study",
    "Study": "._study",
    "FamilyResult": "._study",
}
_LAZY_MODULES = ("plots", "symbolic", "worlds")

__all__ = [
    "Audit",
    "AuditCell",
    "Certificate",
    "DecisionTable",
    "ErrorRejectCurve",
    "FamilyResult",
    "Losses",
    "PilotPlan",
    "Plan",
    "RejectClassifier",
    "Rejector",
    "RepeatedSplits",
    "RiskCoverageCurve",
    "Risks",
    "SampleSize",
    "ScaledModel",
    "Split",
    "SplitChoice",
    "SplitFit",
    "SplitLaw",
    "SplitSimulation",
    "Study",
    "VapnikBound",
    "audit",
    "certify",
    "chow_reject_cost",
    "chow_threshold",
    "classifier_vc_dimension",
    "cost_scorer",
    "decisions",
    "epsilon_r_as_printed",
    "error_reject_curve",
    "fit_rejector",
    "fit_split_law",
    "load",
    "losses",
    "optimal_split",
    "plan_for_size",
    "plan_from_pilot",
    "plan_validation",
    "rejector_vc_dimension",
    "repeated_splits",
    "required_samples",
    "risk_coverage_curve",
    "risks",
    "save",
    "simulate_split",
    "study",
    "tightest_split",
    "vapnik_bound",
]


def __getattr__(name: str) -> _typing.Any:
    if name in _LAZY_MODULES:
        return _importlib.import_module(f".{name}", __name__)
    if name in _LAZY:
        return getattr(_importlib.import_module(_LAZY[name], __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_LAZY_MODULES]
