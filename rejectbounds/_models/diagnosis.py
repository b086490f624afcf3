"""A two-class model as a diagnostic test, whose marker is the strength of the positive class."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reject_geometry._common.arrays import Floats, Ints, Mask

from .._certify.certificate import Certificate
from .._claims import CUTOFF_CLAIMS as CLAIMS
from .._core.diagnoses import diagnoses
from .._core.kinds.marker import as_marker
from .._core.labels import Label
from .._rejectors import cutoffs
from .._rejectors.cutoffs import INDETERMINATE, NEGATIVE, POSITIVE

OWN_CLAIMS = tuple(name for name, claim in CLAIMS.items() if claim.rules_out is not None)
SETTINGS = (*CLAIMS, "positive", "prevalence", "indeterminate")
_WHEN_NOT_GIVEN = {"indeterminate": "included", "family": "threshold"}


def asks_for_test(settings: Mapping[str, Any]) -> bool:
    return any(settings[name] is not None for name in OWN_CLAIMS)


def given(settings: Mapping[str, Any], *names: str) -> list[str]:
    return [
        name
        for name in names
        if settings[name] is not None
        and not (name in _WHEN_NOT_GIVEN and settings[name] == _WHEN_NOT_GIVEN[name])
    ]


def refuse_without_test(settings: Mapping[str, Any], *names: str) -> None:
    if idle := given(settings, *names):
        raise ValueError(f"{idle[0]} is for a diagnostic test: give one of {', '.join(OWN_CLAIMS)}")


def arguments_of_test(
    settings: Mapping[str, Any], classes: NDArray[Any], apart: tuple[str, ...]
) -> dict[str, Any]:
    """For `diagnostic.certify`. The settings named in ``apart`` must not have been given."""
    if others := given(settings, *apart):
        claim = given(settings, *OWN_CLAIMS)[0]
        raise ValueError(f"{others[0]} has no proof together with {claim}: give one of them")
    if len(classes) != 2:
        raise ValueError(f"a diagnostic test needs two classes, got {len(classes):,}")
    _, positive, _ = diagnoses(classes, settings["positive"], len(classes))
    return {name: settings[name] for name in SETTINGS} | {
        "positive": positive,
        "direction": "rising",
    }


def marker_of(scores: Floats, classes: NDArray[Any], positive: Label) -> Floats:
    return as_marker(scores[:, classes.tolist().index(positive)])


def results_of(test: Certificate, marker: Floats, segments: Any = None) -> Ints:
    """A model's own marker needs no check of its units, which a single row could fail."""
    rule = test.rejector
    return cutoffs.results_of(rule._answers(rule._rows(marker, None), segments))


def answers(
    results: Ints, y_pred: NDArray[Any], classes: NDArray[Any], positive: Label
) -> tuple[NDArray[Any], Mask]:
    """The test's answers as classes, and the rows that have one. Others keep their prediction."""
    ill = classes.tolist().index(positive)
    labels = np.searchsorted(classes, y_pred)
    labels[results == POSITIVE] = ill
    labels[results == NEGATIVE] = 1 - ill
    return classes[labels], results != INDETERMINATE
