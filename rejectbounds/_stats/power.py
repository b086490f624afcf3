"""Power as a function of the number of rows, and the size from which it stays high."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from reject_geometry._common.arrays import Floats, Ints

from .._core import special
from . import binomial

MAX_ROWS = 2_000_000
EVERY_SIZE_UP_TO = 50_000  # beyond, only sizes with three significant digits
LOG_TAIL = 21  # counts less likely than e^-21 are taken as failures
_BLOCK = 128  # sizes that are worked out together

Power = Callable[[Ints], Floats]


def joint_power(parts: Sequence[tuple[float, Power]]) -> Power:
    """The chance that all succeed, when each row falls to a part with the given odds."""
    if len(parts) == 1:
        return parts[0][1]
    half = len(parts) // 2
    first = joint_power(parts[:half])
    rest = first if parts[half:] == parts[:half] else joint_power(parts[half:])

    def both(sizes: Ints, of_first: Ints) -> Floats:
        of_rest = np.maximum(sizes[:, None] - of_first, 0)
        at_rest = rest(rounded_size(np.arange(of_rest.min(), of_rest.max() + 1)))
        return first(rounded_size(of_first)) * at_rest[of_rest - of_rest.min()]

    share = sum(odds for odds, _ in parts[:half]) / sum(odds for odds, _ in parts)

    def by_halves(sizes: Ints) -> Floats:
        # Each half remembers its powers, and works out many in one go far faster than in turns.
        first(_likely_sizes(sizes, share))
        rest(_likely_sizes(sizes, 1 - share))
        return binomial_mean(share, both, sizes)

    if len(parts) == 2:
        return remembered(by_halves)

    def power(sizes: Ints) -> Floats:
        # Halving is what rounds the sizes, so it is needed only for the large ones.
        small, large = np.split(sizes, [np.searchsorted(sizes, EVERY_SIZE_UP_TO, "right")])
        powers = [_multinomial_mean(parts, block) for block in _within_reach(small)]
        return np.concatenate([*powers, by_halves(large)] if len(large) else powers)

    return remembered(power)


def _likely_sizes(sizes: Ints, share: float) -> Ints:
    """Those that plans consider, and that a part with this share may have at any of the sizes."""
    ranges = (binomial.likely_ranges(block, share, LOG_TAIL) for block in _neighbours(sizes))
    of_blocks = [rounded_size(np.arange(low.min(), high.max() + 1)) for low, high in ranges]
    return np.unique(np.concatenate(of_blocks))


def _within_reach(sizes: Ints) -> Iterator[Ints]:
    """Runs of sizes that are all likely under one Poisson law."""
    while len(sizes):
        end = np.searchsorted(sizes, sizes[0] + 6 * math.sqrt(sizes[0]))
        yield sizes[:end]
        sizes = sizes[end:]


def _multinomial_mean(parts: Sequence[tuple[float, Power]], sizes: Ints) -> Floats:
    """The mean product of the parts' powers, over the multinomial sizes of the parts.

    Independent Poisson counts are multinomial given their sum, so it is one convolution.
    """
    total = (sizes[0] + sizes[-1]) / 2
    all_odds = sum(odds for odds, _ in parts)
    # The convolution is circular: sums this far apart are too unlikely to disturb each other.
    period = 1 << len(_likely_counts(total)).bit_length()
    spectrum = np.ones(period // 2 + 1, complex)
    for (odds, power), alike in Counter(parts).items():
        mean = total * odds / all_odds
        counts = _likely_counts(mean)
        # The next sizes will ask for a few more counts, which cost far less in one go.
        ahead = np.arange(counts[0], -(-(counts[-1] + 1) // _BLOCK) * _BLOCK)
        terms = np.zeros(period)
        terms[counts % period] = _poisson(counts, mean) * power(rounded_size(ahead))[: len(counts)]
        spectrum *= np.fft.rfft(terms) ** alike
    return (np.fft.irfft(spectrum)[sizes % period] / _poisson(sizes, total)).clip(0, 1)


def _likely_counts(mean: float) -> Ints:
    """Those of a Poisson law, by Bernstein's inequality, with room for an unlikely sum."""
    log_tail = LOG_TAIL + 6
    below = math.sqrt(2 * log_tail * mean)
    above = log_tail / 3 + math.sqrt(log_tail**2 / 9 + below**2)
    return np.arange(max(math.floor(mean - below), 0), math.ceil(mean + above) + 1)


