"""The points accepted for one prototype, and the nearest of them that survives rounding."""

import numpy as np

from reject_geometry._counterfactual.balls import Balls
from reject_geometry._counterfactual.columns import EPS, dots, take, times
from reject_geometry._counterfactual.corners import shortest_steps
from reject_geometry._counterfactual.moves import Moves
from reject_geometry._search import Search

from .._common.arrays import Floats

_LOST = 2.0**11  # the most by which cancellation in the search magnifies a rounding error
_MAX_REPAIRS = 12


class Region:
    """Where prototype `index` beats every prototype of another class by a RelSim of its θ.

    It must also be nearer than each prototype of its own class that has a higher θ. Those are the
    region's *walls*: rivals at θ = 0, whose balls are half-spaces.
    """

    def __init__(self, search: Search, index: int, thetas: Floats, free: np.ndarray) -> None:
        theta = float(thetas[index])
        other_class = search.codes != search.codes[index]
        stricter = thetas > theta
        stricter[index:] &= search.separations[index, index:] > 0  # a later twin never wins
        opponents = other_class | stricter
        self._walls = ~other_class[opponents]
        self._walled = bool(self._walls.any())
        self.omega = search.omega
        self.prototype = search.prototypes[index]
        self.axes = search.prototypes[opponents] - self.prototype
        self.rivals = self.axes @ self.omega.T
        self.separations = np.linalg.norm(self.rivals, axis=1)
        self.room = self.separations**2 / 2
        # A relative margin covers the errors in d⁺ and d⁻ − d⁺, and that of RelSim's last division.
        odds = theta / (1 - theta)
        self._odds = np.where(self._walls, 0, odds) if self._walled else odds
        self._relative = 2 * _LOST * EPS + min(EPS / (1 - theta), 1)
        # The product with Ω errs in proportion to the sizes of its terms, whatever their sum.
        self._columns = np.linalg.norm(self.omega, axis=0)
        self._spans = np.abs(self.axes) @ self._columns
        off_center = np.abs(self.prototype - search.center) @ self._columns
        self._off_center = np.minimum(off_center, _LOST * self._spans)
        self._slopes = self.separations * np.sqrt(1 + 2 * self._odds)
        if self._walled:
            self._spread = (np.abs(search.prototypes - search.center) @ self._columns).max()
        self._typical = self._margins(8 * self._spans, 4 * self.separations)
        self._typical += self._grid(self.prototype[None], free)[0]

    def holds(self, points: Floats) -> np.ndarray:
        """Whether each point is accepted in whatever order a matrix product sums its terms."""
        offsets = points - self.prototype
        images = times(offsets, self.omega.T)
        squares = dots(images, images)[:, None]
        excess = self.bend(1) * squares + times(images, self.rivals.T) - self.room
        spans = (np.abs(offsets) @ self._columns)[:, None]
        inside = excess + self._margins(spans, np.sqrt(squares)) <= 0
        at_prototype = (spans[:, 0] == 0) & inside[:, self._walls].all(axis=1)
        return inside.all(axis=1) | at_prototype

    def bend(self, margins: float) -> float | Floats:
        """θ / (1 − θ), raised by so many relative margins."""
        return self._odds * (1 + margins * self._relative)

    def balls(self, X: Floats, moves: Moves, boost: float = 0) -> Balls:
        """The problem of each row, with `boost` times its own margins or else typical ones."""
        offsets = X - self.prototype
        if boost:
            spans = (np.abs(offsets) @ self._columns)[:, None]
            lengths = np.linalg.norm(offsets @ self.omega.T, axis=1, keepdims=True)
            margins = boost * (self._margins(spans, lengths) + self._grid(X, moves.free))
        else:
            margins = self._typical
        bend = self.bend(1.5)
        fixed = times(offsets, moves.rest)
        taken = bend * dots(fixed, fixed)[:, None] + times(fixed, (self.axes @ moves.rest).T)
        room = self.room - margins - taken
        return Balls(times(offsets, moves.reach), moves.gains, bend, self.axes @ moves.reach, room)

    def nearest(self, X: Floats, moves: Moves, limit: Floats) -> tuple[np.ndarray, Floats]:
        """The rows that have a point that `holds` within about `limit`, and the nearest such."""
        if ((self._typical >= self.room) & ~self._walls).any():
            rows = np.arange(len(X))
            points = X.copy()
        else:
            rows, points = self._step(X, moves, limit / moves.unit, 0)
        held = self.holds(points)
        if held.all():
            return rows, points
        points[~held], held[~held] = self.repair(points[~held], moves)
        # A region thinner than the margins may still hold the prototype itself.
        points[~held] = np.where(moves.free, self.prototype, points[~held])
        held[~held] = self.holds(points[~held])
        return rows[held], points[held]

    def repair(self, points: Floats, moves: Moves) -> tuple[Floats, np.ndarray]:
        """Step in from points just outside, with growing margins; say which of them now hold."""
        held = np.zeros(len(points), dtype=bool)
        points = points.copy()
        rows = np.arange(len(points))
        unlimited = np.full(len(points), np.inf)
        for attempt in range(_MAX_REPAIRS):
            if not len(rows):
                break
            moved, offers = self._step(points[rows], moves, unlimited, 1.5 * 2**attempt)
            far = np.delete(rows, moved)
            rows = rows[moved]
            points[rows] = offers
            if len(far):  # the margins of a distant point can swallow the region: go nearer first
                moved, offers = self._step(points[far], moves, unlimited, 0)
                points[far[moved]] = offers
                rows = np.concatenate([rows, far[moved]])
            held[rows] = self.holds(points[rows])
            rows = rows[~held[rows]]
        return points, held

    def _step(
        self, X: Floats, moves: Moves, limit: Floats, boost: float
    ) -> tuple[np.ndarray, Floats]:
        rows, steps = shortest_steps(self.balls(X, moves, boost), limit)
        points = take(X, rows)
        np.add(points, times(steps, moves.changes), out=points, where=moves.free)
        return rows, points

    def _margins(self, spans: Floats, lengths: Floats) -> Floats:
        """Bound what two roundings of the point's and the rivals' images add to each excess."""
        point = (spans + self._off_center) * self._slopes
        rival = (self._spans + self._off_center) * (lengths + self.separations)
        margins = (len(self.prototype) + 2) * EPS * (point + rival)
        if self._walled:  # within a class, the search compares products taken from its centre
            products = 4 * self._spread * (self._spread + spans)
            margins += self._walls * (sum(self.omega.shape) + 2) * EPS * products
        return margins

    def _grid(self, points: Floats, free: np.ndarray) -> Floats:
        """What storing each point in floating point typically adds to each excess."""
        columns = self._columns * free
        return EPS / 2 * np.linalg.norm(points * columns, axis=1, keepdims=True) * self._slopes
