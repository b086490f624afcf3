"""Certify on random subsets of real scores and check on the rest, beside MAPIE. Needs mapie.

python benchmarks/real_scores.py FOLDER

FOLDER holds NAME_probs.npy, (rows, classes), and NAME_labels.npy for each data set.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import peers
from common import print_table

REPEATS = 200
FINE_GRID = 1 - np.geomspace(0.5, 1e-4, 100)  # these scores crowd near 1, beyond MAPIE's default
METHODS = {
    "Ours": peers.ours,
    "MAPIE": peers.mapie,
    "MAPIE, finer near 1": partial(peers.mapie, list_predict_params=FINE_GRID),
}


def measured(method, score, wrong, cap, n):
    rng, coverage, violations = np.random.default_rng(0), 0, 0
    for _ in range(REPEATS):
        used, rest = np.split(rng.permutation(len(score)), [n])
        accepted = score[rest] >= method(score[used], wrong[used], cap)
        coverage += accepted.mean()
        violations += wrong[rest][accepted].sum() > cap * accepted.sum()
    return f"{coverage / REPEATS:.3f}, {violations / REPEATS:.1%}"


def rows(folder):
    for path in sorted(Path(folder).glob("*_probs.npy")):
        name, probabilities = path.name.removesuffix("_probs.npy"), np.load(path)
        wrong = probabilities.argmax(axis=1) != np.load(path.with_name(f"{name}_labels.npy"))
        score = probabilities.max(axis=1) / probabilities.max()  # MAPIE refuses values above 1
        for cap in (0.02, 0.05):
            for n in (500, 2000):
                yield name, cap, n, *(measured(m, score, wrong, cap, n) for m in METHODS.values())


if __name__ == "__main__":
    print_table(("Coverage, violations", "Cap", "n", *METHODS), rows(sys.argv[1]))
