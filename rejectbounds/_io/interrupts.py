"""duckdb works in its own threads, which a signal to Python does not stop."""

from __future__ import annotations

from typing import TYPE_CHECKING
from weakref import WeakSet

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_alive: WeakSet[DuckDBPyConnection] = WeakSet()


def interruptible(database: DuckDBPyConnection) -> DuckDBPyConnection:
    _alive.add(database)
    return database


def interrupt_all() -> None:
    for database in list(_alive):
        database.interrupt()
