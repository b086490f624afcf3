"""A diagnostic test on a million rows, against an error cap on the same rows.

python benchmarks/diagnostic.py
"""

import time
from functools import partial

import numpy as np
from common import print_table, seconds
from scipy.special import expit

import rejectbounds as rb

ROWS = 10**6
REPEATS = 5
TARGET = 3  # times an error cap's time
RATES = {"min_sensitivity": 0.95, "min_specificity": 0.95}
VALUES = {"min_npv": 0.97, "min_ppv": 0.85}
ALL = RATES | VALUES | {"max_reject": 0.5}
REQUESTS = {
    "Sensitivity": {"min_sensitivity": 0.95},
    "Sensitivity and specificity": RATES,
    "Both, among the answered": RATES | {"indeterminate": "excluded"},
    "Predictive values": VALUES,
    "All five claims": ALL,
    "All five, at a prevalence": ALL | {"prevalence": 0.2},
    "All five, fixed cut-offs": ALL | {"cutoffs": (0.08, 0.7)},
}


def rows():
    rng = np.random.default_rng(0)
    ill = rng.random(ROWS) < 0.3
    probability = expit(2 * rng.normal(2 * ill) - 2 + np.log(0.3 / 0.7))
    y_true = ill.astype(int)
    cap = seconds(
        partial(rb.certify, y_true, probability, max_error=0.05), REPEATS, time.process_time
    )
    yield "An error cap", f"{cap * 1e3:.0f} ms", "1.0", ""
    for name, asked in REQUESTS.items():
        call = partial(rb.diagnostic.certify, y_true, probability, **asked)
        if not call():
            raise SystemExit(f"{name}: not certified, so its time would say little")
        took = seconds(call, REPEATS, time.process_time)
        verdict = "yes" if took <= TARGET * cap else "no"
        yield name, f"{took * 1e3:.0f} ms", f"{took / cap:.1f}", verdict


if __name__ == "__main__":
    print_table(("Claims", "Time", "Times an error cap", f"Within {TARGET} times"), rows())
