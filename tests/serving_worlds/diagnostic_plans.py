"""The power of diagnostic plans, where the marker has only the assumed rule's three values.

No other cut-offs can then help, and so hide a power that was overstated.
"""

from functools import cache
from typing import Any

import numpy as np

from rejectbounds import Plan
from rejectbounds._simulation.design import Design
from rejectbounds._simulation.truth import HELD, VIOLATED, Outcome
from rejectbounds.diagnostic import certify, plan

from ._clinics import Clinic

SIZES = (600,)
CLINIC = Clinic(
    values=np.array([0.0, 1.0, 2.0]),
    controls=np.array([0.85, 0.1, 0.05]),
    cases=np.array([0.04, 0.1, 0.86]),
    prevalence=0.3,
)
FIXED = {"cutoffs": (0.5, 1.5)}
RATES = {"min_sensitivity": 0.9, "min_specificity": 0.9}
ANSWERED = {"min_sensitivity": 0.85, "min_specificity": 0.85, "indeterminate": "excluded"}
APART = {"min_npv": 0.94, "min_ppv": 0.73, "case_control": True}
AIMS: dict[str, dict[str, Any]] = {
    "sensitivity, with dropout": {"min_sensitivity": 0.9, "dropout": 0.2},
    "sensitivity and specificity": RATES,
    "both among the answered": ANSWERED,
    "NPV": {"min_npv": 0.94},
    "indeterminate share": RATES | {"max_reject": 0.18},
    "NPV and PPV at a prevalence": APART,
    "fixed, both among the answered": RATES | FIXED | {"indeterminate": "excluded"},
    "fixed, PPV": {"min_ppv": 0.8} | FIXED,
    "fixed, three claims at a prevalence": APART | FIXED | {"min_npv": 0.96, "max_reject": 0.16},
}
OVERSTATED = ANSWERED | {"min_sensitivity": 0.88, "min_specificity": 0.88}


def trial(design: Design, n: int, rng: np.random.Generator) -> list[Outcome]:
    outcomes = []
    for name, aim in AIMS.items():
        planned = _plan(n, confidence=design.confidence, **aim)
        outcomes.append(_outcome(f"diagnostic plan: {name}", planned, planned.power, rng))
    return outcomes


def control(n: int, rng: np.random.Generator) -> list[Outcome]:
    power = _plan(n, **OVERSTATED, **FIXED).power
    method = "the power of fixed cut-offs for learned ones"
    return [_outcome(method, _plan(n, **OVERSTATED), power, rng)]


@cache
def _plan(n: int, **aim: Any) -> Plan:
    inside = CLINIC.cases[1]
    counted = 1 - inside if aim.get("indeterminate") == "excluded" else 1
    prevalence = "prevalence" if aim.get("case_control") else "expected_prevalence"
    return plan(
        n=n,
        expected_sensitivity=1 - CLINIC.cases[0] / counted,
        expected_specificity=1 - CLINIC.controls[-1] / counted,
        expected_indeterminate=inside,
        **{prevalence: CLINIC.prevalence},
        **aim,
    )


def _outcome(method: str, planned: Plan, power: float, rng: np.random.Generator) -> Outcome:
    if "prevalence" in planned.expected:
        sample = CLINIC.cohort(int(rng.binomial(planned.n, 1 - planned.dropout)), rng)
    else:
        sample = CLINIC.case_control(planned.n_cases, planned.n_controls, rng)
    test = certify(*sample, **planned.certify_arguments)
    success = test.decide(CLINIC.values[[0, -1]]).tolist() == ["negative", "positive"]
    return Outcome(method, None, 1 - power, HELD if success else VIOLATED)
