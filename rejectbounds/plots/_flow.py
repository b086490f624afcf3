"""The flow of patients through a diagnostic test."""

from matplotlib.axes import Axes

from .._certify.certificate import Certificate
from .._rejectors.cutoffs import INDETERMINATE, RESULTS
from ._style import BLACK, axes_or_new

_COLUMNS = (0.16, 0.5, 0.84)
_TOP, _MIDDLE, _BOTTOM = 0.88, 0.53, 0.16
_FORK = 0.72


def patient_flow(test: Certificate, *, ax: Axes | None = None) -> Axes:
    """Plot the patients by their result and then by their diagnosis.

    Parameters
    ----------
    test : Certificate
        From `diagnostic.certify`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.
    """
    ax = axes_or_new(ax)
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.set_axis_off()
    verdict = "" if test.certified else "\n(the test is not certified)"
    _box(ax, 0.5, _TOP, f"Patients with a marker and a diagnosis\nn = {test.n:,}{verdict}")
    ax.plot([0.5, 0.5], [_TOP, _FORK], color=BLACK, lw=1)
    ax.plot(_COLUMNS[::2], [_FORK, _FORK], color=BLACK, lw=1)
    for result, (controls, cases) in enumerate(test.counts.tolist()):
        x = _COLUMNS[result]
        ax.plot([x, x], [_FORK, _BOTTOM], color=BLACK, lw=1)
        fill = "0.88" if result == INDETERMINATE else "white"
        _box(ax, x, _MIDDLE, f"{RESULTS[result].capitalize()}\nn = {cases + controls:,}", fill)
        _box(ax, x, _BOTTOM, f"Disease: {cases:,}\nNo disease: {controls:,}", fill)
    return ax


def _box(ax: Axes, x: float, y: float, text: str, fill: str = "white") -> None:
    frame = {"boxstyle": "square,pad=0.7", "facecolor": fill, "edgecolor": BLACK}
    ax.text(x, y, text, ha="center", va="center", linespacing=1.5, bbox=frame)
