"""Planned sizes beside the floor, and how often `certify` then succeeds.

python benchmarks/planning.py
"""

import time

import numpy as np
from common import print_table
from scipy.stats import binom

import rejectbounds as rb

CASES = ((0.8, 0.01, 0.02), (0.6, 0.02, 0.05), (0.9, 0.03, 0.05))  # coverage, true error, cap
STUDIES = 40_000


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


def many_classes():
    """CPU time, each beside that of ten classes."""
    rb.plan_validation(max_error=0.5, coverage=0.8, expected_error=0.01)  # imports scipy
    for caps, spread in (("equal", 0), ("all different", 0.01)):
        seconds = {}
        for k in (10, 100):
            start = time.process_time()
            plan = rb.plan_validation(
                max_error=dict(enumerate(np.linspace(0.05, 0.05 + spread, k))),
                predicted_share=dict.fromkeys(range(k), 1 / k),
                coverage=0.8,
                expected_error=0.01,
            )
            seconds[k] = time.process_time() - start
            yield (
                str(k),
                caps,
                f"{plan.n:,}",
                f"{seconds[k]:.2f}",
                f"{seconds[k] / seconds[10]:.1f}",
            )


if __name__ == "__main__":
    print_table(("Classes", "Caps", "Plan", "Seconds", "Ratio"), many_classes())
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
