"""The training sizes that ``kappa="auto"`` tries. No row has a say in them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from .._claims import CUTOFF_CLAIMS
from .._claims._cutoff_claim import fewest_rows
from .._core.dealer import share_of_rows

USUAL_KAPPA = 0.7  # where nothing speaks for another share
_STEPS = (0.3, 0.6, 1.0)  # the rungs, as shares of the highest
_HIGHEST = 0.75  # of all rows
_LOWEST = 0.2  # of all rows, for a rung that stands alone
_FEWEST_TRAINING = 20  # rows, below which a further rung is not worth its share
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

    def needed(n_rungs: int) -> int:
        level = (1 - confidence) / n_rungs / n_segments
        return n_segments * _fewest_certifying(claims, level)

    if needed(1) >= n:  # no split can succeed, so the model may as well be a good one
        return (Rung(share_of_rows(USUAL_KAPPA, n), 1.0),)
    highest = min(_HIGHEST * n, n - _ROOM * needed(len(_STEPS)))
    sizes = [round(step * highest) for step in _STEPS if step * highest >= _FEWEST_TRAINING]
    if highest < _LOWEST * n or not sizes:
        spare = n - _ROOM * needed(1)
        sizes = [share_of_rows(min(max(spare / n, _LOWEST), USUAL_KAPPA), n)]
    return tuple(Rung(size, 1 / len(sizes)) for size in sizes)


def _fewest_certifying(claims: Mapping[str, Any], level: float) -> int:
    """About the rows that prove the caps of a flawless model. Each cap counts rows of its own."""
    of_error = claims.get("max_error")
    caps = list(of_error.values()) if isinstance(of_error, Mapping) else [of_error]
    caps += [
        1 - value
        for name, value in claims.items()
        if value is not None and name in CUTOFF_CLAIMS and not CUTOFF_CLAIMS[name].at_most
    ]
    caps = [cap for cap in caps if cap is not None and 0 < cap < 1]
    return sum(fewest_rows(cap, level / len(caps)) for cap in caps)
