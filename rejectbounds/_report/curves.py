"""Curves that pass through the rule that was certified."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from reject_geometry._common.arrays import Floats

from .._certify.certificate import Certificate
from .._core.outcomes import sample_of
from .._core.partition import Segments
from .._core.rows import Rows
from .._core.sample import Sample
from .._rejectors.curves import error_reject_curve, risk_coverage_curve
from .._rejectors.families import FAMILIES
from .blocks import Figure
from .segments import measure

FIGURES = ("risk-coverage", "error-reject")


def figures(certificate: Certificate, arguments: Mapping[str, Any]) -> list[Figure]:
    """``arguments`` are the rows, as `certify` took them."""
    from .. import plots

    sample = _sample(certificate, arguments)
    if certificate.segments or certificate.loss_range is not None:
        return [_mean_losses(certificate, sample, arguments.get("segments"))]
    is_independent = certificate.n_groups is None
    single = certificate.family == "threshold"
    score = sample.rows.score if single else _room_to_spare(certificate, sample.rows)
    rows = _as_arguments(sample, score)
    moved = "a single threshold is lowered" if single else "the rule's thresholds move together"
    caption = f"Errors among accepted rows as {moved}."
    if by_class := _curves_by_class(certificate, sample):
        caption = (
            "Errors among the accepted predictions of each capped class, as observed while its "
            "own threshold is lowered."
        )
    elif single and is_independent:
        caption += (
            " The grey band covers every threshold at once, so it is often wider than a promise "
            "for one rule needs to be. The certificate does not rest on it, and stands even where "
            "the band crosses the cap."
        )
    has_band = single and is_independent
    curve = by_class or risk_coverage_curve(**rows, confidence=certificate.confidence)
    return [
        Figure(
            FIGURES[0],
            caption,
            # Thresholds that were learned on these rows would void the band.
            lambda ax: plots.risk_coverage(curve, certificate, band=has_band, ax=ax),
        ),
        Figure(
            FIGURES[1],
            f"Errors against rejects, as observed while {moved}.",
            lambda ax: plots.error_reject(error_reject_curve(**rows), certificate, ax=ax),
        ),
    ]


def _sample(certificate: Certificate, arguments: Mapping[str, Any]) -> Sample:
    """The rows on the score that was certified."""
    rows = {name: it for name, it in arguments.items() if name not in ("segments", "groups")}
    loss_range = certificate.loss_range if certificate.judged_by == "loss" else None
    sample = sample_of(
        rows.pop("y_true", None), **rows, loss_range=loss_range, costs=certificate.costs
    )
    return replace(sample, rows=certificate.rejector.score_kind.measured(sample.rows))


def _mean_losses(certificate: Certificate, sample: Sample, segments: Any) -> Figure:
    """A curve for each segment, or one for all rows."""
    from ..plots._losses import MOST_CURVES, Curve, mean_losses

    parts = {None: (certificate, sample)}
    if certificate.segments:
        rows = Segments.of(segments, len(sample)).rows()
        largest = sorted(rows, key=lambda label: -len(rows[label]))[:MOST_CURVES]
        parts = {it: (certificate.segments[it], sample.take(rows[it])) for it in largest}
    curves: dict[Any, Curve] = {}
    for label, (part, of_part) in parts.items():
        single = part.family == "threshold"
        score = of_part.rows.score if single else _room_to_spare(part, of_part.rows)
        curves[label] = Curve.of(score, of_part.loss, part)
    what = measure(certificate)
    caption = f"The {what} as observed while the rule is loosened, which is no guarantee."
    if certificate.reject_cost is not None:
        what = "mean cost, with rejects"
        caption = (
            "The mean cost of all rows, rejects included, as observed while the rule is loosened."
        )
    else:
        what += " of accepted rows"
    if len(parts) < len(certificate.segments or ()):
        caption += f" Only the {MOST_CURVES} largest segments are drawn."
    return Figure(FIGURES[0], caption, lambda ax: mean_losses(ax, curves, what.capitalize()))


def _curves_by_class(certificate: Certificate, sample: Sample) -> dict[Any, Any]:
    capped = [result.predicted for result in certificate.claims if result.predicted is not None]
    parts = {label: sample.part(label) for label in capped}
    return {
        label: risk_coverage_curve(**_as_arguments(part, part.rows.score))
        for label, part in parts.items()
        if len(part)
    }


def _room_to_spare(certificate: Certificate, rows: Rows) -> Floats:
    """By how much each row clears the rule, which accepts those with 0 or more."""
    thresholds = np.array(certificate._thresholds.thresholds)
    rooms = []
    for values, slot in FAMILIES[certificate.family].conditions(rows):
        above_all = np.nextafter(values.max(), np.inf)
        rooms.append(values - thresholds[slot].clip(values.min(), above_all))
    return np.min(rooms, axis=0)


def _as_arguments(sample: Sample, score: Floats) -> dict[str, Any]:
    """Only whether a row is wrong matters to a curve, and only the order of the scores."""
    ranks = np.unique(score, return_inverse=True)[1]
    right = np.zeros(len(sample), int)
    return {"y_true": 1 * sample.wrong, "scores": ranks, "y_pred": right, "classes": [0, 1]}
