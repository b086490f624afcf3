"""Every claim of a diagnostic test, with ties, a detection limit and very few cases."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rejectbounds._simulation.design import Design
from rejectbounds._simulation.truth import Outcome
from rejectbounds.diagnostic import certify

from ._clinics import Clinic, judged

SIZES = (1000,)
FEW_CASES = 30  # 29 is the least that proves a sensitivity of 90%
VISITS = 5
SMOOTH = Clinic.binormal(np.linspace(-3, 5, 801), 2, 0.3)
TIED = Clinic.binormal(np.linspace(-2.7, 4.5, 25), 2, 0.3)
DETECTION_LIMIT = Clinic.binormal(np.linspace(0.2, 5, 481), 2, 0.3)  # 58% of controls are under it
FALLING = replace(SMOOTH, values=-SMOOTH.values)
RARE = replace(DETECTION_LIMIT, prevalence=0.05)
# From either end, the predictive value falls under 90%, recovers and falls again.
_RISK = np.repeat([0.01, 0.5, 0.01, 0.2, 0.8, 0.99, 0.5, 0.99], [40, 10, 30, 30, 30, 30, 10, 40])
WAVY = Clinic(np.arange(220.0), (1 - _RISK) / (1 - _RISK).sum(), _RISK / _RISK.sum(), _RISK.mean())
SITES = {"north": SMOOTH, "south": Clinic.binormal(SMOOTH.values, 1.2, 0.3), "west": TIED}

RATES = {"min_sensitivity": 0.9, "min_specificity": 0.9}
PREDICTIVE = {"min_npv": 0.9, "min_ppv": 0.9}
ALL = RATES | {"min_npv": 0.9, "min_ppv": 0.7, "max_reject": 0.35}
EXCLUDED = {"indeterminate": "excluded"}
AT_RARE = {"min_npv": 0.99, "min_ppv": 0.25, "prevalence": RARE.prevalence}
COHORTS: dict[str, tuple[Clinic, dict[str, Any]]] = {
    "sensitivity, detection limit": (DETECTION_LIMIT, {"min_sensitivity": 0.93}),
    "specificity, falling marker": (FALLING, {"min_specificity": 0.9}),
    "sensitivity and specificity": (SMOOTH, RATES),
    "both among the answered, ties": (TIED, dict.fromkeys(RATES, 0.8) | EXCLUDED),
    "NPV, detection limit": (DETECTION_LIMIT, {"min_npv": 0.95}),
    "PPV, ties": (TIED, {"min_ppv": 0.8}),
    "NPV and PPV, risk not monotone": (WAVY, PREDICTIVE),
    "all five claims": (SMOOTH, ALL),
}
CASE_CONTROL: dict[str, dict[str, Any]] = {
    "NPV and PPV at a prevalence": AT_RARE,
    "indeterminate share at a prevalence": RATES | {"max_reject": 0.45, "prevalence": 0.05},
}
# Each is claimed a little beyond the truth, so that every certificate is a false one.
FIXED_CUTOFFS = (0.6, 1.5)  # values that the marker takes
JUST_FALSE: dict[str, dict[str, Any]] = {
    "sensitivity": {"min_sensitivity": 0.956},
    "specificity among the answered": {"min_specificity": 0.903} | EXCLUDED,
    "NPV": {"min_npv": 0.971},
    "PPV": {"min_ppv": 0.817},
    "indeterminate share": {"max_reject": 0.298},
    "all five claims, one false": ALL | {"max_reject": 0.298},
    "PPV at a prevalence": {"min_ppv": 0.817, "prevalence": TIED.prevalence},
    "indeterminate share at a prevalence": {"max_reject": 0.298, "prevalence": TIED.prevalence},
}


def trial(design: Design, n: int, rng: np.random.Generator) -> list[Outcome]:
    test = partial(certify, confidence=design.confidence, rng=rng)
    found = {}
    for name, (clinic, claims) in COHORTS.items():
        found[name] = clinic.shortfalls(test(*clinic.cohort(n, rng), **claims))
    for name, claims in CASE_CONTROL.items():
        found[name] = RARE.shortfalls(test(*RARE.case_control(n // 2, n // 2, rng), **claims))
    for name, claims in JUST_FALSE.items():
        apart = "prevalence" in claims
        sample = TIED.case_control(n // 2, n // 2, rng) if apart else TIED.cohort(n, rng)
        found[f"fixed, {name}"] = TIED.shortfalls(test(*sample, cutoffs=FIXED_CUTOFFS, **claims))

    few = SMOOTH.case_control(FEW_CASES, n - FEW_CASES, rng)
    found["sensitivity, very few cases"] = SMOOTH.shortfalls(test(*few, min_sensitivity=0.9))

    ill, marker = np.hstack([site.cohort(n // len(SITES), rng) for site in SITES.values()])
    sites = np.repeat(list(SITES), n // len(SITES))
    by_site = test(ill == 1, marker, segments=sites, min_sensitivity=0.9).segments or {}
    found["sensitivity by segment"] = [
        pair for name, site in SITES.items() for pair in site.shortfalls(by_site[name])
    ]

    ill, marker = np.repeat(SMOOTH.cohort(n // VISITS, rng), VISITS, axis=1)
    patients = np.arange(len(ill)) // VISITS
    repeated = test(ill == 1, marker, groups=patients, min_specificity=0.9)
    found["specificity, repeated visits"] = SMOOTH.shortfalls(repeated)
    return [judged(f"diagnostic: {name}", design.delta, pairs) for name, pairs in found.items()]


def control(n: int, rng: np.random.Generator) -> list[Outcome]:
    test = certify(*RARE.case_control(n // 2, n // 2, rng), min_ppv=0.8)
    return [judged("a case-control sample's PPV as the clinic's", 0.05, RARE.shortfalls(test))]
