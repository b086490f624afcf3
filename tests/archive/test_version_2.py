"""Files of format version 2 open, decide and promise as they did, also when saved again."""

import csv
import html
import io
import json
from operator import attrgetter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rejectbounds as rb

HERE = Path(__file__).parent
RECORDED = json.loads((HERE / "version-2.json").read_text())
CERTIFICATES, MODELS = RECORDED["certificates"], RECORDED["models"]
STUDY = pd.read_csv(HERE / "tables" / "study.csv")
FEATURES = pd.read_csv(HERE / "tables" / "gaps_probes.csv")


def having(key):
    return [name for name, released in CERTIFICATES.items() if key in released]


def as_json(value):
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): as_json(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(inner) for inner in value]
    return str(value) if value in (np.inf, -np.inf) else value


def as_bits(mask):
    return np.packbits(mask).tobytes().hex()


def initials(words):
    return "".join(word[:1] or "." for word in words)


def probes(released, table=STUDY):
    """The scores, and the predictions if they were given. A list names a frame's columns."""
    columns = released["probe"]
    return [table[name] if isinstance(name, list) else table[name].to_numpy() for name in columns]


def check_facts(result, facts):
    """Each key is an attribute, or a path of attributes, and holds what the release said of it."""
    for name, released in facts.items():
        found = attrgetter(name)(result)
        if name == "claims":
            for claim, inner in zip(found, released, strict=True):
                check_facts(claim, inner)
        elif name == "segments":
            assert list(found) == list(released)
            for segment, inner in released.items():
                check_facts(found[segment], inner)
        elif name == "budget":
            assert [[use.purpose, use.level, use.share] for use in found] == released
        elif name == "assumptions":
            assert list(found) == [RECORDED["assumptions"][number] for number in released]
        else:
            assert as_json(found) == released, name


@pytest.mark.parametrize("name", CERTIFICATES)
def test_a_certificate_keeps_its_facts(prepare, name):
    check_facts(rb.load(prepare(f"version-2/{name}.json")), CERTIFICATES[name]["facts"])


@pytest.mark.parametrize("name", CERTIFICATES)
def test_a_certificate_decides_as_before(prepare, name):
    released = CERTIFICATES[name]
    certificate = rb.load(prepare(f"version-2/{name}.json"))
    segments = STUDY["site"].to_numpy() if "segments" in released["facts"] else None
    if "decide" in released:
        results = certificate.decide(*probes(released), segments=segments)
        assert initials(results) == released["decide"]
    else:
        accepted = certificate.accepts(*probes(released), segments=segments)
        assert as_bits(accepted) == released["accepts"]


@pytest.mark.parametrize("name", having("rows_needed"))
def test_a_failed_certificate_needs_the_same_rows(prepare, name):
    plan = rb.load(prepare(f"version-2/{name}.json")).rows_needed()
    check_facts(plan, CERTIFICATES[name]["rows_needed"])


@pytest.mark.parametrize("name", having("apply"))
def test_apply_finds_the_saved_columns_and_decides_as_before(run, name):
    released = CERTIFICATES[name]["apply"]
    printed = run(f"apply version-2/{name}.json tables/study.csv", released["status"])
    decisions = initials(row[released["column"]] for row in csv.DictReader(io.StringIO(printed)))
    assert len(decisions) == len(STUDY) and decisions.startswith(released["letters"])


@pytest.mark.parametrize(
    ("name", "truth"),
    [("python-strengths", "animal"), ("command-logit", "state"), ("python-test-learned", "state")],
)
def test_wrong_answers_refute_a_certificate_and_raise_its_alarm(prepare, name, truth):
    certificate = rb.load(prepare(f"version-2/{name}.json"))
    y_true = np.random.default_rng(0).permutation(STUDY[truth].to_numpy(str))
    rows = (y_true, *probes(CERTIFICATES[name]))
    assert rb.validate(certificate, *rows, overrule="reuse").verdict == "refuted"
    assert rb.Monitor(certificate).update(*rows, overrule="reuse").alarm


@pytest.mark.parametrize("name", ["python-by_class", "python-segments", "python-test-fixed"])
def test_the_report_states_the_promise(workspace, name):
    rb.report(rb.load(f"version-2/{name}.json"), "report.html")
    page = html.unescape(Path("report.html").read_text(encoding="utf-8"))
    assert "With 95% confidence" in page
    for number in CERTIFICATES[name]["facts"]["assumptions"]:
        assert RECORDED["assumptions"][number] in page


@pytest.mark.parametrize("name", MODELS)
def test_a_model_decides_as_before_and_keeps_its_certificate(prepare, name):
    released = MODELS[name]
    model = rb.load(prepare(f"version-2/{name}.json"))
    check_facts(model, {key: released[key] for key in ("feature_names", "theta")})
    explanation = model.explain(FEATURES)
    assert initials(explanation.prediction) == released["prediction"]
    assert initials(explanation.kind) == released["kind"]
    assert as_bits(explanation.accepted) == released["accepted"]
    assert as_bits(explanation.novel) == released["novel"]
    assert explanation.relsim == pytest.approx(released["relsim"], abs=1e-5)
    if "decide" in released:
        assert initials(model.decide(FEATURES)) == released["decide"]
        check_facts(model.test, released["facts"])
    elif released["facts"]:
        check_facts(model.certificate, released["facts"])
    else:
        assert not model.certificate
