"""The fields of a saved model. Their names are the format, as in `fields`."""

import numpy as np

from reject_geometry import PrototypeModel

from ..._core.checks.features import Extent
from ..._models.encoding import Column, Encoding
from ..._models.novelty import Novelty
from ..._models.scaled_model import ScaledModel
from .diagnostic import of_test, to_test
from .document import Content
from .fields import as_label, as_numbers, of_certificate, picked, to_certificate

_OF_COLUMN = ("name", "fill", "categories", "low", "high", "step", "most_gaps")
_OF_EXTENT = ("least", "greatest", "low", "high", "variation")
_OF_NOVELTY = (
    "centers",
    "owners",
    "scale",
    "axes",
    "gains",
    "weights",
    "cut",
    "false_alarm",
    "n_held_out",
)


def of_model(model: PrototypeModel) -> Content:
    return {
        "labels": [as_label(label) for label in model.labels],
        "prototypes": model.prototypes.tolist(),
        "omega": model.omega.tolist(),
    }


def to_model(content: Content) -> PrototypeModel:
    return PrototypeModel(content["prototypes"], content["labels"], content["omega"])


def of_scaled_model(scaled: ScaledModel) -> Content:
    certificate = scaled.certificate
    theta = scaled.theta
    novelty = scaled.novelty
    return {
        "feature_names": scaled.feature_names,
        "theta": as_numbers(theta) if isinstance(theta, tuple) else theta,
        "center": scaled.center.tolist(),
        "scale": scaled.scale.tolist(),
        **of_model(scaled.model),
        "certificate": None if certificate is None else of_certificate(certificate),
        "test": None if scaled.test is None else of_test(scaled.test),
        "encoding": scaled.encoding and list(map(_of_column, scaled.encoding.columns)),
        "novelty": novelty and {n: np.asarray(getattr(novelty, n)).tolist() for n in _OF_NOVELTY},
        "rejects_novel": scaled.rejects_novel,
        "limits": scaled.limits and as_numbers(scaled.limits),
    }


def to_scaled_model(content: Content) -> ScaledModel:
    theta, columns, novelty, limits = map(content.get, ("theta", "encoding", "novelty", "limits"))
    return ScaledModel(
        to_model(content),
        **{name: content[name] for name in ("feature_names", "center", "scale")},
        theta=list(map(float, theta)) if isinstance(theta, list) else content["theta"],
        certificate=content["certificate"] and to_certificate(content["certificate"]),
        test=to_test(content["test"]) if content.get("test") else None,
        encoding=Encoding(tuple(map(_to_column, columns))) if columns else None,
        novelty=Novelty(**{name: novelty[name] for name in _OF_NOVELTY}) if novelty else None,
        rejects_novel=content.get("rejects_novel", False),
        limits=(float(limits[0]), float(limits[1])) if limits else None,
    )


def _of_column(column: Column) -> Content:
    extent = column.extent and picked(column.extent, ("n", *_OF_EXTENT))
    return picked(column, _OF_COLUMN) | {"extent": extent}


def _to_column(saved: Content) -> Column:
    saved = {"most_gaps": 1.0} | saved
    values = {name: saved[name] for name in _OF_COLUMN}
    values["categories"] = tuple(saved["categories"])
    if extent := saved.get("extent"):
        values["extent"] = Extent(int(extent["n"]), *(float(extent[it]) for it in _OF_EXTENT))
    return Column(**values)
