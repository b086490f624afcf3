"""What a world must supply, and a data set as a world."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import joblib
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import _safe_indexing, indexable

from reject_geometry._common.arrays import Floats, Ints, as_labels
from reject_geometry._common.checks import count
from reject_geometry._common.display import Shown

from .._core.dealer import Seed
from .._core.labels import class_positions, classes_in

MIN_ROWS, MAX_ROWS = 10, 10**7  # of a trial


@dataclass(frozen=True)
class Drawn:
    """Rows of a world, before any classifier has seen them."""

    X: Any
    y: Ints  # positions in the world's classes
    posterior: Floats | None = None  # each class's probability, given the row

    def take(self, rows: Ints) -> "Drawn":
        return Drawn(_safe_indexing(self.X, rows), self.y[rows])


class World(Shown, ABC):
    """A population to draw labelled rows from: a `GaussianMixture` or a `Population`.

    Attributes
    ----------
    name : str
        How results refer to it.
    classes : ndarray
        Its sorted labels.
    n_features : int
        The columns of its rows.
    """

    name: str
    classes: NDArray[Any]
    n_features: int

    def sample(self, n: int, rng: Seed = 0) -> tuple[Any, NDArray[Any]]:
        """Draw independent rows.

        Parameters
        ----------
        n : int
            How many.
        rng : int, Generator or None
            Seeds the draw.

        Returns
        -------
        X, y : array-like
            The rows and their labels.
        """
        drawn = self._draw(count("n", n, high=MAX_ROWS), np.random.default_rng(rng))
        return drawn.X, self.classes[drawn.y]

    @abstractmethod
    def _draw(self, n: int, rng: np.random.Generator) -> Drawn: ...

    @abstractmethod
    def _reference(self, rng: np.random.Generator) -> Drawn:
        """Equally likely rows to measure true risks on: all there are, or a fresh block."""

    @abstractmethod
    def _digest(self) -> str:
        """What tells this world from others, in a file of trials."""

    def __repr__(self) -> str:
        shape = f"{self.n_features} features, {len(self.classes)} classes"
        return f"<{type(self).__name__} {self.name!r}: {shape}>"


class Population(World):
    """A data set as a finite population, sampled with replacement. Its true risks are exact.

    Parameters
    ----------
    X : array-like
        Anything that the estimator takes, such as an array or a data frame.
    y : array-like
        The class of each row.
    name : str
        How results refer to it.

    Raises
    ------
    ValueError
        If there are not two classes, or not a row for each label.

    Examples
    --------
    >>> world = Population([[0.0], [1.0], [2.0]], ["a", "a", "b"])
    >>> world.sample(5)[1].tolist()
    ['b', 'a', 'a', 'a', 'a']
    """

    def __init__(self, X: Any, y: ArrayLike, *, name: str = "data") -> None:
        labels = as_labels("y", y)
        X = indexable(X)[0] if hasattr(X, "shape") else np.asarray(X)
        if X.shape[:1] != labels.shape:
            raise ValueError(f"X must have a row for each of {len(labels)} labels, got {X.shape}")
        self.classes, codes = encoded("y", labels)
        self.name = str(name)
        self.n_features = int(np.prod(X.shape[1:]))
        self._all = Drawn(X, codes)

    def __len__(self) -> int:
        return len(self._all.y)

    def _draw(self, n: int, rng: np.random.Generator) -> Drawn:
        return self._all.take(rng.integers(len(self), size=n))

    def _reference(self, rng: np.random.Generator) -> Drawn:
        return self._all

    def _digest(self) -> str:
        return joblib.hash((self._all.X, self._all.y, self.classes))


def encoded(name: str, labels: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    """The sorted classes, and each label's position among them."""
    classes = classes_in(labels) if len(labels) else ()
    if len(classes) < 2:
        raise ValueError(f"{name} must hold at least two classes, got {list(classes)}")
    return np.array(classes), class_positions(name, labels, classes)
