"""The training sizes that ``kappa="auto"`` tries. No row has a say in them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from .._claims import CUTOFF_CLAIMS
from .._claims._cutoff_claim import fewest_rows
from .._core.dealer import share_of_rows

# Each rung's share of the rows, where there is room, and of δ. The middle one is never far from
# the best, and the others are for models that learn much faster or slower.
_RUNGS = {0.2: 0.25, 0.4: 0.5, 0.7: 0.25}
_LOWEST, _, _HIGHEST = _RUNGS
# Dividing δ costs most where rows are few. Below these sizes one rung has it all.
_FEWEST_TRAINING, _FEWEST_CERTIFYING = 40, 100
_ALONE = 0.35  # that rung's share of the rows
_FEWEST_ALONE = 20  # rows, on which most estimators can at least be fitted
_ROOM = 2  # a model errs now and then, so claims take about twice the rows of a flawless one


class Rung(NamedTuple):
    n_train: int  # the first rows, or groups, of one random order; all others certify
    share: float  # of δ


def ladder(
    n: int, claims: Mapping[str, Any], confidence: float = 0.95, n_segments: int = 1
) -> tuple[Rung, ...]:
    """The rungs for ``n`` rows or groups, lowest first. Their shares add up to 1.

    ``claims`` are the user's keywords, such as ``{"max_error": 0.05}``. Settings are ignored.
    """

    def needed(share: float) -> int:
        return n_segments * _fewest_certifying(claims, share * (1 - confidence) / n_segments)

    room = n - max(_ROOM * needed(_RUNGS[_HIGHEST]), _FEWEST_CERTIFYING)
    scale = min(n, room / _HIGHEST)
    if _LOWEST * scale >= _FEWEST_TRAINING and room >= _ALONE * n:
        return tuple(Rung(round(kappa * scale), share) for kappa, share in _RUNGS.items())
    if needed(1) >= n:  # no split can succeed, so the model may as well be a good one
        return (Rung(share_of_rows(_HIGHEST, n), 1.0),)
    size = max(min(_ALONE * n, n - _ROOM * needed(1)), _LOWEST * n, _FEWEST_ALONE)
    return (Rung(share_of_rows(min(size / n, _HIGHEST), n), 1.0),)


def _fewest_certifying(claims: Mapping[str, Any], level: float) -> int:
    """About the rows that prove the caps of a flawless model. Each cap counts rows of its own."""
    of_error = claims.get("max_error")
    asked = list(of_error.values()) if isinstance(of_error, Mapping) else [of_error]
    asked += [
        1 - value
        for name, value in claims.items()
        if value is not None and name in CUTOFF_CLAIMS and not CUTOFF_CLAIMS[name].at_most
    ]
    caps = [cap for cap in asked if cap is not None and 0 < cap < 1]
    return sum(fewest_rows(cap, level / len(caps)) for cap in caps)
