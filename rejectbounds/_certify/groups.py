"""Several rows from one patient: one row of each, or every row through its group's mean."""

import math
from dataclasses import replace

import numpy as np

from .._claims._request import Request
from .._claims._threshold_claim import ThresholdClaim
from .._core.budget import Budget
from .._core.dealer import Dealer, Lottery
from .._core.sample import Sample
from .._rejectors.evidence import OfGroups
from .._rejectors.path import path_of_quantiles
from .selection import Settings

GROUP_METHODS = ("auto", "one_row", "all_rows")
_SET_ASIDE = (12, 0.02, 300)  # groups that fix the thresholds to test: fewest, share and most


def evidence(
    sample: Sample,
    request: Request,
    settings: Settings,
    method: str,
    has_segments: bool,
    budget: Budget,
) -> OfGroups | Sample:
    """The groups' means, or the rows with one of each drawn. No certifying row has a say in it."""
    claims = request.parts.get(None, ())
    obstacles = {
        "segments": has_segments,
        f"family={settings.family!r}": settings.family != "threshold",
        "planned_coverage": settings.planned_coverage is not None,
        "anything but a lone max_error or max_loss": not (
            len(claims) == 1 and claims[0].caps_mean_of_groups
        ),
    }
    obstacle = next((name for name, applies in obstacles.items() if applies), None)
    if method == "all_rows" and obstacle:
        raise ValueError(f"group_method='all_rows' has no proof with {obstacle}: use 'one_row'")
    is_promising = not obstacle and _has_groups_enough(sample, claims[0], budget.level)
    if method == "all_rows" or (method == "auto" and is_promising):
        return _by_group_means(sample, settings.lottery, method)
    return _with_one_row_each(sample, settings.lottery)


def _with_one_row_each(sample: Sample, lottery: Lottery) -> Sample:
    assert sample.groups is not None
    return replace(sample, drawn=lottery.one_of_each_group(sample.groups))


def _has_groups_enough(sample: Sample, claim: ThresholdClaim, delta: float) -> bool:
    """A bet gains at most the cap from a group, and some quarter of that in a usual world."""
    low, high = claim.loss_range
    cap = (claim.value - low) / (high - low)
    return sample.n_groups * cap / (1 - cap) >= -7 * math.log(delta)


def _by_group_means(sample: Sample, lottery: Lottery, method: str) -> OfGroups | Sample:
    """The evidence of all rows; or, where groups seem too small for that, one row of each."""
    assert sample.groups is not None
    fewest, share, most = _SET_ASIDE
    n_aside = min(max(fewest, int(share * sample.n_groups)), most, sample.n_groups // 2)
    dealer = Dealer.shuffling(sample.n_groups, lottery.generator)
    is_aside = np.isin(sample.groups, dealer.deal(n_aside))
    aside = sample.take(is_aside)
    rest = sample.take(~is_aside)
    if method == "auto" and len(aside) < 2 * n_aside:
        return _with_one_row_each(rest, lottery)
    return OfGroups(rest, path_of_quantiles(aside.rows))
