import io
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sklearn.datasets import load_iris

import reject_geometry as rg
import rejectbounds as rb
from reject_geometry._common import progress as bars

X, Y = load_iris(return_X_y=True)


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.has_count = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        if "1/3" in text:
            self.has_count.set()
        return super().write(text)


def test_a_terminal_gets_a_line_for_the_work_and_one_for_its_part(monkeypatch):
    terminal = Terminal()
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(bars, "DELAY", 0)
    with bars.progress("Whole"), bars.progress("Part", 3) as advance:
        advance()
        assert terminal.has_count.wait(60)
    assert "Whole" in terminal.getvalue()
    assert sys.stderr is terminal


def test_quick_work_shows_nothing_and_needs_no_rich(monkeypatch):
    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setattr(bars, "DELAY", 600)
    monkeypatch.setitem(sys.modules, "rich", None)
    monkeypatch.setattr(threading, "excepthook", lambda failure: sys.stderr.write("failed"))
    with bars.progress("Quick", 1) as advance:
        advance()
    assert sys.stderr.getvalue() == ""


def test_only_the_main_thread_of_a_terminal_draws_and_not_inside_hidden_work(monkeypatch):
    painted = []
    monkeypatch.setattr(bars, "_paint", lambda *_: painted.append(True))
    work = bars.progress("Work")(lambda: None)
    for stream in (io.StringIO(), None):
        monkeypatch.setattr(sys, "stderr", stream)
        work()
    monkeypatch.setattr(sys, "stderr", Terminal())
    with ThreadPoolExecutor(1) as workers:
        workers.submit(work).result()
    with bars.progress("Hidden", shown=False):
        work()
    assert not painted
    work()
    assert painted


def perturb(experiment):
    return experiment(rg.GMLVQ(random_state=0).fit(X, Y).model_, X, 0.3, repeats=2)


@pytest.mark.parametrize(
    ("name", "work"),
    [
        ("Training", lambda: rg.GMLVQ(random_state=0).fit(X, Y)),
        ("Study", lambda: rb.study(X, Y)),
        ("Perturbing", lambda: perturb(rg.perturbation_table)),
        ("Perturbing", lambda: perturb(rg.feature_profile)),
        ("Verifying", lambda: rg.verify(cases=1)),
        ("Planning", lambda: rb.plan_for_size(1000, coverage=0.8, expected_error=0.01)),
        ("Trials", lambda: rb.audit(sizes=200, trials=2, checks="bounds", families="threshold")),
    ],
)
def test_long_work_reports_its_progress_to_the_end(monkeypatch, name, work):
    tasks = []
    task_class = bars._Task

    def recorded(*arguments):
        tasks.append(task_class(*arguments))
        return tasks[-1]

    monkeypatch.setattr(bars, "_Task", recorded)
    work()
    assert name in [task.name for task in tasks]
    assert all(task.total in (None, task.done) for task in tasks)
