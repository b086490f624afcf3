"""A frozen rule on a long stream whose true error is at its cap, or just above."""

from functools import cache

import numpy as np

from rejectbounds import Certificate, Monitor, certify, validate
from rejectbounds._simulation.design import Design
from rejectbounds._simulation.truth import HELD, VIOLATED, Outcome

SIZES = (100_000,)
CAP = 0.02
JUST_ABOVE = 0.02001
BETWEEN_PEEKS = 200
# Each peek is a test of its own, so at this level enough of them err to catch it in a few trials.
PEEKING_CONFIDENCE = 0.8


def trial(design: Design, n: int, rng: np.random.Generator) -> list[Outcome]:
    certificate = _certificate(design.confidence)
    scores = np.ones(n)
    draws = rng.random(n)
    above = draws >= JUST_ABOVE
    fixed = validate(certificate, scores=scores, correct=above)
    sequential = validate(certificate, scores=scores, correct=above, sequential=True)
    monitor = Monitor(certificate).update(scores=scores, correct=draws >= CAP)
    is_wrong = {
        "validate": bool(fixed),
        "validate, sequential": bool(sequential),
        "Monitor": monitor.alarm,
    }
    return [_outcome(method, design.confidence, wrong) for method, wrong in is_wrong.items()]


def control(n: int, rng: np.random.Generator) -> list[Outcome]:
    """The test of fixed size, run again after every 200 labels until it confirms."""
    correct = rng.random(n) >= JUST_ABOVE
    sizes = np.arange(BETWEEN_PEEKS, n + 1, BETWEEN_PEEKS)
    # Only the most promising peek is run. If it confirms, then peeking does.
    shortfall = (CAP * sizes - np.cumsum(~correct)[sizes - 1] - 0.5) / np.sqrt(sizes)
    size = sizes[shortfall.argmax()]
    certificate = _certificate(PEEKING_CONFIDENCE)
    result = validate(certificate, scores=np.ones(size), correct=correct[:size])
    return [_outcome("peeking every 200 labels", PEEKING_CONFIDENCE, bool(result))]


@cache
def _certificate(confidence: float) -> Certificate:
    """It accepts every row of the stream."""
    flawless = np.ones(4999, bool)
    return certify(scores=np.ones(4999), correct=flawless, max_error=CAP, confidence=confidence)


def _outcome(method: str, confidence: float, is_wrong: bool) -> Outcome:
    return Outcome(method, "threshold", round(1 - confidence, 15), VIOLATED if is_wrong else HELD)
