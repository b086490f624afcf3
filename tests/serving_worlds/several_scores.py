"""The best of eight confidences, of which one tells errors apart, or none does."""

import numpy as np

from reject_geometry._common.arrays import Floats
from rejectbounds import Certificate, certify
from rejectbounds._simulation.design import Design
from rejectbounds._simulation.truth import Outcome

from ._served import Served

SIZES = (1000,)
CAP = 0.1
KINDS = 211  # a prime, so that each stride puts the kinds of row in another order
STRIDES = (1, 13, 29, 47, 64, 81, 97, 151)
SCORES = {f"stride {it}": 1 - np.arange(KINDS) * it % KINDS / KINDS for it in STRIDES}
ERRORS = {
    "one good score": 0.01 + 0.5 * np.linspace(0, 1, KINDS) ** 2,
    "every score just false": np.full(KINDS, CAP + 0.0001),
}


def trial(design: Design, n: int, rng: np.random.Generator) -> list[Outcome]:
    outcomes = []
    for method, error in ERRORS.items():
        certificate = _certify(error, n, design.confidence, rng)
        outcomes.append(_outcome(method, error, certificate, SCORES))
    return outcomes


def control(n: int, rng: np.random.Generator) -> list[Outcome]:
    error = ERRORS["one good score"]
    certificate = _certify(error, n, 0.95, rng)
    chosen, runner_up, *_ = certificate.scores_compared
    return [_outcome("another score served", error, certificate, {chosen: SCORES[runner_up]})]


def _certify(error: Floats, n: int, confidence: float, rng: np.random.Generator) -> Certificate:
    rows = rng.integers(KINDS, size=n)
    scores = {name: score[rows] for name, score in SCORES.items()}
    loss = (rng.random(n) < error[rows]).astype(float)  # a failed error cap takes far longer
    return certify(scores=scores, loss=loss, max_loss=CAP, confidence=confidence)


def _outcome(
    method: str, error: Floats, certificate: Certificate, scores: dict[str, Floats]
) -> Outcome:
    answered = certificate.accepts(scores[certificate.scores_compared[0]])
    served = Served(error, np.zeros(KINDS, np.intp), answered)
    return served.outcome(method, "threshold", certificate)
