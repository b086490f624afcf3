"""`explain` on 1,000,000 × 32 beside the bare product X·Ωᵀ, and its peak memory. One thread.

python benchmarks/explain.py
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import time
import tracemalloc
from functools import partial

import numpy as np

import reject_geometry as rg

ROWS, FEATURES, THETA, REPEATS = 1_000_000, 32, 0.5, 7
SHAPES = ((2, 1), (3, 2), (10, 1), (10, 3))  # classes, prototypes a class


def world(n_classes, per_class):
    """A full-rank model, and rows around its prototypes that show all three kinds."""
    rng = np.random.default_rng(0)
    prototypes = rng.standard_normal((n_classes * per_class, FEATURES))
    omega = rng.standard_normal((FEATURES, FEATURES))
    first, second = prototypes[rng.integers(len(prototypes), size=(2, ROWS))]
    X = rng.standard_normal((ROWS, FEATURES)) * rng.exponential(0.7, (ROWS, 1))
    X += first + rng.uniform(0, 0.5, (ROWS, 1)) * (second - first)
    return rg.PrototypeModel(prototypes, np.arange(len(prototypes)) % n_classes, omega), X


def seconds(call):
    start = time.process_time()
    call()
    return time.process_time() - start


def peak_bytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |")


def print_speed():
    print_row("Classes", "Prototypes", "Rejected", "X·Ωᵀ", "explain", "Times as long")
    print_row(*["---"] * 6)
    for n_classes, per_class in SHAPES:
        model, X = world(n_classes, per_class)
        calls = partial(np.matmul, X, model.omega.T), partial(model.explain, X, THETA)
        bare, ours = np.min([[seconds(call) for call in calls] for _ in range(REPEATS)], axis=0)
        rejected = 1 - model.explain(X, THETA).accepted.mean()
        times = f"{bare * 1e3:.0f} ms", f"{ours * 1e3:.0f} ms", f"{ours / bare:.2f}"
        print_row(n_classes, len(model.prototypes), f"{rejected:.0%}", *times)


def print_memory():
    print_row("Rows", "Peak memory, with the result", "Bytes a row")
    print_row(*["---"] * 3)
    model, X = world(*SHAPES[0])
    for rows in (ROWS // 4, ROWS // 2, ROWS):
        peak = peak_bytes(partial(model.explain, X[:rows], THETA))
        print_row(f"{rows:,}", f"{peak / 1e6:.0f} MB", f"{peak / rows:.0f}")


if __name__ == "__main__":
    print_speed()
    print()
    print_memory()
