"""Right or wrong at four sites, of which one is small and one is just above the cap throughout."""

from dataclasses import replace
from typing import Any

import numpy as np

from reject_geometry._common.arrays import Ints, Mask
from rejectbounds import Certificate, certify
from rejectbounds._simulation.design import Design
from rejectbounds._simulation.truth import Outcome

from ._served import Served

SIZES = (2000,)
CAP = 0.1
KINDS_AT_SITE = (100, 50, 10, 40)
SITE = np.repeat(np.arange(4), KINDS_AT_SITE)
SCORE = np.concatenate([np.linspace(1, 0, kinds) for kinds in KINDS_AT_SITE])
ERROR = np.where(SITE == 3, CAP + 0.0001, 0.01 + (0.2 + 0.3 * SITE) * (1 - SCORE) ** 2)
CLAIMS: dict[str, dict[str, Any]] = {
    "max_error": {"max_error": CAP},
    "max_reject": {"max_reject": 0.4},
}


def trial(design: Design, n: int, rng: np.random.Generator) -> list[Outcome]:
    rows, correct = _draw(n, rng)
    outcomes = []
    for method, goal in CLAIMS.items():
        given: dict[str, Any] = {"scores": SCORE[rows], "correct": correct, **goal}
        given["confidence"] = design.confidence
        for_all = certify(**given)
        served = Served(ERROR, SITE, for_all.accepts(SCORE))
        outcomes.append(served.outcome(f"{method}, right or wrong", "threshold", for_all))
        by_site = certify(**given, segments=SITE[rows])
        answered = by_site.accepts(SCORE, segments=SITE)
        outcomes.append(_at_each_site(f"{method}, by segment", by_site, answered))
    return outcomes


def control(n: int, rng: np.random.Generator) -> list[Outcome]:
    rows, correct = _draw(n, rng)
    for_all = certify(scores=SCORE[rows], correct=correct, max_error=CAP)
    misread = replace(for_all, _parts=dict.fromkeys(range(len(KINDS_AT_SITE)), for_all._first))
    return [_at_each_site("one promise read as each segment's", misread, for_all.accepts(SCORE))]


def _draw(n: int, rng: np.random.Generator) -> tuple[Ints, Mask]:
    rows = rng.integers(len(SCORE), size=n)
    return rows, rng.random(n) >= ERROR[rows]


def _at_each_site(method: str, certificate: Certificate, answered: Mask) -> Outcome:
    """A claim about a site is judged as one about a predicted class is: on its own rows."""
    parts = {
        site: replace(part, claims=tuple(replace(it, predicted=site) for it in part.claims))
        for site, part in certificate._parts.items()
    }
    served = Served(ERROR, SITE, answered)
    return served.outcome(method, "threshold", replace(certificate, _parts=parts))
