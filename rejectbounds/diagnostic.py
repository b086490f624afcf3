"""A marker with two cut-offs, whose results are negative, indeterminate or positive."""

from ._diagnostic.certificate import DiagnosticCertificate
from ._diagnostic.certify import certify
from ._planning.diagnostic.from_pilot import plan_from_pilot
from ._planning.diagnostic.from_rates import plan

__all__ = ["DiagnosticCertificate", "certify", "plan", "plan_from_pilot"]
