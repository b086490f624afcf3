"""Plots of results. Each draws numbers already computed, takes ``ax=`` and returns the axes."""
