"""Samples so much alike that one of them is likely, so no fixed function can split them fairly."""

from functools import partial

import numpy as np

from rejectbounds import Certificate, certify
from rejectbounds._simulation.design import Design, as_by_default
from rejectbounds._simulation.truth import Outcome

from ._served import Served

SIZES = (90,)  # patients
VISITS = 10
SORTED_ROWS = 46
SORTED_ERROR, SORTED_CAP = 0.1001, 0.1
CAP = 0.099  # one of each patient's rows is wrong


def trial(design: Design, n: int, rng: np.random.Generator) -> list[Outcome]:
    y = np.sort(rng.random(SORTED_ROWS) < SORTED_ERROR).astype(int)
    by_class = partial(
        certify,
        y,
        np.ones(len(y)),
        y_pred=0 * y,
        classes=[0, 1],
        max_error=SORTED_CAP,
        family="class_threshold",
        confidence=design.confidence,
    )
    patient, visit = np.divmod(np.arange(n * VISITS), VISITS)
    by_patient = partial(
        certify,
        scores=np.ones(len(visit)),
        correct=visit > 0,
        groups=patient,
        max_error=CAP,
        confidence=design.confidence,
    )
    return [
        _outcome("a few sorted rows", as_by_default(by_class, rng), SORTED_ERROR),
        _outcome("patients who are all alike", as_by_default(by_patient, rng), 1 / VISITS),
    ]


def control(n: int, rng: np.random.Generator) -> list[Outcome]:
    correct = np.arange(n * VISITS) % VISITS > 0
    certificate = certify(scores=np.ones(n), correct=correct[1::VISITS], max_error=CAP, rng=rng)
    return [_outcome("the same row of every patient", certificate, 1 / VISITS)]


def _outcome(method: str, certificate: Certificate, error: float) -> Outcome:
    answered = np.array([certificate.n_accepted > 0])
    served = Served(np.array([error]), np.array([0]), answered)
    return served.outcome(method, certificate.family, certificate)
