"""Planned sizes beside the floor, and how often `certify` then succeeds.

python benchmarks/planning.py
python benchmarks/planning.py CHECKOUT    only the speed, beside another checkout of the package
"""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from common import print_table
from scipy.stats import binom

import rejectbounds as rb

CASES = ((0.8, 0.01, 0.02), (0.6, 0.02, 0.05), (0.9, 0.03, 0.05))  # coverage, true error, cap
STUDIES = 40_000
HERE = Path(__file__).parents[1]
TIMED = """
import time
import numpy as np
import rejectbounds as rb

rates = dict(coverage=0.8, expected_error=0.01)
rb.plan_validation(max_error=0.5, **rates)  # imports scipy
caps = dict(enumerate(np.linspace(0.05, 0.05 + {spread}, {k})))
start = time.process_time()
plan = rb.plan_validation(max_error=caps, predicted_share=dict.fromkeys(caps, 1 / {k}), **rates)
print(plan.n, time.process_time() - start)
"""


def floor(coverage, error, cap):
    """In steps of 5, the size from which an exact test of a known threshold keeps its power."""
    accepted, sizes = np.arange(4001), np.arange(5, 4001, 5)
    passing = binom.cdf(binom.ppf(0.05, accepted, cap) - 1, accepted, error)
    power = binom.pmf(accepted, sizes[:, None], coverage) @ passing
    return sizes[power < 0.9][-1] + 5


def success(plan, rng):
    """How often the rule accepts all of the study's rows that the assumed threshold does.

    The world is the least favourable one: every row below the assumed threshold is wrong.
    """
    successes = 0
    for _ in range(STUDIES):
        u, chance = rng.random((2, plan.n))
        wrong = (u > plan.expected["coverage"]) | (chance < plan.expected["error"])
        certificate = rb.certify(
            wrong, 1 - u, y_pred=np.zeros_like(wrong), **plan.certify_arguments
        )
        successes += certificate.accepts(1 - u[u <= plan.expected["coverage"]]).all()
    return successes / STUDIES


def rows(rng):
    for coverage, error, cap in CASES:
        least, cells = floor(coverage, error, cap), []
        for focused in (False, True):
            plan = rb.plan_validation(
                max_error=cap, coverage=coverage, expected_error=error, focused=focused
            )
            cells += f"{plan.n:,}", f"{plan.n / least:.2f}", f"{success(plan, rng):.1%}"
        yield f"{coverage}, {error}, {cap}", f"{least:,}", *cells


def timed(checkout, k, spread):
    """The size and the processor time, in a new process so that nothing is remembered."""
    command = [sys.executable, "-c", TIMED.format(k=k, spread=spread)]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    n, seconds = subprocess.check_output(command, cwd=checkout, env=environment).split()
    return int(n), float(seconds)


def many_classes(checkouts):
    """The least of three times, with the checkouts taking turns."""
    for caps, spread in (("equal", 0), ("all different", 0.01)):
        for k in (10, 100):
            runs = [[timed(it, k, spread) for it in checkouts] for _ in range(3)]
            best = map(min, zip(*runs, strict=True))
            yield k, caps, *(f"{n:,} rows in {seconds:.2f} s" for n, seconds in best)


if __name__ == "__main__":
    others = [Path(name).resolve() for name in sys.argv[1:]]
    names = ("Classes", "Caps", "This checkout", *(it.name for it in others))
    print_table(names, many_classes([HERE, *others]))
    if others:
        sys.exit()
    header = (
        "Coverage, error, cap",
        "Floor",
        "Plan",
        "Ratio",
        "Success",
        "Focused",
        "Ratio",
        "Success",
    )
    print_table(header, rows(np.random.default_rng(0)))
