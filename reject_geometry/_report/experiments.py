"""The experiments on a model."""

import numpy as np

from .._common.blocks import Grid, share
from .._common.document import Document, shows
from .._common.facts import counted, facts
from .._experiments.perturbations import FeatureProfile, PerturbationTable, RejectShares
from .._experiments.projection import Projection
from .._experiments.regions import Regions
from .._experiments.thresholds import KindsByThreshold
from .rows import at_theta

_LISTED_THRESHOLDS = 7
_SPACES = {
    "input": "The plane is that of the model's two features.",
    "model": "The plane is the whole space after the model's map.",
    "slice": "The plane only cuts the space, so a row's kind can differ from its background.",
}


@shows
def of_kinds_by_threshold(result: KindsByThreshold) -> Document:
    listed = np.linspace(0, len(result.thetas) - 1, _LISTED_THRESHOLDS).round().astype(int)
    header = ["Theta", "Accepted", "Borderline", "Outlier"]
    counts = result.accepted, result.borderline, result.outlier
    rows = []
    for i in np.unique(listed):
        rows.append([f"{result.thetas[i]:.4g}", *(f"{count[i]:,}" for count in counts)])
        if result.accuracy is not None:
            rows[-1].append(share(result.accuracy[i]) if result.accepted[i] else "none")
    header += ["Accepted and right"] * (result.accuracy is not None)
    headline = f"{counted(result.n, 'row')} at {counted(len(result.thetas), 'threshold')}"
    return Document(headline, "Their kinds are observed, not promised.", [Grid(header, rows)])


@shows
def of_projection(projection: Projection) -> Document:
    meanings = {
        "points": "the rows' coordinates",
        "prototypes": "the prototypes' coordinates",
        "flat": "whether all lies on one line",
        "in_plane": "what lies in the plane, and is not merely projected onto it",
    }
    rows = counted(len(projection.points), "row")
    return Document(
        f"{rows} and {counted(len(projection.prototypes), 'prototype')} in a plane",
        "The rows' kinds were found in the full space.",
        [facts(projection, meanings)],
    )


@shows
def of_regions(regions: Regions) -> Document:
    rows = [
        (kind, share(np.count_nonzero(regions.kind == kind) / regions.kind.size))
        for kind in regions.rows.explanation.counts
    ]
    grid = f"{len(regions.xs):,} × {len(regions.ys):,}"
    return Document(
        f"The kinds on a grid of {grid} points, {at_theta(regions.rows.explanation.theta)}",
        _SPACES[regions.space],
        [Grid(("Kind", "Share of this grid"), rows)],
    )


@shows
def of_reject_shares(shares: RejectShares) -> Document:
    meanings = {"borderline": "the shares that became borderline", "outlier": "and outliers"}
    return Document(
        "Shares of perturbed rows, estimated by simulation", "", [facts(shares, meanings)]
    )


@shows
def of_perturbation_table(table: PerturbationTable) -> Document:
    parts = table.interpolation, table.crossover, table.noise
    borderline = np.column_stack([part.borderline for part in parts])
    outlier = np.column_stack([part.outlier for part in parts])
    rows = [(str(k), *map(_both, borderline[i], outlier[i])) for i, k in enumerate(table.ks)]
    header = ("k", "Interpolation", "Crossover", *(f"Noise, σ = {it:g}" for it in table.sigmas))
    headline = f"The rejects that each perturbation causes, {at_theta(table.theta)}"
    return Document(headline, _how(table), [Grid(header, rows)])


@shows
def of_feature_profile(profile: FeatureProfile) -> Document:
    rows = [
        (
            f"{i:,}",
            f"{profile.relevance[i]:.3f}",
            *(_both(it.borderline[i], it.outlier[i]) for it in (profile.crossover, profile.noise)),
        )
        for i in np.argsort(-profile.relevance, kind="stable")
    ]
    header = ("Feature, from 0", "Relevance", "Crossover", f"Noise, σ = {profile.sigma:g}")
    headline = f"The rejects that each feature causes, {at_theta(profile.theta)}"
    return Document(headline, _how(profile), [Grid(header, rows)])


def _both(borderline: float, outlier: float) -> str:
    return f"{100 * borderline:.1f} / {100 * outlier:.1f}"


def _how(result: PerturbationTable | FeatureProfile) -> str:
    return (
        f"Percent borderline / outlier, estimated by perturbing each of "
        f"{counted(result.n_accepted, 'accepted row')} {counted(result.repeats, 'time')}."
    )
