"""Prototype classifiers and the geometry of their rejects."""
