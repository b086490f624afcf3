"""Where one prototype wins by enough, and the shortest step into one of its balls."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

EPS = float(np.finfo(np.float64).eps)
_MAX_NEWTON_STEPS = 100


@dataclass(frozen=True)
class Balls:
    """For each row, the points y with `bend * |y|² + rivals[j] · y <= room[row, j]` for every j.

    With the prototype at the origin and bend = θ / (1 - θ), that is RelSim >= θ against rival j.
    Centre and radius grow like 1 / θ and would cancel; this form turns into a half-space.
    A step z leads from `start` to `start + gains * z`.
    """

    start: Floats  # (rows, directions)
    gains: Floats  # (directions,)
    bend: float
    rivals: Floats  # (rivals, directions)
    room: Floats  # (rows, rivals)

    def take(self, rows: np.ndarray) -> "Balls":
        """Keep the given rows."""
        return replace(self, start=self.start[rows], room=self.room[rows])

    def excess(self, y: Floats) -> Floats:
        """By how much each point breaks each inequality; negative inside the ball."""
        return self.bend * np.vecdot(y, y)[:, None] + y @ self.rivals.T - self.room

    def noise(self, y: Floats) -> Floats:
        """The rounding error to expect in `excess`."""
        terms = self.bend * np.vecdot(y, y)[:, None] + np.abs(y) @ np.abs(self.rivals.T)
        return 2 * EPS * (terms + np.abs(self.room))

    def lower_bounds(self) -> Floats:
        """The step to the plane that touches each ball where it is nearest after Ω."""
        excess = np.maximum(self.excess(self.start), 0)
        rim = np.vecdot(self.rivals, self.rivals) + 4 * self.bend * self.room
        slope = np.sqrt(np.abs(rim + 4 * self.bend * excess))
        weighted = self.rivals * self.gains**2
        gain = (
            4 * self.bend**2 * (self.start**2 @ self.gains**2)[:, None]
            + 4 * self.bend * self.start @ weighted.T
            + np.vecdot(weighted, self.rivals)
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            bounds = 2 * excess * slope / ((slope + np.sqrt(rim)) * np.sqrt(np.abs(gain)))
        return np.where(excess == 0, 0, np.where(rim > 0, bounds, np.inf))


@dataclass(frozen=True)
class Projection:
    """A step into a ball: the step, where it ends, and its Lagrange multiplier (inf if none)."""

    step: Floats
    end: Floats
    multiplier: Floats


def project(balls: Balls, weights: Floats) -> Projection:
    """Step into the ball whose inequality is the mean of the rivals' under `weights`."""
    rival, room = weights @ balls.rivals, np.vecdot(weights, balls.room)
    rim = np.vecdot(rival, rival) + 4 * balls.bend * room
    normal = 2 * balls.bend * balls.start + rival
    multiplier = _multiplier(balls, rival, room, normal, rim)
    t = np.where(np.isfinite(multiplier), multiplier, 0)[:, None]
    pull = t * balls.gains**2
    shrink = 1 / (1 + 2 * balls.bend * pull)
    step = (-t * balls.gains) * normal * shrink
    return Projection(step, (balls.start - pull * rival) * shrink, multiplier)


def _multiplier(balls: Balls, rival: Floats, room: Floats, normal: Floats, rim: Floats) -> Floats:
    """Solve |normal / (1 + 2 bend t gains²)|² = rim for t.

    The reciprocal of that norm is concave in t and nearly straight, so Newton's method climbs to
    the root from t = 0 without passing it, as in a trust-region step.
    """
    bend, squares = balls.bend, balls.gains**2
    multiplier = np.where(rim > 0, 0.0, np.inf)
    rows = np.flatnonzero(rim > 0)
    normal, rim, t = normal[rows] ** 2, rim[rows], multiplier[rows]
    for _ in range(_MAX_NEWTON_STEPS):
        shrink = 1 / (1 + np.outer(t, 2 * bend * squares))
        terms = normal * shrink * shrink
        size = terms @ np.ones_like(squares)
        if bend > 0.05:
            excess = (size - rim) / (4 * bend)
        else:  # the difference above cancels when the ball is nearly flat
            y = (balls.start[rows] - np.outer(t, squares) * rival[rows]) * shrink
            excess = np.vecdot(y, bend * y + rival[rows]) - room[rows]
        rate = (terms * shrink) @ squares * (rim + np.sqrt(rim * size))
        rise = np.divide(2 * excess * size, rate, out=np.zeros_like(t), where=excess > 0)
        multiplier[rows] = t = t + rise
        going = rise > 1e-8 * t  # the error left is of the order of this squared
        if not going.any():
            break
        if not going.all():
            rows, normal, rim, t = rows[going], normal[going], rim[going], t[going]
    return multiplier
