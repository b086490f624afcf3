"""Risk guarantees for classifiers that may refuse to answer."""

from ._certify.certificate import Certificate, DecisionTable
from ._certify.certify import certify
from ._curves import ErrorRejectCurve, RiskCoverageCurve, error_reject_curve, risk_coverage_curve
from ._rejector import Rejector, fit_rejector, rejector_vc_dimension
from ._risk import Losses, Risks, chow_reject_cost, chow_threshold, decisions, losses, risks
from ._vc.bound import VapnikBound, epsilon_r_as_printed, vapnik_bound
from ._vc.dimension import classifier_vc_dimension
from ._vc.split import SampleSize, Split, optimal_split, required_samples, tightest_split
from ._vc.split_law import SplitLaw, fit_split_law

__all__ = [
    "Certificate",
    "DecisionTable",
    "ErrorRejectCurve",
    "Losses",
    "Rejector",
    "RiskCoverageCurve",
    "Risks",
    "SampleSize",
    "Split",
    "SplitLaw",
    "VapnikBound",
    "certify",
    "chow_reject_cost",
    "chow_threshold",
    "classifier_vc_dimension",
    "decisions",
    "epsilon_r_as_printed",
    "error_reject_curve",
    "fit_rejector",
    "fit_split_law",
    "losses",
    "optimal_split",
    "rejector_vc_dimension",
    "required_samples",
    "risk_coverage_curve",
    "risks",
    "tightest_split",
    "vapnik_bound",
]
