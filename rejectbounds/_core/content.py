"""What rows hold, in a form that is the same whatever their container and precision."""

import hashlib
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reject_geometry._common.arrays import Ints

Signatures = NDArray[np.uint64]

_ODD = np.uint64(0x9E3779B97F4A7C15)  # multiplying by it loses no bits


def as_codes(values: Any) -> Any:
    """Each cell as the bits of a 32-bit float, or as a checksum if the table is not all numbers."""
    if hasattr(values, "tocsr"):
        table = values.tocsr().sorted_indices()
        return type(table)((_bits(table.data), table.indices, table.indptr), table.shape)
    cells = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    try:
        return _bits(cells)
    except (TypeError, ValueError):  # text, dates, or whatever else a pipeline takes
        texts = (repr(cell).encode(errors="backslashreplace") for cell in cells.ravel().tolist())
        return np.fromiter(map(zlib.crc32, texts), np.uint32, cells.size).reshape(cells.shape)


def _bits(cells: NDArray[Any]) -> NDArray[np.uint32]:
    with np.errstate(all="ignore"):
        return (np.nan_to_num(cells.astype(np.float32)) + 0).view(np.uint32)  # -0 + 0 is 0


def digest(tables: Sequence[Any]) -> int:
    """The SHA-256 of tables of codes."""
    hashed = hashlib.sha256()
    for codes in tables:
        if hasattr(codes, "tocsr"):
            stored = codes.tocoo()
            positions = np.ravel_multi_index((stored.row, stored.col), stored.shape)
            hashed.update(_stored_cells(stored.data, positions))
        elif codes.ndim > 1:
            hashed.update(_stored_cells(codes.ravel(), np.arange(codes.size)))
        else:
            hashed.update(codes.tobytes())
    return int(hashed.hexdigest(), 16)


def _stored_cells(codes: NDArray[np.uint32], positions: Ints) -> bytes:
    """What a sparse table stores. Only the positions tell two tables of 0s and 1s apart."""
    is_stored = codes != 0
    return codes[is_stored].tobytes() + positions[is_stored].astype(np.int64).tobytes()


def signatures(tables: Sequence[Any]) -> Signatures:
    """A number for each row of these tables of codes. Equal rows get equal numbers."""
    found = np.zeros(tables[0].shape[0], np.uint64)
    for codes in tables:
        table = codes if codes.ndim == 2 else codes.reshape(len(codes), -1)
        weights = _mixed(np.arange(1, table.shape[1] + 1, dtype=np.uint64)) | np.uint64(1)
        found = _mixed(found + table @ weights)
    return found


def _mixed(numbers: Signatures) -> Signatures:
    numbers = numbers * _ODD
    return (numbers ^ (numbers >> np.uint64(29))) * _ODD
