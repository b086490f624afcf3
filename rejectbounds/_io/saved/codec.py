"""Results as JSON values, and back.

A dataclass is saved as its class's name and its fields. Those names are the format: before you
change one, raise the version and extend `upgrade`.
"""

import dataclasses
import math
from typing import Any

import numpy as np

from reject_geometry import PrototypeModel

from ..._certify.certificate import Certificate
from ..._certify.part import Part, Weighted
from ..._certify.table import DecisionTable
from ..._claims import CLAIMS, CUTOFF_CLAIMS
from ..._claims._result import ClaimResult
from ..._core.budget import Share
from ..._core.checks import Finding
from ..._core.checks.features import Extent
from ..._core.checks.units import Spread
from ..._core.judge import Judge
from ..._core.kinds import KINDS
from ..._models.encoding import Column, Encoding
from ..._models.novelty import Novelty
from ..._models.scaled_model import ScaledModel
from ..._rejectors.cutoffs import Cutoffs
from ..._rejectors.rejector import Rejector

_RESULTS = (
    *(Certificate, Part, Weighted, DecisionTable, ClaimResult, Share, Finding, Judge),
    *(Rejector, Cutoffs, Spread),
    *(PrototypeModel, ScaledModel, Encoding, Column, Extent, Novelty),
)


def encoded(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray):
        return {"array": encoded(value.tolist()), "shape": value.shape}
    if isinstance(value, tuple | list):
        return [encoded(item) for item in value]
    if isinstance(value, dict):  # the keys of a JSON object would turn every label into text
        return {"pairs": encoded(list(value.items()))}
    if dataclasses.is_dataclass(value):
        fields = {key: encoded(getattr(value, name)) for key, name in _fields(type(value)).items()}
        return {"type": type(value).__name__} | fields
    raise ValueError(f"labels must be text, ints, floats or booleans to be saved, got {value!r}")


def decoded(saved: Any) -> Any:
    """Only the classes listed here are ever made."""
    if isinstance(saved, list):
        return tuple(map(decoded, saved))
    if not isinstance(saved, dict):
        return saved
    if "float" in saved:
        return float(saved["float"])
    if "array" in saved:
        return np.array(decoded(saved["array"])).reshape(saved["shape"])
    if "pairs" in saved:
        return dict(decoded(saved["pairs"]))
    kind = _class_named(saved["type"])
    names = _fields(kind)
    return kind(**{names[key]: decoded(it) for key, it in saved.items() if key != "type"})


def _fields(kind: type) -> dict[str, str]:
    return {it.name.lstrip("_"): it.name for it in dataclasses.fields(kind) if it.init}


def _class_named(name: str) -> type:
    for kind in (*_RESULTS, *KINDS.values(), *CLAIMS.values(), *CUTOFF_CLAIMS.values()):
        if kind.__name__ == name:
            return kind
    raise ValueError(f"this release does not know the claim or result {name!r}")
