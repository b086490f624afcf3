"""Legends, ticks and users' names in plots."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ._style import literal

MAX_LABEL = 28  # characters; a longer name would squeeze the axes


def short_label(name: object) -> str:
    """A user's name as one line of plain text, cut in the middle if it is long."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    if len(text) > MAX_LABEL:
        text = f"{text[: MAX_LABEL // 2]}…{text[1 - MAX_LABEL // 2 :]}"
    return literal(text)


def feature_labels(names: Sequence[object] | None, n_features: int) -> list[str]:
    if names is not None and (isinstance(names, str) or len(names) != n_features):
        raise ValueError(f"feature_names must hold {n_features} names, got {names!r}")
    return [short_label(name) for name in (range(n_features) if names is None else names)]


def as_percent(share: float, _position: float | None = None) -> str:
    """A tick's label with no trailing zeros, which matplotlib's own formatter keeps."""
    return f"{round(100 * share, 10) + 0:g}%"


def legend_above(ax: Axes, handles: Sequence[Artist], columns: int = 3) -> None:
    """A legend outside the axes, where it can hide no data."""
    ax.legend(
        # matplotlib fills columns first, and readers read rows.
        handles=[handle for start in range(columns) for handle in handles[start::columns]],
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=columns,
        frameon=False,
        fontsize="small",
        columnspacing=1.2,
        handlelength=1.6,
        handletextpad=0.5,
    )
