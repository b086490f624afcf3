"""A study's certificate against the share of the rows that train."""

from __future__ import annotations

from typing import TYPE_CHECKING

from matplotlib.axes import Axes

from ._style import BLACK, GREY, PINK, RED, SKY, as_percent, axes_or_new, legend_above

if TYPE_CHECKING:
    from .._models.study_result import Study

_AXIS = {
    "bound": "Certified bound",
    "coverage": "Certifying rows that get an answer",
    "error": "Certifying rows that get a wrong answer",
}


def splits(study: Study, *, ax: Axes | None = None) -> Axes:
    """Plot the certificate of each split that a study tried, against the share that trains.

    Parameters
    ----------
    study : Study
        Its chosen split, the paper's κ₀ and the tightest published split are marked.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.
    """
    ax = axes_or_new(ax)
    merits = {it.kappa: getattr(it, study.chosen_by) for it in study.tried if it.n_certified}
    if len(merits) > 1:
        ax.plot(*zip(*merits.items(), strict=True), "o-", color=BLACK, lw=1.2, label="tried")
    if study.kappa in merits:
        label = f"{'chosen' if study.kappa_source == 'auto' else 'given'}, {study.kappa:.2f}"
        ax.plot(study.kappa, merits[study.kappa], "o", color=RED, ms=10, label=label)
    if failed := [it.kappa for it in study.tried if not it.n_certified]:
        low, on_axis = [0.03] * len(failed), ax.get_xaxis_transform()
        ax.plot(failed, low, "x", color=GREY, ms=8, transform=on_axis, label="not certified")
    published = (
        ("the paper's κ₀", study.kappa_0, "--", SKY),
        ("tightest published bound", study.kappa_tightest, ":", PINK),
    )
    for name, kappa, style, color in published:
        if kappa is not None:
            ax.axvline(kappa, ls=style, color=color, lw=1.8, label=f"{name}, {kappa:.2f}")
    ax.set(xlabel="κ, the share of the rows that train", ylabel=_AXIS[study.chosen_by])
    ax.set(xlim=(0, 1), ylim=(0, 1.1 * max(merits.values(), default=0) or 1))
    if study.chosen_by != "bound":
        ax.yaxis.set_major_formatter(as_percent)
    legend_above(ax, ax.get_legend_handles_labels()[0], columns=2)
    return ax
