"""The power curve of a plan."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from .._core.wording import percent
from .._planning.plan import Plan
from ._style import BLACK, GREY, RED, axes_or_new


def power_curve(plan: Plan, *, ax: Axes | None = None) -> Axes:
    """Plot the power against the number of rows, or of patients.

    Parameters
    ----------
    plan : Plan
        Its size and its target power are marked, and any range for a pilot's sampling error.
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
    low, high = plan.n_range or (n, n)
    ends = min(n, low) / 5, max(1.6 * n + 2, min(1.1 * (high or np.inf), 4 * n))
    sizes = np.unique(np.linspace(*ends, 400).astype(int))
    power = plan._power_at(sizes, exactly=False)
    assert plan._study is not None and plan.power is not None  # since it has a curve
    ax = axes_or_new(ax)
    ax.plot(sizes, power, color=BLACK, lw=1.2, label="power" if plan.target_power else None)
    if plan.target_power is not None:
        target = f"target, {percent(plan.target_power)}"
        ax.axhline(plan.target_power, color=GREY, ls="--", label=target)
    axis, outcome = plan._study.counted.capitalize(), plan._study.outcome
    ax.plot(n, plan.power, "o", color=RED, ms=8, label=f"{n:,} {plan._unit}")
    if plan.n_range is not None:
        # The same curve, stretched to reach the target at either end of the range.
        best = plan._power_at(np.minimum(sizes * n // low, 20 * n), exactly=False)
        worst = plan._power_at(sizes * n // high, exactly=False) if high else 0
        span = f"{low:,} to {high:,}" if high else f"{low:,} or more"
        ax.fill_between(sizes, worst, best, color=GREY, alpha=0.2, lw=0, label=f"range, {span}")
    chance = "Estimated chance" if plan.is_estimate else "Chance"
    ax.set(xlabel=axis, ylabel=f"{chance} of {outcome}", xlim=(0, None), ylim=(0, 1.02))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="lower right")
    return ax
