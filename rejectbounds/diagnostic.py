"""A marker with two cut-offs, whose results are negative, indeterminate or positive."""

from ._diagnostic.certificate import DiagnosticCertificate
from ._diagnostic.certify import certify
from ._planning.diagnostic.pilot import plan_from_pilot
from ._planning.diagnostic.plan import DiagnosticPlan
from ._planning.diagnostic.planner import plan

__all__ = ["DiagnosticCertificate", "DiagnosticPlan", "certify", "plan", "plan_from_pilot"]
