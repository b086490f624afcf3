"""A working folder with a copy of the archive, the command, and files that are saved again."""

import shlex
import shutil
from importlib.metadata import entry_points
from pathlib import Path

import pytest
from click.testing import CliRunner

import rejectbounds as rb


@pytest.fixture(scope="module")
def copy_of_archive(tmp_path_factory):
    """So that no fault can rewrite what was recorded."""
    folder = tmp_path_factory.mktemp("archive")
    return shutil.copytree(Path(__file__).parent, folder, dirs_exist_ok=True)


@pytest.fixture
def workspace(copy_of_archive, monkeypatch):
    monkeypatch.chdir(copy_of_archive)


@pytest.fixture(scope="session")
def main():
    return entry_points(group="console_scripts")["rejectbounds"].load()


@pytest.fixture
def run(main, workspace):
    """Runs a command line, checks its exit status and returns its standard output."""

    def invoke(line, status=0):
        result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stdout

    return invoke


@pytest.fixture(params=["as released", "saved again"])
def prepare(request, workspace, tmp_path):
    def path_to_open(path):
        if request.param == "as released":
            return path
        again = tmp_path / Path(path).name
        rb.save(rb.load(path), again)
        return again

    return path_to_open
