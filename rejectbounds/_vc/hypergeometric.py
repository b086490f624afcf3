"""The VC bound of Leboeuf, LeBlanc and Marchand, by hypergeometric tail inversion."""

import numpy as np

from reject_geometry._common.arrays import Floats

from .._core import special

GHOST_RATIO = 4  # fixed, since the ghost sample's size may not depend on the errors seen
EXACT_TERMS = 48


def hypergeometric_bound(n: Floats, errors: Floats, d: float, delta: float) -> Floats:
    """An upper bound on the true error of a classifier with ``errors`` errors in ``n`` rows."""
    ghost = GHOST_RATIO * n
    total = n + ghost
    log_growth = d * (1 + np.log(np.maximum(total / d, 1)))
    rounding = 4e-15 * total * np.log(total)  # of the log-gamma terms, taken on the safe side
    log_level = np.log(delta / 4) - log_growth - rounding
    likely = errors
    unlikely = errors + ghost + 1
    while np.any(unlikely - likely > 1):
        middle = np.floor((likely + unlikely) / 2)
        is_unlikely = _log_tail(errors, n, middle, total) <= log_level
        likely = np.where(is_unlikely, likely, middle)
        unlikely = np.where(is_unlikely, middle, unlikely)
    return np.maximum(1, unlikely - 1 - errors) / ghost


def _log_tail(k: Floats, n: Floats, marked: Floats, total: Floats) -> Floats:
    """log P(at most k of the marked in n draws), never too low."""
    log_top = _log_choose(marked, k) + _log_choose(total - marked, n - k) - _log_choose(total, n)
    j = np.maximum(k[..., None] - np.arange(EXACT_TERMS), 0)
    spare = (total - marked - n)[..., None]
    left = marked[..., None] - j + 1
    ratios = j * np.maximum(spare + j, 0) / (left * (n[..., None] - j + 1))
    in_tail = ratios[..., 0] < 1
    ratios = np.where(in_tail[..., None], ratios, 0)
    terms = np.cumprod(ratios, axis=-1)
    # The ratios only fall, so a geometric series covers the terms that are left.
    rest = terms[..., -1] * ratios[..., -1] / (1 - ratios[..., -1])
    return np.where(in_tail, log_top + np.log1p(terms.sum(axis=-1) + rest), 0)


def _log_choose(n: Floats, k: Floats) -> Floats:
    return special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)
