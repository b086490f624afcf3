"""Confidences 0.5, 0.6, …, 1.0, certified in float64, saved, reloaded and served in float32."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from rejectbounds import Certificate, certify, load, save
from rejectbounds._simulation.certificates import requests
from rejectbounds._simulation.design import Design
from rejectbounds._simulation.truth import Outcome

from ._served import Served, without_margin

SIZES = (3000,)
# Each claim accepts 0.9 and 1.0, and is false if 0.8, which float32 rounds up, comes in too.
CLAIMS = {"reject_cost": 0.1, "max_reject": 0.72, "max_error": 0.05}
PLANNED_COVERAGE = 0.3
CONFIDENCE = np.tile([0.5, 0.6, 0.7, 0.8, 0.9, 1.0], 2)
ERROR = np.tile([0.5, 0.4, 0.35, 0.3, 0.04, 0.01], 2)
PREDICTED = np.repeat([0, 1], 6)
PROBABILITIES = np.where(PREDICTED[:, None] == [0, 1], CONFIDENCE[:, None], 1 - CONFIDENCE[:, None])


def trial(design: Design, n: int, rng: np.random.Generator) -> list[Outcome]:
    rows, y = _draw(n, rng)
    design = replace(design, claims=design.claims | CLAIMS)
    outcomes = []
    for method, family, goal in requests(design, 2, PLANNED_COVERAGE):
        scores = CONFIDENCE if family in ("threshold", "class_threshold") else PROBABILITIES
        certificate = certify(
            y, scores[rows], y_pred=PREDICTED[rows], family=family, rng=rng, **goal
        )
        outcomes.append(_served(method, family, certificate, scores))
    return outcomes


def control(n: int, rng: np.random.Generator) -> list[Outcome]:
    rows, y = _draw(n, rng)
    sound = certify(y, CONFIDENCE[rows], y_pred=PREDICTED[rows], max_error=CLAIMS["max_error"])
    faulty = without_margin(sound, CONFIDENCE)
    return [_served("no margin, in float32", "threshold", faulty, CONFIDENCE)]


def _draw(n: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    rows = rng.integers(len(ERROR), size=n)
    return rows, PREDICTED[rows] ^ (rng.random(n) < ERROR[rows])


def _served(method: str, family: str, certificate: Certificate, scores: np.ndarray) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "certificate.json")
        save(certificate, path)
        reloaded = load(path)
    answered = reloaded.accepts(scores.astype(np.float32), PREDICTED)
    return Served(ERROR, PREDICTED, answered).outcome(method, family, reloaded)
