"""Files of format version 1 open and decide as they did, also when saved again."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rejectbounds as rb

HERE = Path(__file__).parent
CERTIFICATES = json.loads((HERE / "version-1" / "certificates.json").read_text())
MODELS = json.loads((HERE / "version-1" / "models.json").read_text())


def read_probes(layout):
    return pd.read_csv(HERE / "tables" / f"{layout}_probes.csv")


def probe_arguments(layout, classes, form):
    """The arguments of `accepts`, for a form such as "top+y_pred float32"."""
    table = read_probes(layout)
    if layout == "confidence":
        matrix = None
        top = table["confidence"].to_numpy()
        y_pred = table["prediction"].to_numpy(str)
    else:
        if layout == "single":
            table["p_lived"] = 1 - table["p_died"]
        matrix = table.to_numpy()
        if isinstance(classes[0], str):
            matrix = table[[f"p_{label}" for label in classes]].to_numpy()
        top = matrix.max(axis=1)
        y_pred = np.array(classes)[matrix.argmax(axis=1)]
    given, dtype = form.split()
    scores = (matrix if given.startswith("matrix") else top).astype(dtype)
    return (scores, y_pred) if given.endswith("+y_pred") else (scores,)


def as_digits(accepted):
    return "".join("1" if is_accepted else "0" for is_accepted in accepted)


def as_letters(printed):
    rows = list(csv.DictReader(io.StringIO(printed)))
    assert all(row["accepted"] == ("true" if row["decision"] else "false") for row in rows)
    return "".join(row["decision"][:1] or "." for row in rows)


@pytest.mark.parametrize("name", CERTIFICATES)
def test_a_certificate_decides_as_before_in_python(prepare, name):
    released = CERTIFICATES[name]
    certificate = rb.load(prepare(f"version-1/certificates/{name}.json"))
    assert isinstance(certificate, rb.Certificate)
    assert {key: getattr(certificate, key) for key in released["values"]} == released["values"]
    assert list(certificate.rejector.classes) == released["classes"]
    for form, accepted in released["accepts"].items():
        arguments = probe_arguments(released["layout"], released["classes"], form)
        assert as_digits(certificate.accepts(*arguments)) == accepted, form


@pytest.mark.parametrize("name", CERTIFICATES)
def test_apply_decides_as_before(run, name):
    released = CERTIFICATES[name]
    status = 0 if released["values"]["certified"] else 3
    path = f"version-1/certificates/{name}.json"
    table = f"tables/{released['layout']}_probes.csv"
    printed = run(f"apply {path} {table} {released['apply_flags']}", status)
    assert as_letters(printed) == released["apply"]


def test_a_failed_certificate_still_estimates_the_rows_needed(prepare):
    certificate = rb.load(prepare("version-1/certificates/python-confidence-failed.json"))
    assert certificate.rows_needed().n_pilot == certificate.n


@pytest.mark.parametrize("name", MODELS)
def test_a_model_decides_as_before_in_python(prepare, name):
    released = MODELS[name]
    model = rb.load(prepare(f"version-1/models/{name}.json"))
    assert type(model).__name__ == released["type"]
    theta = [] if isinstance(model, rb.ScaledModel) else [released["theta"]]
    for dtype in ("float64", "float32"):
        explanation = model.explain(read_probes("features").to_numpy(dtype), *theta)
        assert explanation.kind.tolist() == released["kind"]
        assert explanation.prediction.tolist() == released["prediction"]
        assert explanation.relsim == pytest.approx(released["relsim"], abs=1e-5)


def test_a_scaled_model_keeps_its_names_and_its_certificate(prepare):
    model = rb.load(prepare("version-1/models/study.json"))
    theta = MODELS["study"]["theta"]
    assert model.feature_names == tuple(read_probes("features").columns)
    assert model.theta == theta
    assert as_digits(model.certificate.accepts([np.nextafter(theta, 0), theta])) == "01"


@pytest.mark.parametrize("name", MODELS)
def test_explain_decides_as_before(run, prepare, name):
    released = MODELS[name]
    path = prepare(f"version-1/models/{name}.json")
    theta = f"--theta {released['theta']}" if released["type"] == "PrototypeModel" else ""
    status = 3 if name == "study_failed" else 0
    printed = json.loads(run(f"explain '{path}' tables/features_probes.csv {theta} --json", status))
    assert printed["kind"] == released["kind"]
    assert printed["prediction"] == released["prediction"]


def test_the_samples_keep_their_caps_thresholds_and_labels(prepare):
    certificate = rb.load(prepare("version-1/samples/certificate.json"))
    assert certificate.max_error == {"benign": 0.01, "malignant": 0.25}
    assert certificate.rejector.thresholds == (np.inf, 0.6730000000000002)
    assert certificate.accepts([[0.99, 0.01], [0.327, 0.673], [0.3, 0.7]]).tolist() == [0, 0, 1]
    assert certificate.n == 300
    model = rb.load(prepare("version-1/samples/prototype_model.json"))
    assert model.predict([[0.5, 9]]).tolist() == [7]
    scaled = rb.load(prepare("version-1/samples/scaled_model.json"))
    kinds = scaled.explain([[40, 70], [51, 70], [52, 400]]).kind
    assert kinds.tolist() == ["accepted", "borderline", "outlier"]
    assert (scaled.feature_names, scaled.certificate.reject_cost) == (("age", "weight"), 0.25)
