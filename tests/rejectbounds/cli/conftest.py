import json
import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.datasets import load_wine

from rejectbounds._cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command line in an empty folder. With --json, returns the object."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0, stdin=None):
        result = CliRunner().invoke(main, shlex.split(line), stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in line and status != 2 else result

    return run


@pytest.fixture
def scores(tmp_path):
    rng = np.random.default_rng(0)
    score, predicted = rng.random(1500), rng.integers(2, size=1500)
    truth = predicted ^ (rng.random(1500) < 0.4 * (1 - score) ** 3)
    names = np.array(["benign", "malignant"])
    frame = pd.DataFrame({"truth": names[truth], "predicted": names[predicted]})
    frame.assign(confidence=score).to_csv(tmp_path / "scores.csv", index=False)
    return frame.assign(confidence=score)


@pytest.fixture
def features(tmp_path):
    X, y = load_wine(return_X_y=True, as_frame=True)
    X.assign(grape=np.array(list("abc"))[y]).to_csv(tmp_path / "wine.csv", index=False)
    return X
