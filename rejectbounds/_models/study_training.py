"""All that a study learns before it certifies: an encoding, a scaler, a model, a novelty test."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.frozen import FrozenEstimator
from sklearn.preprocessing import StandardScaler

import reject_geometry as rg
from reject_geometry._common.arrays import Floats, Ints, Mask

from .._core.dealer import Lottery
from . import training
from .choice import Split
from .encoding import Encoding
from .novelty import Novelty, rate_before_choice
from .study_inputs import Data, for_novelty, novelty_test
from .study_parts import Part


@dataclass(frozen=True)
class Trained:
    encoding: Encoding
    center: Floats
    scale: Floats
    classifier: Any  # its ``model_`` is a `PrototypeModel`
    novelty: Novelty | None
    training: Part
    validation: Part
    test: Part

    @property
    def observed(self) -> Part:
        """The rows that estimates and explanations are of."""
        return self.test if len(self.test.y) else self.validation


@dataclass(frozen=True)
class NearestPrototype:
    """Another package's fitted model, read as a GMLVQ is."""

    model_: rg.PrototypeModel

    @property
    def classes_(self) -> NDArray[Any]:
        return self.model_.classes

    def predict(self, X: Floats) -> NDArray[Any]:
        return self.model_.predict(X)


@dataclass(frozen=True)
class Trainer:
    """What is the same for all the splits of a study."""

    data: Data
    lottery: Lottery
    splits: Sequence[Split]
    test_rows: Ints
    drawn: Mask  # one row of each group, or every row if there are none
    estimator: Any  # None for a GMLVQ
    prototypes_per_class: int
    false_alarm: float
    reject_novel: bool

    def train(self, split: Split) -> Trained:
        data, table = self.data, self.data.table
        rows, of_novelty, validation = self._rows(split)
        encoding = Encoding.fit(table.names, table.columns, data.positions, rows)
        encoded = encoding.encoded(table.columns)
        scaler = StandardScaler().fit(encoded[rows])
        X = (encoded - scaler.mean_) / scaler.scale_
        classifier = self._classifier(X, rows)

        unusual = for_novelty(encoding, X, encoding.unseen(table.columns))
        novelty = novelty_test(X[rows], data.y[rows], self.lottery.generator)
        novel = np.zeros(len(X), bool)
        if novelty is not None:
            novelty = self._calibrated(novelty, unusual[of_novelty])
            novel = novelty.flags(unusual)

        whole = Part(X, data.y, data.groups, self.drawn, novel, classifier, data.classes)
        parts = map(whole.take, (rows, validation, self.test_rows))
        return Trained(encoding, scaler.mean_, scaler.scale_, classifier, novelty, *parts)

    def _rows(self, split: Split) -> tuple[Ints, Ints, Ints]:
        """Those that train, that set the novelty test's cut, and that certify."""
        rows, dealer = split.dealt()
        if self.reject_novel:  # the test is part of the rule, so certifying rows cannot set its cut
            of_novelty, validation = dealer.deal(len(dealer.undealt) // 3), dealer.deal()
        else:
            of_novelty = validation = dealer.deal()
        return rows, of_novelty[self.drawn[of_novelty]], validation

    def _classifier(self, X: Floats, rows: Ints) -> Any:
        y = self.data.y
        if self.estimator is None:
            seed = int(self.lottery.generator.integers(2**31))
            return rg.GMLVQ(self.prototypes_per_class, random_state=seed).fit(X[rows], y[rows])
        fitted = training.trained(self.estimator, X, y, {}, rows, self.data.groups)
        return NearestPrototype(rg.PrototypeModel.from_estimator(fitted))

    def _calibrated(self, novelty: Novelty, held_out: Floats) -> Novelty:
        sizes = [len(self._rows(split)[1]) for split in self.splits]
        rate = rate_before_choice(self.false_alarm, sizes)
        return novelty.calibrated(held_out, rate)._promising(self.false_alarm)


def check_estimator(estimator: Any, prototypes_per_class: int) -> None:
    if estimator is None:
        return
    if isinstance(estimator, FrozenEstimator) or not hasattr(estimator, "fit"):
        raise ValueError(
            f"estimator must be a prototype classifier that study can train, got {estimator!r}. "
            "For one that is already trained, use certify, or RejectClassifier(FrozenEstimator(…))"
        )
    if prototypes_per_class != 1:
        raise ValueError("prototypes_per_class is for the study's own GMLVQ: set it on estimator")
