"""Several rows from one patient: one row of each, or every row through its group's mean."""

import math

import numpy as np

from .._claims._request import Request
from .._claims._threshold_claim import ThresholdClaim
from .._core.dealer import Dealer, Lottery
from .._core.sample import Sample
from .._rejectors.evidence import OfGroups
from .._rejectors.path import path_of_quantiles
from .selection import Settings

GROUP_METHODS = ("auto", "one_row", "all_rows")
_SET_ASIDE = (12, 0.02, 300)  # groups that fix the thresholds to test: fewest, share and most


def takes_all_rows(
    sample: Sample, request: Request, settings: Settings, method: str, delta: float
) -> bool:
    """Or one row of each group. No row's score or loss has a say in it."""
    claims = request.parts.get(None, ())
    obstacles = {
        "segments": sample.segments is not None,
        f"family={settings.family!r}": settings.family != "threshold",
        "planned_coverage": settings.planned_coverage is not None,
        "anything but a lone max_error or max_loss": not (
            len(claims) == 1 and claims[0].caps_mean_of_groups
        ),
    }
    obstacle = next((name for name, applies in obstacles.items() if applies), None)
    if method == "all_rows" and obstacle:
        raise ValueError(f"group_method='all_rows' has no proof with {obstacle}: use 'one_row'")
    if method != "auto":
        return method == "all_rows"
    return not obstacle and _has_groups_enough(sample, claims[0], delta)


def _has_groups_enough(sample: Sample, claim: ThresholdClaim, delta: float) -> bool:
    """A bet gains at most the cap from a group, and some quarter of that in a usual world."""
    low, high = claim.loss_range
    cap = (claim.value - low) / (high - low)
    return sample.n_groups * cap / (1 - cap) >= -7 * math.log(delta)


def by_group_means(sample: Sample, lottery: Lottery, method: str) -> OfGroups | Sample:
    """The evidence of all rows; or, where groups seem too small for that, one row of each."""
    assert sample.groups is not None
    fewest, share, most = _SET_ASIDE
    n_aside = min(max(fewest, int(share * sample.n_groups)), most, sample.n_groups // 2)
    dealer = Dealer.shuffling(sample.n_groups, lottery.generator)
    is_aside = np.isin(sample.groups, dealer.deal(n_aside))
    aside = sample.take(is_aside)
    rest = sample.take(~is_aside)
    if method == "auto" and len(aside) < 2 * n_aside:
        return rest.with_one_of_each_group(lottery)
    return OfGroups(rest, path_of_quantiles(aside.rows))
