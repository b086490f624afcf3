"""Progress bars on standard error, for a terminal and for work that has lasted a moment."""

import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeVar

DELAY = 1.0  # seconds before a bar appears
_REFRESH = 0.25

Item = TypeVar("Item")


@dataclass(eq=False)
class _Task:
    name: str
    total: int | None
    done: int = 0
    began: float = field(default_factory=time.monotonic)

    def advance(self) -> None:
        self.done += 1


_open_tasks: ContextVar[list[_Task] | None] = ContextVar("open_tasks", default=None)


@contextmanager
def progress(
    name: str, total: int | None = None, shown: bool | None = None
) -> Iterator[Callable[[], None]]:
    """Yield a function that counts one step of ``total``. As a decorator, show the time only.

    Work inside other work gets a line below it. The outermost decides whether any is ``shown``.
    """
    task = _Task(name, total)
    with _display(shown) as tasks:
        tasks.append(task)
        try:
            yield task.advance
        finally:
            tasks.remove(task)


def each_with_progress(name: str, work: Callable[[Item], object], items: Sequence[Item]) -> list:
    """The results of ``work`` on each of the ``items``."""
    results = []
    with progress(name, len(items)) as advance:
        for item in items:
            results.append(work(item))
            advance()
    return results


@contextmanager
def _display(shown: bool | None) -> Iterator[list[_Task]]:
    if (tasks := _open_tasks.get()) is not None:
        yield tasks
        return
    tasks = []
    finished = threading.Event()
    # A thread draws, so that a bar also appears during one long step.
    painter = threading.Thread(target=_paint, args=(tasks, finished), daemon=True)
    token = _open_tasks.set(tasks)
    try:
        if _is_watched() if shown is None else shown:
            painter.start()
        yield tasks
    finally:
        _open_tasks.reset(token)
        finished.set()
        if painter.is_alive():
            painter.join()


def _is_watched() -> bool:
    """Workers share the terminal, and would draw over each other."""
    try:
        if not sys.stderr.isatty():
            return False
    except (AttributeError, ValueError):  # there is none, or it is closed
        return False
    from multiprocessing import parent_process

    return parent_process() is None and threading.current_thread() is threading.main_thread()


def _paint(tasks: list[_Task], finished: threading.Event) -> None:
    if finished.wait(DELAY):
        return
    from rich import progress as bars
    from rich.console import Console

    display = bars.Progress(
        *bars.Progress.get_default_columns(),
        bars.TextColumn("{task.fields[count]}"),
        bars.TimeElapsedColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    lines: dict[_Task, bars.TaskID] = {}
    with display:
        while not finished.is_set():
            due = [task for task in tasks.copy() if time.monotonic() - task.began >= DELAY]
            for task in lines.keys() - due:
                display.remove_task(lines.pop(task))
            for task in due:
                if task not in lines:
                    lines[task] = display.add_task(
                        task.name, total=task.total, completed=task.done, count=""
                    )
                    display.tasks[-1].start_time = task.began
                display.update(lines[task], completed=task.done, count=_count(task))
            display.refresh()
            finished.wait(_REFRESH)


def _count(task: _Task) -> str:
    if task.total is not None:
        return f"{task.done:,}/{task.total:,}"
    return f"step {task.done:,}" if task.done else ""
