"""Plots of results. Each draws numbers already computed, takes ``ax=`` and returns the axes."""

from ._curves import error_reject, risk_coverage, split_law

__all__ = [
    "error_reject",
    "risk_coverage",
    "split_law",
]
