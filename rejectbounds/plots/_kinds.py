"""Plots of how often each kind of reject occurs: by threshold, perturbation and feature."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from reject_geometry import FeatureProfile, KindsByThreshold, PerturbationTable, RejectShares

from ._annotations import as_percent, feature_labels, legend_above
from ._style import KIND_COLORS, SERIES_COLORS, axes_or_new

MAX_FEATURES = 40  # more bars leave no room for their names


def kinds_by_threshold(
    result: KindsByThreshold, theta: float | None = None, *, ax: Axes | None = None
) -> Axes:
    """Figure 2a of the geometry paper, from `rg.kinds_by_threshold`. A line marks ``theta``."""
    ax, marker = axes_or_new(ax), "o" if len(result.thetas) <= 12 else ""
    for kind, color in KIND_COLORS.items():
        ax.plot(result.thetas, getattr(result, kind), color=color, lw=2, marker=marker, label=kind)
    if theta is not None:
        ax.axvline(theta, color=SERIES_COLORS[4], lw=1, ls=":", label=f"θ = {theta:.3g}")
    ax.set(xlabel="Threshold θ on RelSim", ylabel=f"Rows, of {result.n:,}", xlim=(0, 1))
    ax.set_ylim(-0.03 * result.n, 1.03 * result.n)
    ax.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    handles = ax.get_legend_handles_labels()[0]
    if result.accuracy is not None:
        right = ax.twinx()
        handles += right.plot(
            result.thetas, result.accuracy, f"{marker}--", c=SERIES_COLORS[0], label="accuracy"
        )
        span = max(1 - np.nanmin(result.accuracy, initial=1), 0.01) * 1.3
        right.set(ylabel="Accuracy on accepted rows", ylim=(max(1 - span, -0.03), 1 + 0.03 * span))
        right.yaxis.set_major_formatter(as_percent)
    legend_above(ax, handles, columns=5)
    return ax


def perturbation_table(table: PerturbationTable, *, ax: Axes | None = None) -> Axes:
    """Table 1 of the geometry paper, from `rg.perturbation_table`: a group of bars a column."""
    ax, parts = axes_or_new(ax, (8, 4)), (table.interpolation, table.crossover, table.noise)
    names = ["interpolation", "crossover", *(f"noise\nσ = {sigma:g}" for sigma in table.sigmas)]
    centers, step = np.arange(len(names)), 1 / (len(table.ks) + 1.5)
    positions = (centers[:, None] + step * (table.ks - table.ks.mean())).ravel()
    borderline = np.vstack([part.borderline.T for part in parts]).ravel()
    outlier = np.vstack([part.outlier.T for part in parts]).ravel()
    _stacked(ax, positions, RejectShares(borderline, outlier), 0.88 * step)
    ax.set_xticks(positions, np.tile(table.ks, len(names)).astype(str), fontsize="small")
    ax.set_xticks(centers, names, minor=True)
    ax.tick_params(axis="x", which="minor", length=0, pad=20, labelsize="small")
    ax.xaxis.remove_overlapping_locs = False
    ax.set_xlabel(f"Strength k and perturbation, at θ = {table.theta:.3g}")
    ax.margins(x=0.02)
    legend_above(ax, ax.get_legend_handles_labels()[0])
    return ax


def feature_profile(
    profile: FeatureProfile,
    perturbation: str = "noise",
    *,
    feature_names: Sequence[object] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The rejects that ``"noise"`` or ``"crossover"`` in each feature causes, and its relevance.

    Draws the result of `rg.feature_profile` for the 40 most relevant features, in that order.
    """
    if perturbation not in ("noise", "crossover"):
        raise ValueError(f"perturbation must be 'noise' or 'crossover', got {perturbation!r}")
    names = feature_labels(feature_names, len(profile.relevance))
    shown = np.argsort(-profile.relevance, kind="stable")[:MAX_FEATURES]
    ax, positions = axes_or_new(ax, (8, 4.8)), np.arange(len(shown))
    shares = getattr(profile, perturbation)
    _stacked(ax, positions, RejectShares(shares.borderline[shown], shares.outlier[shown]), 0.8)
    ax.set_xticks(positions, [names[i] for i in shown], fontsize="small")
    ax.tick_params(axis="x", rotation=0 if feature_names is None and len(shown) < 20 else 90)
    what = f"Noise of σ = {profile.sigma:g}" if perturbation == "noise" else "Crossover"
    distance = "with Ω" if profile.use_omega else "without Ω"
    ax.set_xlabel(f"{what} in one feature, {distance}, at θ = {profile.theta:.3g}")
    ax.margins(x=0.01)
    right = ax.twinx()
    dots = right.plot(profile.relevance[shown], "o", ms=4, c=SERIES_COLORS[0], label="relevance")
    right.set(ylabel="Relevance", ylim=(0, 1.05 * profile.relevance.max() or 1))
    legend_above(ax, [*ax.get_legend_handles_labels()[0], *dots])
    return ax


def _stacked(ax: Axes, positions: np.ndarray, shares: RejectShares, width: float) -> None:
    for kind, bottom in (("borderline", 0), ("outlier", shares.borderline)):
        ax.bar(positions, getattr(shares, kind), width, bottom, color=KIND_COLORS[kind], label=kind)
    top = 1.05 * (shares.borderline + shares.outlier).max()
    ax.set(ylabel="Perturbed rows rejected", ylim=(0, top or 1))
    ax.yaxis.set_major_formatter(as_percent)
