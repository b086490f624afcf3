"""The `rejectbounds` command; docs/commands.md is its manual.

Each public module here is one command, imported when it is run, so that the calculators never
wait for scikit-learn or matplotlib.
"""

import errno
import importlib
import io
import shlex
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from .. import __version__
from .._core.checks import FindingError
from .._io.atomic import WriteError
from .._io.interrupts import interrupt_all
from ._output import AS_JSON, BAD_INPUT, COMMAND_LINE, note, say_json

COMMANDS = (
    *("study", "certify", "apply", "validate", "monitor", "explain"),
    *("plan", "bound", "split", "verify", "simulate"),
)
_STOPPING = [it for it in signal.Signals if it.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        # On Windows, click would take scores[1].csv for a pattern, and read scores1.csv.
        options["windows_expand_args"] = False
        return super().main(*args, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return importlib.import_module(f"{__name__}.{cmd_name}").command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if isinstance(sys.stdout, io.TextIOWrapper):  # a label may not fit the terminal's encoding
            sys.stdout.reconfigure(errors="backslashreplace")
        ctx.meta[COMMAND_LINE] = shlex.join(["rejectbounds", *args])
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: note(str(message), "Warning")
            try:
                with _stopping_cleanly():
                    return super().invoke(ctx)
            except BrokenPipeError:
                raise  # click ends quietly
            except Exception as error:
                if (message := _message(error)) is None:
                    raise
                note(message, "Error")
                if isinstance(error, FindingError) and ctx.meta.get(AS_JSON):
                    say_json({"finding": error.finding})
                ctx.exit(BAD_INPUT)


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """A signal unwinds the command, which removes its temporary files, and sets the status."""
    received = []

    def stop(number: int, frame: object) -> None:
        received.append(number)
        interrupt_all()  # or closing the database would wait for its query
        raise KeyboardInterrupt

    usual = (signal.SIG_DFL, signal.default_int_handler)  # under nohup, one stays ignored
    may_handle = threading.current_thread() is threading.main_thread()
    handled = [it for it in _STOPPING if may_handle and signal.getsignal(it) in usual]
    before = {number: signal.signal(number, stop) for number in handled}
    try:
        yield
    except BaseException:  # duckdb and others turn an interruption into an error of their own
        if not received:
            raise
        warnings.simplefilter("ignore")  # joblib's, about the trials that it drops
        raise SystemExit(128 + received[0]) from None
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _message(error: Exception) -> str | None:
    """What to tell the user; None for a fault of ours, whose traceback is needed."""
    if isinstance(error, WriteError):
        return str(error)
    if isinstance(error, OSError) and error.errno in _NO_ROOM:
        return f"cannot write the output: {error.strerror}"
    # A table is read, and written to standard output, through a temporary copy.
    if isinstance(cause := error.__cause__, OSError) and cause.errno in _NO_ROOM:
        advice = "Make room, or set TMPDIR to another folder"
        return f"cannot write a temporary file: {cause.strerror}. {advice}"
    if isinstance(error, ValueError | OSError | ImportError | MemoryError):
        return str(error) or "there is not enough memory"
    return None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Guarantees, sample sizes and explanations for classifiers that may refuse to answer.

    Exit status: 0 done, 2 bad input or a failed write, 3 not certified, not confirmed, an alarm
    or a failed check, 130 interrupted.
    """