def _poisson(counts: Ints, mean: float) -> Floats:
    return np.exp(special.xlogy(counts, mean) - mean - special.gammaln(counts + 1))


def thinned(power: Power, share: float) -> Power:
    """The power when each row counts only with probability ``share``."""
    if share >= 1:
        return power

    def of_kept(sizes: Ints, kept: Ints) -> Floats:
        return np.broadcast_to(power(rounded_size(kept)), (len(sizes), len(kept)))

    def of_all(sizes: Ints) -> Floats:
        power(_likely_sizes(sizes, share))  # in one go, as in `joint_power`
        return binomial_mean(share, of_kept, sizes)

    return remembered(of_all)


def certain(sizes: Ints) -> Floats:
    return np.ones(len(sizes))


def lasting_size(power: Power, target: float, guess: float) -> int | None:
    """The least n whose power reaches ``target`` at every size up to 2n; None beyond the limit."""

    def reaches(n: int) -> bool:
        return bool(power(rounded_size(np.array([n])))[0] >= target)

    n = math.ceil(min(guess, MAX_ROWS))
    while not reaches(n):
        if n == MAX_ROWS:
            return None
        n = min(math.ceil(1.2 * n), MAX_ROWS)
    while n > 0 and reaches(n):
        n = int(0.85 * n)
    n = int(rounded_size(np.array(n)))
    while n <= MAX_ROWS:
        sizes = sizes_from(n, 2 * n + 20)
        short = np.flatnonzero(power(sizes) < target)
        if not len(short):
            return n
        n = int(sizes[min(short[-1] + 1, len(sizes) - 1)])
    return None


def rounded_size(sizes: Ints) -> Ints:
    """The nearest size at or below each that plans consider."""
    if sizes.max(initial=0) <= EVERY_SIZE_UP_TO:
        return sizes
    unit = 10 ** np.log10(np.maximum(sizes, 100) / 100).astype(np.intp)
    return np.where(sizes > EVERY_SIZE_UP_TO, sizes // unit * unit, sizes)


def sizes_from(first: int, last: int) -> Ints:
    stride = 100 if first > EVERY_SIZE_UP_TO else 1
    return np.unique(rounded_size(np.arange(first, last + 1, stride)))


def remembered(power: Power) -> Power:
    known = np.zeros(1, np.intp)  # rising
    powers = np.zeros(1)

    def looked_up(sizes: Ints) -> Floats:
        nonlocal known, powers
        is_new = known.take(known.searchsorted(sizes), mode="clip") != sizes
        if is_new.any():
            new = np.unique(sizes[is_new])
            places = known.searchsorted(new)
            powers = np.insert(powers, places, power(new))
            known = np.insert(known, places, new)
        return powers[known.searchsorted(sizes)]

    return looked_up


def binomial_mean(share: float, values: Callable[[Ints, Ints], Floats], sizes: Ints) -> Floats:
    """The mean of ``values(n, K)`` for K ~ Binomial(n, share), at each of some rising sizes."""
    means = []
    for block in _neighbours(sizes):
        counts, weights = _binomial_laws(tuple(block.tolist()), share)
        means.append(np.einsum("nk,nk->n", weights, values(block, counts)))
    return np.concatenate(means).clip(0, 1)


def _neighbours(sizes: Ints) -> Iterator[Ints]:
    """Runs of sizes so close that their likely counts overlap."""
    while len(sizes):
        end = np.searchsorted(sizes, sizes[0] + _BLOCK)
        yield sizes[:end]
        sizes = sizes[end:]


@lru_cache(maxsize=16)  # classes with one coverage ask for the same, one after the other
def _binomial_laws(block: tuple[int, ...], share: float) -> tuple[Ints, Floats]:
    """The likely counts, and their probabilities with one log-factorial for each diagonal."""
    sizes = np.array(block)
    low, high = binomial.likely_ranges(sizes, share, LOG_TAIL)
    counts = np.arange(low.min(), high.max() + 1)
    rest = np.arange(sizes[0] - counts[-1], sizes[-1] - counts[0] + 1)
    of_rest = np.full(len(rest), -np.inf)
    of_rest[rest >= 0] = special.xlog1py(rest[rest >= 0], -share) - special.gammaln(
        rest[rest >= 0] + 1
    )
    of_count = special.xlogy(counts, share) - special.gammaln(counts + 1)
    n = sizes[:, None]
    return counts, np.exp(special.gammaln(n + 1) + of_count + of_rest[n - counts - rest[0]])
