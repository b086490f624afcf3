"""Arithmetic that keeps (rows, few) arrays in column order.

numpy's inner loops then run along the many rows, which is about three times faster.
"""

import numpy as np

from .._common.arrays import Floats

EPS = float(np.finfo(np.float64).eps)


def times(rows: Floats, matrix: Floats) -> Floats:
    """`rows @ matrix`."""
    if len(matrix) == 1:  # an outer product, at which matmul is slow
        return (matrix.T * rows.T).T
    return (matrix.T @ rows.T).T


def dots(first: Floats, second: Floats) -> Floats:
    """The inner product of each pair of rows."""
    return np.einsum("ij,ij->i", first, second)


def take(array: Floats, rows: np.ndarray) -> Floats:
    """`array[rows]` for row numbers."""
    return array.T.take(rows, axis=1).T
