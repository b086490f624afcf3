"""Signals and full disks, each in a process of its own."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")

# The process signals itself during a query that would never end, with its files still open.
STOPPED = """
import os, signal, sys, threading
from rejectbounds._cli import main
from rejectbounds._io.atomic import atomic_write
from rejectbounds._io.tables import database, reading

def read_for_ever(*_):
    connection = database.connect()
    connection.execute("SET threads = 4")  # these go on unless the query is interrupted
    with database.scratch_file() as scratch, atomic_write("out.json") as draft:
        scratch.touch()
        draft.touch()
        threading.Timer(0.2, os.kill, (os.getpid(), int(sys.argv[1]))).start()
        connection.execute("SELECT sum(hash(range)) FROM range(1000000000000000)")

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits none
reading.read_text = read_for_ever
main(["certify", "scores.csv", "--max-error", "0.1"])
"""
LIMITED = """
import resource, sys
from rejectbounds._cli import main

resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
main(sys.argv[2:])
"""


def run_script(folder, script, *arguments):
    command = [sys.executable, "-B", "-c", script, *map(str, arguments)]
    environment = os.environ | {"TMPDIR": str(folder)}
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=60
    )


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_command_quietly_and_leaves_no_file(tmp_path, scores, number):
    result = run_script(tmp_path, STOPPED, int(number))
    assert (result.returncode, result.stderr) == (128 + number, "")
    assert os.listdir(tmp_path) == ["scores.csv"]


@pytest.mark.parametrize(
    ("room", "output", "blamed"),
    [(0.5, "out.csv", "a temporary file"), (1.1, "out.csv", "'out.csv'"), (1.1, "-", "a temp")],
)
def test_a_failed_write_does_not_blame_the_input(tmp_path, run, scores, room, output, blamed):
    run("certify scores.csv --max-error 0.1 --save rule.json")
    limit = int(room * (tmp_path / "scores.csv").stat().st_size)
    result = run_script(tmp_path, LIMITED, limit, "apply", "rule.json", "scores.csv", "-o", output)
    assert result.returncode == 2
    assert f"Error: cannot write {blamed}" in result.stderr
    assert ": File too large" in result.stderr and not set("{}") & set(result.stderr)
    assert sorted(os.listdir(tmp_path)) == ["rule.json", "scores.csv"]


def test_a_command_puts_the_signal_handlers_back(run):
    before = signal.getsignal(signal.SIGTERM)
    run("plan --help")
    assert signal.getsignal(signal.SIGTERM) == before
