"""The plot of why one row was rejected."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np
from matplotlib.axes import Axes

from reject_geometry import Attributions

from ._annotations import feature_labels, legend_above
from ._style import SERIES_COLORS, axes_or_new

MAX_FEATURES = 10


def attributions(
    result: Attributions,
    row: int = 0,
    *,
    feature_names: Sequence[object] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The ten weightiest features in ``row`` of `PrototypeModel.attributions`, and the rest."""
    n_rows, n_features = result.remoteness.shape
    if not isinstance(row, Integral) or not -n_rows <= row < n_rows:
        raise ValueError(f"row must be the index of one of the {n_rows} rows, got {row!r}")
    names = feature_labels(feature_names, n_features)
    parts = np.array([result.remoteness[int(row)], result.ambiguity[int(row)]])
    order = np.argsort(-np.abs(parts.sum(axis=0)), kind="stable")
    shown, rest = order[:MAX_FEATURES], order[MAX_FEATURES:]
    labels, bars = [names[i] for i in shown], parts[:, shown]
    if rest.size:
        labels.append(f"the other {rest.size}")
        bars = np.column_stack([bars, parts[:, rest].sum(axis=1)])

    ax, places = axes_or_new(ax), np.arange(len(labels))
    handles: list = [
        ax.barh(places - 0.2, bars[0], 0.4, color=SERIES_COLORS[4], label="far from its prototype"),
        ax.barh(places + 0.2, bars[1], 0.4, color=SERIES_COLORS[2], label="toward the rival"),
        *ax.plot(bars.sum(axis=0), places, "D", ms=4, color=SERIES_COLORS[0], label="both"),
    ]
    ax.axvline(0, color=SERIES_COLORS[0], lw=0.8)
    ax.set_yticks(places, labels)
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.set(xlabel=f"Part of the load {parts.sum():.3g} (rejected above 1)", ylabel="Feature")
    legend_above(ax, handles)
    return ax
