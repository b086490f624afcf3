import numpy as np
import pandas as pd
import pytest

import rejectbounds as rb

NAMES = np.array([f"class number {i:03}" for i in range(1000)], object)


def saved(path, n_segments, has_columns, n=2000):
    rng = np.random.default_rng(0)
    predicted, top = rng.integers(len(NAMES), size=n), rng.uniform(0.5, 1, n)
    truth = np.where(rng.random(n) < top**0.2, predicted, rng.integers(len(NAMES), size=n))
    rows = {"scores": top, "y_pred": NAMES[predicted]}
    if has_columns:
        table = np.repeat(((1 - top) / (len(NAMES) - 1))[:, None], len(NAMES), axis=1)
        table[np.arange(n), predicted] = top
        rows = {"scores": pd.DataFrame(table, columns=NAMES)}
    segments = np.arange(n) % n_segments
    certificate = rb.certify(NAMES[truth], **rows, classes=NAMES, segments=segments, max_error=0.5)
    rb.save(certificate, path)
    assert certificate and rb.load(path) == certificate
    return path.stat().st_size


@pytest.mark.parametrize("has_columns", [False, True])
def test_a_thousand_classes_in_ten_segments_make_a_small_file(has_columns, tmp_path):
    assert saved(tmp_path / "saved.json", 10, has_columns) < 2_000_000


@pytest.mark.parametrize("has_columns", [False, True])
def test_a_further_segment_does_not_repeat_the_classes(has_columns, tmp_path):
    few, many = (saved(tmp_path / "saved.json", it, has_columns) for it in (10, 50))
    assert (many - few) / 40 < len("".join(NAMES)) / 4
