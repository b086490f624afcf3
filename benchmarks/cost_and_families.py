"""The slack of the cost certificate, and what the richer families and `auto` gain or lose.

python benchmarks/cost_and_families.py
"""

import numpy as np
from common import print_table

import rejectbounds as rb

GAMMA, CAP, N, REPEATS = 0.2, 0.05, 5000, 300
FAMILIES = ("threshold", "class_threshold", "two_threshold", "auto")
# The chance of an error, from the top strength 1 − u, the margin 1 − m and the predicted class.
WORLDS = {
    "the score tells all": lambda u, m, predicted: 0.4 * u**2,
    "the classes differ": lambda u, m, predicted: np.where(predicted, 0.05 + 0.4 * u, 0.1 * u**4),
    "the margin matters too": lambda u, m, predicted: 0.02 * u + 0.5 * (u > 0.8) + 0.5 * (m > 0.8),
}


def slack_rows(rng):
    """In the world f(u) = 0.4u², over the slack of someone who knows the best threshold."""
    best = np.sqrt(GAMMA / 0.4)
    errors = 0.4 * best**3 / 3
    risk = errors + GAMMA * (1 - best)
    deviation = np.sqrt(errors + GAMMA**2 * (1 - best) - risk**2)
    for n in (1000, 5000):
        bounds = [
            rb.certify(
                rng.random(n) < 0.4 * u**2, 1 - u, y_pred=[False] * n, reject_cost=GAMMA
            ).bound
            for u in rng.random((2000, n))
        ]
        limit = 1.645 * deviation / np.sqrt(n)
        yield f"{n:,}", f"{np.mean(bounds) - risk:.4f}", f"{(np.mean(bounds) - risk) / limit:.2f}"


def draw(f, n, rng):
    u, m, predicted = rng.random(n), rng.random(n), rng.integers(2, size=n)
    scores = np.empty((n, 2))
    scores[np.arange(n), predicted], scores[np.arange(n), 1 - predicted] = 1 - u, m - u
    return predicted ^ (rng.random(n) < f(u, m, predicted)), scores


def family_rows(rng):
    for name, f in WORLDS.items():
        fresh, coverage = draw(f, 50_000, rng)[1], np.zeros(len(FAMILIES))
        for _ in range(REPEATS):
            rows = draw(f, N, rng)
            certificates = [rb.certify(*rows, max_error=CAP, family=family) for family in FAMILIES]
            coverage += [each.accepts(fresh).mean() / REPEATS for each in certificates]
        yield name, *(f"{c:.3f}" for c in coverage)


if __name__ == "__main__":
    print_table(
        ("n", "Mean bound less the best risk", "Over the limit"),
        slack_rows(np.random.default_rng(0)),
    )
    print_table(("World", *FAMILIES), family_rows(np.random.default_rng(0)))
