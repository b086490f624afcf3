"""The saved file and the memory of a certificate for 1,000 classes in many segments.

python benchmarks/many_classes.py
"""

import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from common import print_table

import rejectbounds as rb

NAMES = np.array([f"class number {i:03}" for i in range(1000)], object)
SIZES = (10, 20_000), (1000, 20_000), (1000, 40_000)  # segments and rows


def sample(n, has_columns):
    """The true classes, the scores and the predictions."""
    rng = np.random.default_rng(0)
    predicted, top = rng.integers(len(NAMES), size=n), rng.uniform(0.5, 1, n)
    truth = np.where(rng.random(n) < top**0.2, predicted, rng.integers(len(NAMES), size=n))
    if not has_columns:
        return NAMES[truth], top, NAMES[predicted]
    table = np.repeat(np.float32((1 - top) / (len(NAMES) - 1))[:, None], len(NAMES), axis=1)
    table[np.arange(n), predicted] = top
    return NAMES[truth], pd.DataFrame(table, columns=NAMES), None


def row(has_columns, n_segments, n, path):
    y_true, scores, y_pred = sample(n, has_columns)
    rows = {"scores": scores, "y_pred": y_pred, "segments": np.arange(n) % n_segments}
    peaks = []

    def measured(call, *arguments, **keywords):
        tracemalloc.start()
        result = call(*arguments, **keywords)
        peaks.append(f"{tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB")
        tracemalloc.stop()
        return result

    certificate = measured(rb.certify, y_true, **rows, classes=NAMES, max_error=0.5)
    measured(rb.save, certificate, path)
    loaded = measured(rb.load, path)
    measured(loaded.accepts, **rows)
    measured(str, loaded)
    kind = "A column for each class" if has_columns else "One confidence"
    return kind, f"{n_segments:,}", f"{n:,}", f"{path.stat().st_size / 1e6:.2f} MB", *peaks


if __name__ == "__main__":
    header = "Scores", "Segments", "Rows", "File", "certify", "save", "load", "accepts", "print"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "certificate.json")
        rb.save(rb.certify([0, 1], np.eye(2), reject_cost=0.2), path)  # imports are not measured
        print_table(header, (row(it, *size, path) for it in (False, True) for size in SIZES))
