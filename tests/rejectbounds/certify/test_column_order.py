"""A certificate from a frame whose columns are not in the order of the classes."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import rejectbounds as rb
from rejectbounds._cli import main

pytestmark = pytest.mark.filterwarnings("error")

CLASSES = ["ant", "bee", "cat"]
RNG = np.random.default_rng(0)
IN_ORDER = pd.DataFrame(RNG.dirichlet([0.2] * 3, 1500), columns=CLASSES)
FRAME = IN_ORDER[["bee", "cat", "ant"]]
Y = np.array([RNG.choice(CLASSES, p=row) for row in IN_ORDER.to_numpy()])
CAPS = {"ant": 0.1, "bee": 0.2, "cat": 1}
BOTH_ORDERS = r"order of the classes, \['ant', 'bee', 'cat'\].* columns, \['bee', 'cat', 'ant'\]"


@pytest.fixture(scope="module")
def certificate():
    return rb.certify(Y, FRAME, classes=CLASSES, max_error=CAPS)


@pytest.mark.parametrize("on_missing", ["raise", "reject"])
def test_scores_without_names_are_stopped_with_both_orders(certificate, on_missing):
    array = FRAME.to_numpy()
    for unnamed in (array, array[0], pd.DataFrame(array)):
        with pytest.raises(rb.FindingError, match=BOTH_ORDERS):
            certificate.accepts(unnamed, on_missing=on_missing)


def test_a_saved_certificate_remembers_both_orders(certificate, tmp_path):
    rb.save(certificate, tmp_path / "certificate.json")
    with pytest.raises(rb.FindingError, match=BOTH_ORDERS):
        rb.load(tmp_path / "certificate.json").accepts(FRAME.to_numpy())


def test_a_monitor_stops_too(certificate):
    with pytest.raises(rb.FindingError, match=BOTH_ORDERS):
        rb.Monitor(certificate).update(Y, FRAME.to_numpy())


@pytest.mark.parametrize("on_missing", ["raise", "reject"])
def test_named_columns_and_top_scores_pass(certificate, on_missing):
    expected = rb.certify(Y, IN_ORDER, max_error=CAPS).accepts(IN_ORDER.to_numpy())
    assert 0 < expected.mean() < 1
    accepts = certificate.accepts
    for named in (FRAME, IN_ORDER, FRAME.add_prefix("p_"), FRAME.assign(age=1)):
        assert np.array_equal(accepts(named, on_missing=on_missing), expected)
    top = accepts(FRAME.max(axis=1), FRAME.idxmax(axis=1), on_missing=on_missing)
    assert np.array_equal(top, expected)


def test_a_frame_with_a_gap_is_still_known_to_be_matched(certificate):
    with pytest.warns(UserWarning, match="1 of 1,500 rows have no score"):
        accepted = certificate.accepts(FRAME.drop(0).reindex(FRAME.index), on_missing="reject")
    assert np.array_equal(accepted[1:], certificate.accepts(FRAME[1:]))


def test_apply_matches_by_name_and_so_passes(certificate, tmp_path):
    rb.save(certificate, tmp_path / "certificate.json")
    line = ["apply", str(tmp_path / "certificate.json"), "-"]
    result = CliRunner().invoke(main, line, FRAME.to_csv(index=False), catch_exceptions=False)
    assert result.stdout.count("true") == certificate.n_accepted
    assert "Warning" not in result.stderr
