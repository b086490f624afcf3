"""Pairs up accepted rows of different classes, and counts the rejects among perturbed ones."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from reject_geometry._model import PrototypeModel

from .._common.checks import open_fraction

_BATCH_VALUES = 2**17  # rows times features perturbed at once


class Trial:
    """The rows of ``X`` that the model accepts, sorted by their predicted class."""

    def __init__(self, model: PrototypeModel, X: np.ndarray, theta: float, rule: str) -> None:
        self.theta = open_fraction("theta", theta)
        explanation = model.explain(X, theta, rule=rule)
        self.model = model
        self.rule = rule
        predicted = explanation.prediction[explanation.accepted]
        classes, sizes = np.unique(predicted, return_counts=True)
        if len(classes) < 2:
            raise ValueError(
                "theta must be low enough to accept rows of X in two classes, got "
                f"{theta!r}, which accepts {len(predicted)} rows in {classes.tolist()}"
            )
        self.rows = X[explanation.accepted][np.argsort(predicted, kind="stable")]
        self.class_size = np.repeat(sizes, sizes)
        self.class_end = np.repeat(np.cumsum(sizes), sizes)

    @property
    def _batch_size(self) -> int:
        return max(_BATCH_VALUES // self.model.n_features, 256)

    def n_batches(self, repeats: int) -> int:
        return len(range(0, repeats * len(self.rows), self._batch_size))

    def pairs(
        self, repeats: int, random: np.random.Generator
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Batches that hold each row ``repeats`` times, with random partners of other classes."""
        n = len(self.rows)
        size = self._batch_size
        for start in range(0, repeats * n, size):
            own = np.arange(start, min(start + size, repeats * n)) % n
            # Counting on from the end of a row's class, and around, passes all the other classes.
            other = (self.class_end[own] + random.integers(n - self.class_size[own])) % n
            yield self.rows[own], self.rows[other]

    def rejects(self, rows: np.ndarray) -> tuple[int, int]:
        counts = self.model.explain(rows, self.theta, rule=self.rule).counts
        return counts["borderline"], counts["outlier"]

    def rejects_after(
        self, rows: np.ndarray, cells: Any, changes: Iterable[np.ndarray]
    ) -> list[tuple[int, int]]:
        """The rejects when ``rows[cells]`` is replaced by each of ``changes`` in turn."""
        changed = rows.copy()
        counts = []
        for values in changes:
            changed[cells] = values
            counts.append(self.rejects(changed))
        return counts
