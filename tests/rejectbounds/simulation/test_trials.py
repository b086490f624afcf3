"""Workers, clusters and the file of trials."""

import shutil
from pathlib import Path

import joblib
import pytest

import rejectbounds as rb
from rejectbounds._simulation import journal, split, trials

SMALL = {"sizes": 200, "trials": 6, "checks": "certificates", "families": "threshold"}


@pytest.fixture(scope="module")
def expected():
    return rb.audit(**SMALL)


@pytest.fixture
def run_count(monkeypatch):
    """Counts the trials that really run, and is interrupted after ``limit`` of them."""
    real, state = trials._trial, {"runs": 0, "limit": None}

    def counted(*arguments):
        if state["runs"] == state["limit"]:
            raise KeyboardInterrupt
        state["runs"] += 1
        return real(*arguments)

    monkeypatch.setattr(trials, "_trial", counted)
    return state


def test_workers_do_not_change_the_result(expected):
    assert rb.audit(**SMALL, n_jobs=2) == expected != rb.audit(**SMALL, rng=1)


def test_the_same_call_runs_on_a_dask_cluster(expected):
    from distributed import Client, LocalCluster

    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **settings) as cluster, Client(cluster) as client:
        with joblib.parallel_config(backend="dask"):
            assert rb.audit(**SMALL) == expected
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 6


def test_an_interrupted_run_loses_no_finished_trial(tmp_path, expected, run_count):
    path = tmp_path / "trials.jsonl"
    run_count["limit"] = 4
    with pytest.raises(KeyboardInterrupt):
        rb.audit(**SMALL, path=path)
    path.write_bytes(path.read_bytes() + b'{"job":0,"tri')
    run_count["limit"] = None
    assert rb.audit(**SMALL, path=path) == expected
    assert run_count["runs"] == 6


def test_a_finished_run_can_grow(tmp_path, expected, run_count):
    rb.audit(**SMALL | {"trials": 2}, path=tmp_path / "trials")
    assert rb.audit(**SMALL, path=tmp_path / "trials") == expected
    assert run_count["runs"] == 6


@pytest.mark.parametrize("change", [{"rng": 1}, {"sizes": 300}, {"max_error": 0.1}])
def test_a_file_of_other_settings_is_refused_and_kept(tmp_path, change):
    path, settings = tmp_path / "trials", SMALL | {"trials": 1}
    rb.audit(**settings, path=path)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=f"other settings: {next(iter(change))}"):
        rb.audit(**settings | change, path=path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("rejectbounds-trials", "other", "not a file of"),
        ('"version": 1', '"version": 2', "format version 2"),
        ('"trial":0', '"trial":1', "line 2 of .* is damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(tmp_path, old, new, cause):
    path = tmp_path / "trials"
    rb.audit(**SMALL | {"trials": 1}, path=path)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ValueError, match=cause):
        rb.audit(**SMALL, path=path)


def test_a_file_of_version_1_resumes(tmp_path, run_count):
    saved = Path(__file__).parents[2] / "archive" / "version-1" / "samples" / "trials.jsonl"
    result = rb.audit(**SMALL | {"trials": 3}, path=shutil.copy(saved, tmp_path))
    assert (result.cells[0].trials, run_count["runs"]) == (3, 1)
    joint = next(cell for cell in result.cells if cell.method == "max_error and max_reject")
    assert joint.trials == 1


def test_a_split_goes_on_with_the_kappa_that_its_pilots_once_gave(tmp_path, monkeypatch):
    settings = {"n": 100, "kappas": [0.3, 0.8], "path": tmp_path / "trials"}
    begun = rb.simulate_split(trials=2, **settings)
    pilots = {name: begun.choices[name].kappa for name in ("kappa_0", "bound")}
    moved = pilots | {"bound": pilots["bound"] + 0.03}
    monkeypatch.setattr(split._Setting, "by_formula", lambda self, rng: dict(moved))
    assert rb.simulate_split(trials=2, **settings) == begun
    for kappas in ([0.3], [0.3, 0.8, 0.9]):
        with pytest.raises(ValueError, match="other settings: kappas"):
            rb.simulate_split(trials=2, **settings | {"kappas": kappas})


def test_of_two_runs_that_begin_one_file_the_second_is_refused(tmp_path, monkeypatch):
    path = tmp_path / "trials"
    with journal.journal(path, {"rng": 1}, print) as record:
        with monkeypatch.context() as patch:
            patch.setattr(journal, "_is_begun", lambda path: False)  # it looked a moment earlier
            second = journal.journal(path, {"rng": 2}, print)
            with pytest.raises(ValueError, match=r"rng \(--seed\) differs"), second:
                pass
        record(0, 0, "first")
    replayed = []
    with journal.journal(path, {"rng": 1}, lambda *fields: replayed.append(fields)):
        assert replayed == [(0, 0, "first")]


def test_a_run_does_not_write_into_a_file_that_another_has_begun_anew(tmp_path):
    path = tmp_path / "trials"
    with journal.journal(path, {"rng": 1}, print) as record:
        path.unlink()
        with journal.journal(path, {"rng": 2}, print), pytest.raises(ValueError, match="--seed"):
            record(0, 0, "first")
    assert "first" not in path.read_text()


def test_another_seed_is_named_before_the_kappas_that_follow_from_it(tmp_path):
    settings = {"n": 100, "kappas": [0.5], "trials": 2, "path": tmp_path / "trials"}
    with journal.journal(settings["path"], {"kappas": [0.1], "study": "split", "rng": 1}, print):
        pass
    with pytest.raises(ValueError, match="--seed"):
        rb.simulate_split(**settings)
