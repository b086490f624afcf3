"""Numbers that were right in the release, and that people may have put in a protocol."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rejectbounds as rb

HERE = Path(__file__).parent
RECORDED = json.loads((HERE / "results.json").read_text())


def sample(name):
    """The arguments of `certify`. Only the scores of "untied" are all different."""
    table = pd.read_csv(HERE / "tables" / f"{name}.csv")
    y_true = table.pop("label").to_numpy(str)
    if name == "matrix":
        classes = [column.removeprefix("p_") for column in table]
        return dict(y_true=y_true, scores=table.to_numpy(), classes=classes)
    y_pred = table["prediction"].to_numpy(str)
    return dict(y_true=y_true, scores=table["confidence"].to_numpy(), y_pred=y_pred)


def describe(case):
    return f"{case.get('function') or case['table']} {case['arguments']}"


@pytest.mark.parametrize("case", RECORDED["calculators"], ids=describe)
def test_plans_published_bounds_and_splits_stay(case):
    renamed = {"prevalence": "predicted_share"}
    arguments = {renamed.get(name, name): value for name, value in case["arguments"].items()}
    result = getattr(rb, case["function"])(**arguments)
    for name, released in case["values"].items():
        expected = pytest.approx(released, rel=1e-6) if isinstance(released, float) else released
        assert getattr(result, name) == expected, name


@pytest.mark.parametrize("case", RECORDED["error_caps"], ids=describe)
def test_an_error_cap_accepts_the_same_rows(case):
    rows = sample(case["table"])
    certificate = rb.certify(**rows, **case["arguments"])
    accepted = certificate.accepts(rows["scores"], rows.get("y_pred"))
    assert np.packbits(accepted).tobytes().hex() == case["accepted_bits"]
    assert certificate.n_accepted == case["n_accepted"]
    assert certificate.certified == case["certified"]


@pytest.mark.parametrize("case", RECORDED["costs"], ids=describe)
def test_the_cost_bound_stays(case):
    certificate = rb.certify(**sample(case["table"]), **case["arguments"])
    assert certificate.bound == pytest.approx(case["bound"], abs=1e-5)
