"""How a learner scores rows that it has not seen, after training on more or fewer others."""

import math
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import _safe_indexing

from reject_geometry._common.arrays import Floats, Ints

from ..._core.labels import Label
from ..._core.sample import Sample
from ..._models import training
from ..._models.goal import Goal
from ..._models.strengths import Output, family_for, output_to_certify
from ..model import seeded
from ..world import World

_FEWEST_TRAINING = 8
_SHARES_OF_PILOT = (0.9, 2 / 3, 0.5)  # that train; below them, each size is `_STEP` times the last
_STEP = 0.7
_FITS = 8  # at each size, at the least
_MOST_TRAINING = 5000  # rows of a world
_WORLD_ROWS = 30_000  # that stand for it


@dataclass(frozen=True)
class Scored:
    """The same rows, scored in several rounds by models that were trained on equally many others.

    All rounds stand in one sample, one after another. Then they come again with wrong labels.
    """

    samples: dict[str, Sample]  # under each score that the study compares
    rounds: int
    n_rows: int
    error: float  # without rejects

    def take(self, rows: Ints, rounds: Ints, mislabelled: Any = False) -> dict[str, Sample]:
        index = (mislabelled * self.rounds + rounds) * self.n_rows + rows
        return {name: sample.take(index) for name, sample in self.samples.items()}

    @property
    def all_rounds(self) -> dict[str, Sample]:
        rounds, rows = np.divmod(np.arange(self.rounds * self.n_rows), self.n_rows)
        return self.take(rows, rounds)


class LearningCurve(ABC):
    """Each size is trained when it is first asked for, with a seed of its own."""

    def __init__(
        self, estimator: Any, goal: Goal, X: Any, y: NDArray[Any], groups: Ints | None, seed: int
    ) -> None:
        self.estimator, self.goal, self.X, self.y, self.seed = estimator, goal, X, y, seed
        self.classes = np.unique(y)
        self.n_features = math.prod(np.shape(X)[1:])
        self.grouped = groups is not None
        self.units = np.arange(len(y)) if groups is None else groups  # the independent draws
        self.n_units = int(self.units.max()) + 1
        self.sizes = self._highest_sizes()
        while (size := round(_STEP * self.sizes[-1])) >= _FEWEST_TRAINING:
            self.sizes.append(size)
        self.best = self._scored(self.sizes[0])
        self._known: dict[int, Scored | None] = {self.sizes[0]: self.best}

    def at(self, n_train: int) -> Scored | None:
        """At the next size below, so a model learns nothing beyond the highest.

        None if the learner cannot be trained on so few rows.
        """
        size = next((size for size in self.sizes if size <= n_train), None)
        if size is not None and size not in self._known:
            self._known[size] = None
            with suppress(ValueError), warnings.catch_warnings():
                warnings.simplefilter("ignore")  # of sizes that the user never asked for
                self._known[size] = self._scored(size)
        return None if size is None else self._known[size]

    @property
    def chances(self) -> Floats:
        """Of each row, if a unit is drawn and then one of its rows."""
        return 1 / np.bincount(self.units)[self.units] / self.n_units

    @property
    def shares(self) -> dict[Label, float]:
        shares = np.bincount(np.searchsorted(self.classes, self.y), self.chances)
        return dict(zip(self.classes.tolist(), shares.tolist(), strict=True))

    def errors(self) -> dict[int, float]:
        """The error rate without rejects, at the highest size and at about half of it."""
        sizes = self.sizes[2], self.sizes[0]
        return {size: scored.error for size in sizes if (scored := self.at(size))}

    @abstractmethod
    def rounds_for(self, scored: Scored, n: int, rng: np.random.Generator) -> Ints:
        """The round from which each of one study's rows takes its scores."""

    @abstractmethod
    def _highest_sizes(self) -> list[int]:
        """Falling."""

    @abstractmethod
    def _rounds(self, size: int, rng: np.random.Generator) -> Iterator[Output]:
        """Each scores all rows, in their order."""

    def _scored(self, size: int) -> Scored:
        rng = np.random.default_rng([self.seed, size])
        rounds = list(self._rounds(size, rng))
        truth = np.tile(np.searchsorted(self.classes, self.y), len(rounds))
        other = (truth + rng.integers(1, len(self.classes), len(truth))) % len(self.classes)
        samples = self.goal.samples(self.classes[np.append(truth, other)], _joined(2 * rounds), {})
        error = np.mean([it["y_pred"] != self.y for it in rounds], axis=0) @ self.chances
        return Scored(samples, len(rounds), len(self.y), float(error))

    def _output(
        self, X: Any, y: NDArray[Any], groups: Ints | None, unseen: Any, rng: np.random.Generator
    ) -> Output:
        return self._scores_of(self._trained(X, y, groups, rng), unseen)

    def _trained(
        self, X: Any, y: NDArray[Any], groups: Ints | None, rng: np.random.Generator
    ) -> Any:
        model = seeded(self.estimator, rng)
        return training.trained(model, X, y, {}, np.arange(len(y)), groups)

    def _scores_of(self, model: Any, X: Any) -> Output:
        self.goal = self.goal.with_family(family_for(model, self.goal.family))
        return output_to_certify(model, X, self.classes, self.goal.family)


