"""A threshold for each predicted class (Fumera and Roli; equation 19)."""

import numpy as np

from reject_geometry._common.arrays import Floats

from ..._core.rows import Rows
from ._family import Family, best_threshold, rows_by_slot


def _maximize(rows: Rows, gains: Floats) -> Floats:
    groups = rows_by_slot(rows.predicted, len(rows.classes))
    return np.array([best_threshold(rows.score[group], gains[group]) for group in groups])


FAMILY = Family(
    name="class_threshold",
    vc_dimension=lambda n_classes: n_classes,
    threshold_names=lambda classes: [f"score when predicting {label}" for label in classes],
    conditions=lambda rows: [(rows.score, rows.predicted)],
    maximize=_maximize,
)
