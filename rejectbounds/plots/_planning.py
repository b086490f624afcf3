"""The power curve of a plan."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from .._core.wording import percent
from .._planning.plan import Plan
from ._style import BLACK, GREY, RED, axes_or_new


def power_curve(plan: Plan, *, ax: Axes | None = None) -> Axes:
    """Plot the power against the number of validation rows, or of patients.

    Parameters
    ----------
    plan : Plan
        Its size and its target power are marked.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Raises
    ------
    ValueError
        If the plan has no size, or found it by resampling.
    """
    n = plan.n or 0
    sizes = np.unique(np.linspace(n / 5, 1.6 * n + 2, 400).astype(int))
    power = plan._power_at(sizes, exactly=False)
    assert plan._study is not None and plan.power is not None  # since it has a curve
    ax = axes_or_new(ax)
    ax.plot(sizes, power, color=BLACK, lw=1.2, label="power" if plan.target_power else None)
    if plan.target_power is not None:
        target = f"target, {percent(plan.target_power)}"
        ax.axhline(plan.target_power, color=GREY, ls="--", label=target)
    axis, outcome = plan._study.counted.capitalize(), plan._study.outcome
    ax.plot(n, plan.power, "o", color=RED, ms=8, label=f"{n:,} {plan._unit}")
    chance = "Estimated chance" if plan.is_estimate else "Chance"
    ax.set(xlabel=axis, ylabel=f"{chance} of {outcome}", xlim=(0, None), ylim=(0, 1.02))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="lower right")
    return ax
