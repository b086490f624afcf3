"""Prototype classifiers and the geometry of their rejects."""

import importlib as _importlib
import typing as _typing

from reject_geometry._attributions import Attributions
from reject_geometry._balls import Ball, accept_ball, pole_offsets
from reject_geometry._counterfactual import Counterfactuals
from reject_geometry._experiments.perturbations import (
    FeatureProfile,
    PerturbationTable,
    RejectShares,
    feature_profile,
    perturbation_table,
)
from reject_geometry._experiments.projection import Projection, projection
from reject_geometry._experiments.regions import Regions, regions
from reject_geometry._experiments.thresholds import KindsByThreshold, kinds_by_threshold
from reject_geometry._explain import Explanation
from reject_geometry._model import PrototypeModel
from reject_geometry._verify import verify
from reject_geometry._verify.results import Check, Counterexample, Verification

if _typing.TYPE_CHECKING:
    from reject_geometry import symbolic as symbolic
    from reject_geometry._gmlvq.estimator import GMLVQ

__all__ = [
    "GMLVQ",
    "Attributions",
    "Ball",
    "Check",
    "Counterexample",
    "Counterfactuals",
    "Explanation",
    "FeatureProfile",
    "KindsByThreshold",
    "PerturbationTable",
    "Projection",
    "PrototypeModel",
    "Regions",
    "RejectShares",
    "Verification",
    "accept_ball",
    "feature_profile",
    "kinds_by_threshold",
    "perturbation_table",
    "pole_offsets",
    "projection",
    "regions",
    "verify",
]


def __getattr__(name: str) -> _typing.Any:
    # These load scikit-learn or sympy, so they wait until they are used.
    if name == "GMLVQ":
        return _importlib.import_module("reject_geometry._gmlvq.estimator").GMLVQ
    if name == "symbolic":
        return _importlib.import_module("reject_geometry.symbolic")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "symbolic"]
