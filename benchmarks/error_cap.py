"""True coverage under an error cap in 24 cells, beside MAPIE, SGR and an oracle. Needs mapie.

python benchmarks/error_cap.py [REPEATS]
"""

import itertools
import sys

import numpy as np
import peers
from common import print_table
from scipy.stats import binom

# A row has the score 1 − u for a uniform u, and is an error with the probability f(u).
WORLDS = {
    "smooth": lambda u: 0.4 * u**2,
    "overconfident": lambda u: 0.4 * u**2 + 0.12 * (u < 0.03),
    "strong": lambda u: 0.5 * u**12,
    "floor": lambda u: 0.01 + 0.4 * u**4,
}
CAPS, SIZES = (0.02, 0.05), (200, 1000, 5000)
METHODS = {
    "Ours": peers.ours,
    "MAPIE": peers.mapie,
    "MAPIE, 10 starts": peers.mapie_fixed_sequence,
    "SGR": peers.sgr,
}
GRID = (np.arange(100_000) + 0.5) / 100_000
VALIDITY_REPEATS = 10_000


def oracle(samples, cap):
    """A fixed-sequence exact test down the rows, from the start that is best in hindsight."""
    n = len(samples[0][0])
    ranks, starts = np.arange(1, n + 1), np.linspace(0, n - 1, 100).astype(int)
    coverages = []
    for u, wrong in samples:
        passes = binom.cdf(np.cumsum(wrong[np.argsort(u)]), ranks, cap) <= peers.DELTA
        failures = np.append(np.flatnonzero(~passes), n)
        accepted = failures[np.searchsorted(failures, starts)]
        coverages.append(np.where(accepted > starts, np.sort(u)[accepted - 1], 0))
    return np.mean(coverages, axis=0).max()


def judged(thresholds, f, cap):
    """Each threshold's true coverage, and whether its true error is above the cap."""
    true_error = np.cumsum(f(GRID)) / np.arange(1, len(GRID) + 1)
    coverage = (1 - np.array(thresholds)).clip(0, 1)
    return coverage, (coverage > 0) & (np.interp(coverage, GRID, true_error) > cap)


def our_violations(f, cap, n, rng):
    """Ours spends nearly all of δ, so its rate takes more repeats to tell from δ."""
    draws = (rng.random((2, n)) for _ in range(VALIDITY_REPEATS))
    thresholds = [peers.ours(1 - u, chance < f(u), cap) for u, chance in draws]
    return judged(thresholds, f, cap)[1].mean()


def cell(f, cap, n, repeats, rng):
    """Each method's mean true coverage, then the oracle's; and each one's share of violations."""
    samples = [(u, rng.random(n) < f(u)) for u in rng.random((repeats, n))]
    thresholds = [
        [method(1 - u, wrong, cap) for u, wrong in samples] for method in METHODS.values()
    ]
    coverage, broken = judged(thresholds, f, cap)
    return [*coverage.mean(axis=1), oracle(samples, cap)], broken.mean(axis=1)


def main(repeats="300"):
    rng, keys = np.random.default_rng(0), list(itertools.product(WORLDS, CAPS, SIZES))
    results = [cell(WORLDS[name], cap, n, int(repeats), rng) for name, cap, n in keys]
    coverage, broken = (np.array(part) for part in zip(*results, strict=True))
    rows = [(*key, *(f"{c:.3f}" for c in row)) for key, row in zip(keys, coverage, strict=True)]
    print_table(("World", "Cap", "n", *METHODS, "Oracle"), rows)
    means = coverage.mean(axis=0)
    rows = [
        ("Mean coverage", *(f"{mean:.3f}" for mean in means)),
        ("Share of the oracle's", *(f"{mean / means[-1]:.1%}" for mean in means)),
        ("Violations in the worst cell", *(f"{share:.1%}" for share in broken.max(axis=0)), ""),
    ]
    print_table(("", *METHODS, "Oracle"), rows)
    worst = max(our_violations(WORLDS[name], cap, n, rng) for name, cap, n in keys)
    print(f"Our violations in the worst cell, of {VALIDITY_REPEATS:,} repeats: {worst:.2%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
