"""Where one prototype wins by enough, and the shortest step into one of its balls."""

from dataclasses import dataclass, replace

import numpy as np

from reject_geometry._counterfactual.columns import EPS, dots, take, times

from .._common.arrays import Floats

_MAX_NEWTON_STEPS = 100
_FLAT = 0.05  # below this bend, a radius cancels against the distance to its centre


@dataclass(frozen=True)
class Balls:
    """For each row, the points y with `bend * |y|² + rivals[j] · y <= room[row, j]` for every j.

    With the prototype at the origin and bend = θ / (1 - θ), that is RelSim >= θ against rival j.
    Centre and radius grow like 1 / θ and would cancel; this form turns into a half-space.
    `bend` is one number, or one for each rival.
    A step z leads from `start` to `start + gains * z`.
    """

    start: Floats  # (rows, directions)
    gains: Floats  # (directions,)
    bend: float | Floats
    rivals: Floats  # (rivals, directions)
    room: Floats  # (rows, rivals)

    def take(self, rows: np.ndarray) -> "Balls":
        """Keep the given rows."""
        return replace(self, start=take(self.start, rows), room=take(self.room, rows))

    def mean_bend(self, weights: Floats) -> float | Floats:
        """The bend of each row's mean inequality as a column, or one number if all share it."""
        return (weights @ self.bend)[:, None] if isinstance(self.bend, np.ndarray) else self.bend

    def excess(self, y: Floats) -> Floats:
        """By how much each point breaks each inequality; negative inside the ball."""
        return self.bend * dots(y, y)[:, None] + times(y, self.rivals.T) - self.room

    def noise(self, y: Floats) -> Floats:
        """The rounding error to expect in `excess`."""
        terms = self.bend * dots(y, y)[:, None] + times(np.abs(y), np.abs(self.rivals.T))
        return 2 * EPS * (terms + np.abs(self.room))

    def lower_bounds(self) -> Floats:
        """The step to the plane that touches each ball where it is nearest after Ω."""
        excess = np.maximum(self.excess(self.start), 0)
        rim = np.vecdot(self.rivals, self.rivals) + 4 * self.bend * self.room
        slope = np.sqrt(np.abs(rim + 4 * self.bend * excess))
        weighted = self.rivals * self.gains**2
        gain = (
            4 * self.bend**2 * (self.start**2 @ self.gains**2)[:, None]
            + times(self.start, 4 * self.bend * weighted.T)
            + np.vecdot(weighted, self.rivals)
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            bounds = 2 * excess * slope / ((slope + np.sqrt(rim)) * np.sqrt(np.abs(gain)))
        return np.where(excess == 0, 0, np.where((rim > 0) & (slope > 0), bounds, np.inf))


@dataclass(frozen=True)
class Projection:
    """Steps into one ball a row, for the `rows` that have a short enough one."""

    rows: np.ndarray
    step: Floats
    multiplier: Floats


def project(balls: Balls, weights: Floats, limit: Floats) -> Projection:
    """Step into the ball whose inequality is the mean of the rivals' under `weights`."""
    rival = times(weights, balls.rivals)
    room = dots(weights, balls.room)
    bend = balls.mean_bend(weights)
    normal = 2 * bend * balls.start + rival
    multiplier = _multiplier(balls, bend, rival, room, normal, limit)
    rows = np.flatnonzero(np.isfinite(multiplier))
    t = multiplier[rows, None]
    step = take(normal, rows) * -t
    step *= balls.gains
    step /= _damping(balls, _of_rows(bend, rows) * t)
    return Projection(rows, step, t[:, 0])


def ends(balls: Balls, weights: Floats, multiplier: Floats) -> Floats:
    """Where those steps end. Adding them to a distant start would lose digits."""
    rival = times(weights, balls.rivals)
    return _ends(balls, balls.mean_bend(weights), balls.start, rival, multiplier[:, None])


def _of_rows(bend: float | Floats, rows: np.ndarray) -> float | Floats:
    return bend[rows] if isinstance(bend, np.ndarray) else bend


def _ends(balls: Balls, bend: float | Floats, start: Floats, rival: Floats, t: Floats) -> Floats:
    return (start - rival * t * balls.gains**2) / _damping(balls, bend * t)


def _damping(balls: Balls, bent: Floats) -> Floats:
    """1 + 2 bent gains², as one matrix product; `bent` is the bend times the multiplier."""
    slopes = np.stack([np.ones_like(balls.gains), 2 * balls.gains**2])
    return times(np.hstack([np.ones_like(bent), bent]), slopes)


def _multiplier(
    balls: Balls, bends: float | Floats, rival: Floats, room: Floats, normal: Floats, limit: Floats
) -> Floats:
    """Solve |normal / damping(t)|² = rim for t; inf if the step would reach `limit`.

    The reciprocal of that norm is concave in t and nearly straight, so Newton's method climbs to
    the root from t = 0 without passing it, as in a trust-region step.
    """
    curved = np.min(balls.bend) > _FLAT
    squares = balls.gains**2
    sums = np.column_stack([np.ones_like(squares), squares])
    rim = dots(rival, rival) + 4 * np.ravel(bends) * room
    # A half-space with no normal holds every point or none.
    multiplier = np.where((rim > 0) | (room > 0), 0.0, np.inf)
    rows = np.flatnonzero(rim > 0)
    normal, rim, t = take(normal * normal, rows), rim[rows], multiplier[rows]
    for _ in range(_MAX_NEWTON_STEPS):
        bend = _of_rows(bends, rows)
        shrink = _damping(balls, bend * t[:, None])
        np.reciprocal(shrink, out=shrink)
        terms = normal * shrink
        terms *= shrink
        size, cost = times(terms, sums).T
        if curved:
            excess = (size - rim) / (4 * bend)
        else:  # the difference above cancels when the ball is nearly flat
            part = take(rival, rows)
            y = _ends(balls, bend, take(balls.start, rows), part, t[:, None])
            excess = dots(y, bend * y + part) - room[rows]
        terms *= shrink
        rate = terms @ squares * (rim + np.sqrt(rim * size))
        rise = np.divide(2 * excess * size, rate, out=np.zeros_like(t), where=excess > 0)
        # The Lagrangian at t bounds the squared step from below, which ends hopeless rows early.
        hopeless = np.sqrt(np.maximum(t * (t * cost + 2 * excess), 0)) >= limit[rows]
        t = t + rise
        multiplier[rows] = np.where(hopeless, np.inf, t)
        going = np.flatnonzero((rise > 1e-8 * t) & ~hopeless)  # the error left is this squared
        if not len(going):
            break
        if len(going) < 0.75 * len(rows):
            rows, normal, rim, t = rows[going], take(normal, going), rim[going], t[going]
    return multiplier
