"""Simulation: worlds whose true risks are known, the audit of the bounds, and the split."""
