"""Populations whose true risks are known, for `rejectbounds.audit` and `simulate_split`."""

from ._simulation.mixture import GaussianMixture
from ._simulation.presets import NAMES, multimodal, named, several_classes, two_gaussians
from ._simulation.world import Population, World

__all__ = [
    "NAMES",
    "GaussianMixture",
    "Population",
    "World",
    "multimodal",
    "named",
    "several_classes",
    "two_gaussians",
]
