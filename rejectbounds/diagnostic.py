"""A marker with two cut-offs, whose results are negative, indeterminate or positive."""

from ._certify.diagnostic import certify
from ._planning.diagnostic.from_pilot import plan_from_pilot
from ._planning.diagnostic.from_rates import plan

__all__ = ["certify", "plan", "plan_from_pilot"]
