"""All that a study learns before it certifies: an encoding, a scaler, a GMLVQ, a novelty test."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import StandardScaler

import reject_geometry as rg
from reject_geometry._common.arrays import Floats

from .._core.dealer import Lottery
from .._core.labels import classes_in
from .encoding import Encoding
from .novelty import Novelty
from .study_inputs import Data, for_novelty, novelty_test
from .study_parts import Part
from .study_split import Split


@dataclass(frozen=True)
class Trained:
    encoding: Encoding
    center: Floats
    scale: Floats
    classifier: rg.GMLVQ
    novelty: Novelty | None
    training: Part
    validation: Part
    test: Part


def train(
    data: Data, split: Split, lottery: Lottery, prototypes_per_class: int, false_alarm: float
) -> Trained:
    table, y, rows = data.table, data.y, split.training
    _check_two_classes(y[rows])
    encoding = Encoding.fit(table.names, table.columns, data.positions, rows)
    encoded = encoding.encoded(table.columns)
    scaler = StandardScaler().fit(encoded[rows])
    X = (encoded - scaler.mean_) / scaler.scale_
    drawn = np.ones(len(y), bool) if data.groups is None else lottery.one_of_each_group(data.groups)

    random = lottery.generator
    classifier = rg.GMLVQ(prototypes_per_class, random_state=int(random.integers(2**31)))
    classifier.fit(X[rows], y[rows])

    unusual = for_novelty(encoding, X, encoding.unseen(table.columns))
    held_out = split.novelty[drawn[split.novelty]]
    novelty = novelty_test(X[rows], y[rows], unusual[held_out], false_alarm, random)
    novel = np.zeros(len(y), bool) if novelty is None else novelty.flags(unusual)

    whole = Part(X, y, data.groups, drawn, novel, classifier, data.classes)
    parts = map(whole.take, (split.training, split.validation, split.test))
    return Trained(encoding, scaler.mean_, scaler.scale_, classifier, novelty, *parts)


def _check_two_classes(y: NDArray[Any]) -> None:
    if len(seen := classes_in(y)) < 2:
        raise ValueError(
            f"the {len(y):,} rows drawn for training are all of class {seen[0]!r}: "
            "the study needs more rows of the other classes"
        )
