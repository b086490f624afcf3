"""A threshold for each prototype (Fischer, Hammer and Wersing, "Optimal local rejection")."""

import numpy as np

from reject_geometry._common.arrays import Floats

from ..._core.rows import Rows
from ._family import Family, best_threshold, rows_by_slot


def _maximize(rows: Rows, gains: Floats) -> Floats:
    """The cost is a sum over the prototypes' cells, so each has its best threshold on its own."""
    cells = rows_by_slot(rows.nearest, len(rows.owners or rows.classes))
    return np.array([best_threshold(rows.score[cell], gains[cell]) for cell in cells])


FAMILY = Family(
    name="prototype_threshold",
    vc_dimension=lambda n_prototypes: n_prototypes,
    threshold_names=lambda cells: [f"score near prototype {i}" for i in range(len(cells))],
    conditions=lambda rows: [(rows.score, rows.nearest)],
    maximize=_maximize,
    by_prototype=True,
)
