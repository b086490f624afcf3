"""A nested path through a family, which turns it into one score."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reject_geometry._common.arrays import Floats, Ints, Mask

from .._core import rounding
from .._core.rows import Rows
from .families import FAMILIES
from .families._family import Family, rows_by_slot

STEPS = 1024
QUANTILE_STEPS = 256
REJECT_COSTS = np.geomspace(0.005, 0.7, 14)


@dataclass(frozen=True)
class Path:
    """``thresholds[i]`` accepts whatever ``thresholds[i - 1]`` does; the last accepts all."""

    family: Family
    thresholds: Floats

    def score(self, rows: Rows, direction: int, may_flip: Mask) -> Floats:
        """Minus the first step that accepts each row, if rounding moves it up (1) or down (-1)."""
        entry = np.zeros(len(rows), np.intp)
        is_by_prediction = not isinstance(self.family.conditions(rows)[0][1], int)
        for slot, index, values, reach in _slots(self.family, rows):
            rounded = rounding.moved(values, direction * reach)
            step = np.searchsorted(-self.thresholds[:, slot], -rounded)
            if is_by_prediction and may_flip[index].any():
                # With another prediction, a row meets another of the thresholds.
                extreme = (np.min if direction > 0 else np.max)(self.thresholds, axis=1)
                flips = may_flip[index]
                step[flips] = np.searchsorted(-extreme, -rounded[flips])
            entry[index] = np.maximum(entry[index], step)
        return -entry.astype(float)

    def at(self, threshold: float) -> Floats:
        """The member that accepts just the rows whose `score` reaches ``threshold``."""
        step = min(np.floor(-threshold), len(self.thresholds) - 1)
        return self.thresholds[int(step)] if step >= 0 else np.full_like(self.thresholds[0], np.inf)


def learn_path(family: Family, rows: Rows, losses: Floats, mirrored: bool = False) -> Path:
    """Join the least-risk members for rising reject costs, smoothed, from none to all rows."""
    n_slots = len(family.threshold_names(family.cells(rows.classes, rows.owners)))
    thresholds = np.full((STEPS + 1, n_slots), np.inf)
    thresholds[-1] = -np.inf
    if not len(rows):
        return Path(family, thresholds)
    members = np.array([family.least_risk(rows, losses, cost) for cost in REJECT_COSTS])
    accepts_any = np.array([family.accepts(member, rows).any() for member in members])
    slots = list(_slots(family, rows))
    passing = np.array(
        [_smoothed((v >= members[:, [i]]).mean(axis=1) * accepts_any) for i, _, v, _ in slots]
    )
    progress = np.average(passing, axis=0, weights=[len(index) for _, index, _, _ in slots])
    for (slot, _, values, reach), shares in zip(slots, passing, strict=True):
        share = np.interp(np.linspace(0, 1, STEPS), progress, shares).clip(0, 1)
        cuts = _cuts_below(1 - share, values, reach, mirrored)
        thresholds[:-1, slot] = np.where(share > 0, np.where(share < 1, cuts, -np.inf), np.inf)
    return Path(family, np.minimum.accumulate(thresholds))


def path_of_quantiles(rows: Rows) -> Path:
    """Single thresholds that accept evenly more of rows like these."""
    thresholds = np.full(QUANTILE_STEPS + 1, -np.inf)
    if len(rows):
        score = rows.score
        shares = np.linspace(1, 0, QUANTILE_STEPS + 1)
        drift = rows.reach - rounding.margin(score)
        below = np.quantile(rounding.moved(score, 2 * drift), shares[1:])
        above = np.quantile(rounding.moved(score, -2 * drift), shares[:-1])
        low = rounding.moved(below, 2 * _with_room(below, rounding.margin(below)))
        high = rounding.moved(above, -2 * _with_room(above, rounding.margin(above)))
        thresholds[:-1] = rounding.shortest(np.minimum(low, high), high)
    return Path(FAMILIES["threshold"], np.minimum.accumulate(thresholds)[:, None])


def path_of_expected_costs(costs: Floats) -> Path:
    """For two classes' probabilities, if they are right: accept what costs least on average."""
    if_right = costs.diagonal()
    if_wrong = costs[::-1].diagonal()  # for each prediction
    spread = np.geomspace(1e-4, 1, STEPS)[:, None] * np.ptp(costs)
    at_stake = np.maximum(if_wrong - if_right, 1e-300)
    least_probability = (1 - (costs.min() + spread - if_right) / at_stake).clip(0.25, 1.5)
    # Short numbers, off the grid of probabilities that were rounded to a few digits.
    low = least_probability.round(4).ravel() + 1e-5
    thresholds = rounding.shortest(low, low + 8e-5, mirrored=True).reshape(-1, 2)
    thresholds = np.where(thresholds > 1, np.inf, np.where(thresholds < 0.5, -np.inf, thresholds))
    return Path(FAMILIES["class_threshold"], np.vstack([thresholds, [-np.inf, -np.inf]]))


def _cuts_below(quantiles: Floats, values: Floats, reach: Floats, mirrored: bool) -> Floats:
    """Short numbers in the gaps under these quantiles of the values."""
    order = np.argsort(values)
    values = values[order]
    reach = 2 * reach[order]
    lowest_accepted = values[np.ceil(quantiles * (len(values) - 1)).astype(np.intp)]
    first, position = np.unique(np.searchsorted(values, lowest_accepted), return_inverse=True)
    high = rounding.moved(values[first], -reach[first])
    low = rounding.moved(values[first - 1], reach[first - 1])
    cuts = rounding.shortest(np.minimum(low, high), high, mirrored)
    return np.where(first > 0, cuts, -np.inf)[position]


def _with_room(values: Floats, reach: Floats) -> Floats:
    """A path's steps are far apart, so it can afford more than the promised margin."""
    return reach + 2 * rounding.margin(values)


def _smoothed(shares: Floats) -> Floats:
    rising = np.pad(np.sort(shares), 1, mode="edge")
    return np.concatenate([[0], np.convolve(rising, [0.25, 0.5, 0.25], "valid"), [1]])


def _slots(family: Family, rows: Rows) -> Iterator[tuple[int, Ints, Floats, Floats]]:
    """Each threshold that some rows must reach: its position, those rows, values and reaches."""
    for (values, slots), least in zip(family.conditions(rows), family.reaches(rows), strict=True):
        reach = _with_room(values, least)
        if isinstance(slots, int):
            yield slots, np.arange(len(rows)), values, reach
            continue
        for slot, index in enumerate(rows_by_slot(slots, 0)):
            if len(index):
                yield slot, index, values[index], reach[index]
