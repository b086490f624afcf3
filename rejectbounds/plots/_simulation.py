"""Bounds beside true risks, against the number of rows and against the split."""

from __future__ import annotations

from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

from reject_geometry._common.checks import one_of

from ._style import BLACK, GREY, PINK, RED, SKY, axes_or_new, legend_above

if TYPE_CHECKING:
    from .._simulation.cells import Audit
    from .._simulation.split_result import SplitSimulation

# The audit's methods that bound the risk R₂: their labels and colours.
RISK_BOUNDS = {
    "(18), two samples": ("(18), two samples", RED),
    "(18), one sample": ("(18), one sample", PINK),
    "reject_cost": ("certificate", SKY),
}
_CHOICES = dict(simulation=("least risk", "-"), kappa_0=("κ₀", "--"), bound=("least (18)", ":"))


def audit(
    result: Audit, world: str | None = None, family: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """Plot the mean bounds on the risk and the mean true risk against the number of rows.

    Parameters
    ----------
    result : Audit
        From `rejectbounds.audit`.
    world : str, optional
        The name of the world to show. By default the audit's first.
    family : str, optional
        The family of rejectors to show. By default the audit's first.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Raises
    ------
    ValueError
        If the audit has no bound on the risk, or no such world or family.
    """
    cells = [c for c in result.cells if c.method in RISK_BOUNDS and c.check != "controls"]
    if not cells:
        raise ValueError("the audit holds no bound on the risk: it needs bounds or certificates")
    worlds = list(dict.fromkeys(c.world for c in cells))
    world = one_of("world", world or worlds[0], worlds)
    families = list(dict.fromkeys(str(c.family) for c in cells))
    family = one_of("family", family or families[0], families)
    cells = [c for c in cells if c.world == world and c.family == family]
    cells.sort(key=lambda c: c.n)
    sizes = sorted({c.n for c in cells})
    ax = axes_or_new(ax)
    for method, (label, color) in RISK_BOUNDS.items():
        if own := [c for c in cells if c.method == method]:
            ax.plot(sizes, [c.mean_bound or 0 for c in own], "o-", color=color, label=label)
            truth = [c.mean_truth or 0 for c in own]
    ax.plot(sizes, truth, "s--", color=BLACK, label="true risk")
    ax.axhline(result.reject_cost, color=GREY, ls=":", label="rejecting all")
    ax.set(xscale="log", xlabel="Rows of a trial")
    ax.set_xticks(sizes, [f"{n:,}" for n in sizes])
    ax.xaxis.set_minor_locator(NullLocator())
    return _with_risk_axis(ax)


def split_simulation(
    result: SplitSimulation, *, bounds: bool = True, ax: Axes | None = None
) -> Axes:
    """Plot the true risk, within two standard errors, against the share of rows that train.

    Parameters
    ----------
    result : SplitSimulation
        From `simulate_split`.
    bounds : bool
        Whether to show bound (18) and the certificate's as well, with that of ``kappa="auto"``.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.
    """
    ax = axes_or_new(ax)
    kappas = result.kappas
    spread = 2 * result.risk_error
    ax.plot(kappas, result.risk, "s-", color=BLACK, ms=4, label="true risk")
    ax.fill_between(kappas, result.risk - spread, result.risk + spread, color=GREY, alpha=0.25)
    if bounds:
        ax.plot(kappas, result.certified_bound, "o-", color=SKY, ms=4, label="certificate")
        if (auto := result.auto) is not None:
            label = 'certificate, kappa="auto"'
            ax.plot(auto.kappa, auto.certified_bound, "*", color=SKY, mec=BLACK, ms=14, label=label)
        if result.bound is not None:
            ax.plot(kappas, result.bound, "o-", color=RED, ms=4, label="(18), two samples")
    for name, (label, style) in _CHOICES.items():
        if name in result.choices:
            kappa = result.choices[name].kappa
            ax.axvline(kappa, color=GREY, ls=style, label=f"{label}, {kappa:.2f}")
    ax.set(xlabel="κ, the share of rows that train", xlim=(0, 1))
    return _with_risk_axis(ax, logarithmic=bounds)


def _with_risk_axis(ax: Axes, logarithmic: bool = True) -> Axes:
    if logarithmic and ax.dataLim.ymax > 3 * ax.dataLim.ymin > 0:
        ax.set_yscale("log")
        ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        ax.yaxis.set_minor_locator(NullLocator())
        ax.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    ax.set_ylabel("Risk R₂, the mean cost of a row")
    legend_above(ax, ax.get_legend_handles_labels()[0])
    return ax
