"""Plots of results. Each draws numbers already computed, takes ``ax=`` and returns the axes."""

from ._curves import error_reject, risk_coverage, split_law
from ._style import KIND_COLORS, SERIES_COLORS

__all__ = [
    "KIND_COLORS",
    "SERIES_COLORS",
    "error_reject",
    "risk_coverage",
    "split_law",
]
