"""Read Parquet, and give its columns back unchanged.

duckdb reads the cells, but drops what Arrow adds to Parquet: durations, time zones, categories,
the pandas index and decimals of over 38 digits. pyarrow copies the columns of such files.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .cells import duration_text, fraction_text
from .database import connect, file_literal, load_numbers, load_texts, scratch_file
from .limits import check_size
from .table import Table

_DIGITS = {"s": 0, "ms": 3, "us": 6, "ns": 9}
_SPARK_COLUMNS = b"org.apache.spark.sql.parquet.row.metadata"  # would hide new ones from Spark


@dataclass(eq=False)
class ArrowFile(Table):
    """A Parquet file that holds more than its cells say."""

    data: bytes = b""
    ranges: Sequence[dict[str, Any]] = ()  # a pandas index that is stored as start, stop and step


def read_parquet(source: str, data: bytes) -> Table:
    database = connect()
    with scratch_file() as path:
        path.write_bytes(data)
        file = file_literal(path)
        # The schema has the true names; read_parquet would rename duplicates.
        schema = database.sql(f"SELECT name, num_children, precision FROM parquet_schema({file})")
        fields = schema.fetchall()[1:]
        names = []
        nested = 0  # how many of the next entries are parts of the last column
        for name, children, _ in fields:
            if not nested:
                names.append(name)
            nested = max(nested - 1, 0) + (children or 0)
        aliases = ", ".join(f"c{i}" for i in range(len(names)))
        rows = f"read_parquet({file}, hive_partitioning = false) AS file({aliases})"
        [(count,)] = database.sql(f"SELECT count(*) FROM {rows}").fetchall()
        check_size(source, count, len(names))
        database.execute(f"CREATE TABLE cells AS FROM {rows}")
        notes = dict(database.sql(f"SELECT key, value FROM parquet_kv_metadata({file})").fetchall())
    indexes = json.loads(notes.get(b"pandas", "{}")).get("index_columns", [])
    parts = source, tuple(names), database, lambda i: i + 1
    if notes.keys() & {b"ARROW:schema", b"pandas"} or any((it or 0) > 38 for *_, it in fields):
        ranges = [index for index in indexes if isinstance(index, dict)]
        return ArrowFile(*parts, typed=True, indexes=indexes, data=data, ranges=ranges)
    return Table(*parts, typed=True)


def write_extended(table: ArrowFile, names: Sequence[str], new_rows: str, path: Path) -> None:
    """The file's own columns and metadata, and the columns of the query `new_rows`."""
    from pyarrow import parquet

    result = _own_columns(table)
    new = table.database.sql(new_rows).to_arrow_table()
    for name, column in zip(names, new.columns, strict=True):
        result = result.append_column(name, column)
    notes = {key: it for key, it in (result.schema.metadata or {}).items() if key != _SPARK_COLUMNS}
    with path.open("wb") as file:  # a name could be taken for a URL
        parquet.write_table(result.replace_schema_metadata(notes), file)


def exported(table: ArrowFile) -> Table:
    """For another format: what duckdb changed is put back as text, and an index is a column."""
    database = table.database.cursor()  # whose temporary table hides the one that was read
    names, selected, sources = list(table.columns), [], ["cells"]
    for i, column in enumerate(_own_columns(table).columns):
        if (texts := _exact_texts(column)) is not None:
            load_texts(database, f"exact{i}", texts)
            sources.append(f"exact{i}")
        selected.append(f"c{i}" if texts is None else f"exact{i} AS c{i}")
    for index in table.ranges:
        rows = range(index["start"], index["stop"], index["step"])
        # pandas too ignores a range that no longer fits the rows.
        if len(rows) == len(table) and (index["name"] is not None or rows != range(len(table))):
            load_numbers(database, "row_names", {"row_name": np.array(rows)})
            sources.append("row_names")
            selected.append(f"row_name AS c{len(names)}")
            names.append("__index_level_0__" if index["name"] is None else str(index["name"]))
    joined = " POSITIONAL JOIN ".join(sources)
    database.execute(f"CREATE TEMP TABLE cells AS SELECT {', '.join(selected)} FROM {joined}")
    return replace(table, columns=tuple(names), database=database)


def _own_columns(table: ArrowFile) -> Any:
    import pyarrow
    from pyarrow import parquet

    try:
        return parquet.ParquetFile(pyarrow.BufferReader(table.data)).read()
    except (pyarrow.ArrowException, OSError) as error:
        raise ValueError(f"cannot read {table.source}, which may be damaged: {error}") from error


def _exact_texts(column: Any) -> list[str | None] | None:
    """None for a column that duckdb has right."""
    import pyarrow

    kind = column.type
    if pyarrow.types.is_decimal(kind) and kind.precision > 38:
        return [None if value is None else f"{value:f}" for value in column.to_pylist()]
    if not (pyarrow.types.is_duration(kind) or getattr(kind, "tz", None)):
        return None
    ticks, digits = column.cast("int64").to_pylist(), _DIGITS[kind.unit]
    if pyarrow.types.is_duration(kind):
        return [None if tick is None else duration_text(tick, digits) for tick in ticks]
    # Python's own times end at microseconds.
    seconds = [(tick or 0) // 10**digits for tick in ticks]
    moments = map(str, pyarrow.array(seconds, pyarrow.timestamp("s", kind.tz)).to_pylist())
    return [
        None if tick is None else text[:19] + fraction_text(tick, digits) + text[19:]
        for tick, text in zip(ticks, moments, strict=True)
    ]
