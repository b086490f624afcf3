"""The narrowest grey zone at which all claims hold."""

import numpy as np

from reject_geometry._common.arrays import Floats, Mask

from .._claims._cutoff_claim import PassingRegion
from .._core import rounding
from .._rejectors.cohort import Cohort

_EVEN_CUTS = 100


def narrowest(
    cohort: Cohort, passing: list[PassingRegion], ends: set[bool], prevalence: float | None
) -> tuple[float, float] | None:
    """On the rising marker. ``ends`` are those that claims are about: True for the negative."""
    cuts = candidate_cuts(cohort, passing)

    def all_hold(low: Floats, high: Floats) -> Mask:
        holds = low <= high
        for certified in passing:
            holds = holds & certified.holds(low, high)
        return holds

    # Cut-offs that meet or cross leave no grey zone.
    single = cuts[all_hold(cuts, cuts)]
    below = _share_below(cohort, cuts, prevalence)
    if len(single):
        if ends == {True, False}:
            shares = below[np.searchsorted(cuts, single)]
            cut = single[np.argmin(np.abs(shares - (shares[0] + shares[-1]) / 2))]
        else:
            cut = single[-1] if ends == {True} else single[0]
        return float(cut), float(cut)
    if len(ends) < 2:
        return None
    widths = np.where(all_hold(cuts[:, None], cuts), below - below[:, None], np.inf)
    if not np.isfinite(widths).any():
        return None
    lows, highs = np.nonzero(widths == widths.min())
    best = np.argmin(cuts[highs] - cuts[lows])
    return float(cuts[lows[best]]), float(cuts[highs[best]])


def candidate_cuts(cohort: Cohort, passing: list[PassingRegion]) -> Floats:
    """Short numbers just inside each place where a claim may stop holding, and some between."""
    everyone = cohort.everyone
    even = everyone[np.linspace(0, len(everyone) - 1, _EVEN_CUTS).astype(np.intp)]
    highs = np.concatenate([rounding.raised(even), *(it.highs for it in passing)])
    lows = np.concatenate([it.lows for it in passing])
    cuts = np.append(_just_above(highs, everyone), -_just_above(-lows, -everyone[::-1]))
    return np.unique(cuts + 0.0)  # adding 0 turns -0 into 0


def _just_above(bounds: Floats, ascending: Floats) -> Floats:
    """The shortest safe number between each bound and the next value."""
    position = ascending.searchsorted(bounds)
    beyond = ascending[-1] + (ascending[-1] / 100 - ascending[0] / 100 or 1)
    above = np.where(position < len(ascending), ascending.take(position, mode="clip"), beyond)
    # Two margins keep clear of the counts' own, and of the move to a steady point.
    low = rounding.raised(rounding.raised(bounds))
    high = rounding.lowered(rounding.lowered(above))
    return rounding.shortest(low, high)


def _share_below(cohort: Cohort, cuts: Floats, prevalence: float | None) -> Floats:
    if prevalence is None:
        return cohort.everyone.searchsorted(cuts).astype(float)
    of_cases = cohort.cases.searchsorted(cuts) / max(len(cohort.cases), 1)
    of_controls = cohort.controls.searchsorted(cuts) / max(len(cohort.controls), 1)
    return prevalence * of_cases + (1 - prevalence) * of_controls
