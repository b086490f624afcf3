"""Output files that are whole or absent, and never replace an input or an unrelated file."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

StrPath = str | os.PathLike[str]


class WriteError(ValueError):
    """A failure to write, whose message names the file."""


@contextmanager
def atomic_write(path: StrPath) -> Iterator[Path]:
    """Yield a path to write to, which replaces `path` if the block ends without an error.

    It has the suffix of `path`, for libraries that choose a format by it. A new file gets ordinary
    permissions, a replaced file keeps its own, and a symbolic link is written through.
    """
    target = Path(os.path.realpath(path))
    try:
        check_writable(path)
        with _draft_folder(target) as folder:
            draft = Path(folder, "draft" + Path(path).suffix)
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise WriteError(f"cannot write {os.fspath(path)!r}: {error.strerror or error}") from error


@contextmanager
def _draft_folder(target: Path) -> Iterator[Path]:
    """Not tempfile's: on Windows a file would keep that folder's private permissions."""
    folder = target.with_name(f".partial-{os.urandom(8).hex()}")
    try:
        folder.mkdir()
        if target.exists():  # which may be private; on Windows this changes nothing
            with suppress(OSError):
                folder.chmod(folder.stat().st_mode & ~(stat.S_IRWXG | stat.S_IRWXO))
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def check_writable(path: StrPath) -> None:
    """Refuse to replace a read-only file, or anything but a regular file."""
    if not os.path.exists(path):
        return
    mode = os.stat(path).st_mode
    if not stat.S_ISREG(mode):
        raise WriteError(f"cannot write {os.fspath(path)!r}: it is not a regular file")
    # Renaming asks for no permission on the file, and root has them all.
    if not (mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) and os.access(path, os.W_OK)):
        raise WriteError(f"cannot write {os.fspath(path)!r}: it is read-only")


def check_replaceable(path: StrPath, kind: str, is_of_kind: Callable[[StrPath], bool]) -> None:
    """Refuse to replace anything but an empty file or an earlier output of the same kind."""
    check_writable(path)
    if os.path.exists(path) and os.path.getsize(path) and not is_of_kind(path):
        raise WriteError(
            f"{os.fspath(path)!r} exists and is not {kind}, so it is not replaced: choose another "
            "name, or delete it first"
        )


def check_not_input(output: StrPath | None, *inputs: StrPath | None) -> None:
    """Refuse an output that is read-only, or an input under any name; "-" is standard input."""
    if output is None or output == "-":
        return
    for source in filter(None, inputs):
        with suppress(OSError):  # what does not exist cannot be overwritten
            if os.path.samestat(os.stat(output), os.stat(0 if source == "-" else source)):
                raise ValueError(
                    f"the output {os.fspath(output)!r} would overwrite the input "
                    f"{os.fspath(source)!r}: choose another name"
                )
    check_writable(output)
