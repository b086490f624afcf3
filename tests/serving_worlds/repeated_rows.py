"""Rows sorted by patient. One draw decides all of a patient's errors, and hard ones come less."""

from typing import Any, NamedTuple

import numpy as np

from reject_geometry._common.arrays import Floats, Ints
from rejectbounds import certify
from rejectbounds._simulation.design import Design
from rejectbounds._simulation.truth import HELD, VIOLATED, Outcome
from rejectbounds.diagnostic import certify as certify_test

from ._served import Served

SIZES = (10_500,)  # on average, from 1,500 patients
CAP = 0.1
VISITS = np.array([12, 2])  # of an easy patient, and of a hard one
LEVELS, OFFSETS = 50, 3
# The kinds of row, all equally likely as a random row of a new patient.
IS_HARD, _LEVEL, _OFFSET = np.indices((2, LEVELS, OFFSETS)).reshape(3, -1)
SCORE = 1 - (_LEVEL + _OFFSET) / (LEVELS + OFFSETS)
ERROR = (0.01 + 0.3 * (1 - SCORE) ** 2) * (1 + 2 * IS_HARD)
# For the diagnostic test, an error is a case, and the marker is higher in easy patients.
MARKER = 1 - SCORE - 0.1 * IS_HARD
MIN_SENSITIVITY = 0.8


class Visits(NamedTuple):
    patient: Ints
    kind: Ints
    luck: Floats  # the patient's; a row is wrong if this is below its chance of an error


def trial(design: Design, n: int, rng: np.random.Generator) -> list[Outcome]:
    visits = _draw(n, rng)
    wrong = visits.luck < ERROR[visits.kind]
    loss = np.where(wrong, 1, 0.1 * rng.random(len(wrong)))
    mean_loss = ERROR + 0.05 * (1 - ERROR)
    outcomes = []
    for method in ("one_row", "all_rows"):
        given: dict[str, Any] = {"groups": visits.patient, "group_method": method, "rng": rng}
        given["confidence"] = design.confidence
        of_errors = given | {"correct": ~wrong, "max_error": CAP}
        of_losses = given | {"loss": loss, "max_loss": CAP + 0.05}
        outcomes.append(_outcome(f"max_error, {method}", visits, ERROR, of_errors))
        outcomes.append(_outcome(f"max_loss, {method}", visits, mean_loss, of_losses))
    return [*outcomes, _diagnostic(visits, design, rng)]


def control(n: int, rng: np.random.Generator) -> list[Outcome]:
    visits = _draw(n, rng)
    goal = {"correct": visits.luck >= ERROR[visits.kind], "max_error": CAP}
    return [_outcome("repeated rows taken as independent", visits, ERROR, goal)]


def _draw(n: int, rng: np.random.Generator) -> Visits:
    n_patients = round(n / VISITS.mean())
    is_hard = rng.integers(2, size=n_patients)
    level = rng.integers(LEVELS, size=n_patients)
    patient = np.repeat(np.arange(n_patients), VISITS[is_hard])
    offset = rng.integers(OFFSETS, size=len(patient))
    kind = np.ravel_multi_index((is_hard[patient], level[patient], offset), (2, LEVELS, OFFSETS))
    return Visits(patient, kind, rng.random(n_patients)[patient])


def _outcome(method: str, visits: Visits, mean_loss: Floats, goal: dict[str, Any]) -> Outcome:
    certificate = certify(scores=SCORE[visits.kind], **goal)
    served = Served(mean_loss, IS_HARD, certificate.accepts(SCORE))
    return served.outcome(method, "threshold", certificate)


def _diagnostic(visits: Visits, design: Design, rng: np.random.Generator) -> Outcome:
    test = certify_test(
        visits.luck < ERROR[visits.kind],
        MARKER[visits.kind],
        min_sensitivity=MIN_SENSITIVITY,
        groups=visits.patient,
        confidence=design.confidence,
        rng=rng,
    )
    outcome = Outcome("min_sensitivity, one_row", None, design.delta, HELD, vacuous=not test)
    if not test:
        return outcome
    missed = float(np.average(test.decide(MARKER) == "negative", weights=ERROR))
    allowed = 1 - MIN_SENSITIVITY
    status = VIOLATED if missed > allowed else HELD
    return outcome._replace(status=status, bound=allowed, truth=missed, truth_error=0.0)