class OfPilot(LearningCurve):
    """By cross-validation. A round is the work of several models, so rounds are mixed freely."""

    def scores(self, X: Any) -> Floats:
        """Of one model, for the checks that ask which features it uses."""
        return self._scores_of(self._model, X)["scores"]

    @cached_property
    def _model(self) -> Any:
        groups = self.units if self.grouped else None
        return self._trained(self.X, self.y, groups, np.random.default_rng(self.seed))

    def _highest_sizes(self) -> list[int]:
        return [math.floor(share * self.n_units) for share in _SHARES_OF_PILOT]

    def rounds_for(self, scored: Scored, n: int, rng: np.random.Generator) -> Ints:
        return rng.integers(scored.rounds, size=n)

    def _rounds(self, size: int, rng: np.random.Generator) -> Iterator[Output]:
        """The units stand in a circle. Each stretch is scored after training on all the others."""
        starts = range(0, self.n_units, self.n_units - size)
        for _ in range(max(2, math.ceil(_FITS / len(starts)))):
            places = rng.permutation(self.n_units)[self.units]
            outputs, order = [], []
            for start in starts:
                trains = (places - start) % self.n_units >= starts.step
                seen, unseen = np.flatnonzero(trains), np.flatnonzero(~trains & (places >= start))
                groups = self.units[seen] if self.grouped else None
                X, new = _safe_indexing(self.X, seen), _safe_indexing(self.X, unseen)
                outputs.append(self._output(X, self.y[seen], groups, new, rng))
                order.append(unseen)
            yield _joined(outputs, np.argsort(np.concatenate(order)))


class OfWorld(LearningCurve):
    """A round is one model, so each study has the luck of one training."""

    def __init__(self, estimator: Any, goal: Goal, world: World, seed: int) -> None:
        self.world = world
        super().__init__(estimator, goal, *world.sample(_WORLD_ROWS, seed), None, seed)

    def _highest_sizes(self) -> list[int]:
        return [round(_MOST_TRAINING * _STEP**step) for step in range(3)]

    def rounds_for(self, scored: Scored, n: int, rng: np.random.Generator) -> Ints:
        return np.full(n, rng.integers(scored.rounds))

    def _rounds(self, size: int, rng: np.random.Generator) -> Iterator[Output]:
        for _ in range(_FITS):
            yield self._output(*self.world.sample(size, rng), None, self.X, rng)


def _joined(outputs: list[Output], order: Ints | slice = slice(None)) -> Output:
    return {
        "scores": np.concatenate([it["scores"] for it in outputs])[order],
        "y_pred": np.concatenate([it["y_pred"] for it in outputs])[order],
        "classes": outputs[0]["classes"],
    }
