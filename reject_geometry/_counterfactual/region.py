"""The points accepted for one prototype, and the nearest of them that survives rounding."""

import numpy as np

from reject_geometry._counterfactual.balls import EPS, Balls, Floats
from reject_geometry._counterfactual.corners import shortest_steps
from reject_geometry._counterfactual.moves import Moves
from reject_geometry._search import Search

_LOST = 2.0**11  # the most by which cancellation in the search magnifies a rounding error
_MAX_REPAIRS = 12


class Region:
    """Where prototype `index` beats every prototype of another class by a RelSim of `theta`."""

    def __init__(self, search: Search, index: int, theta: float) -> None:
        self.omega, self.prototype = search.omega, search.prototypes[index]
        self.axes = search.prototypes[search.codes != search.codes[index]] - self.prototype
        self.rivals = self.axes @ self.omega.T
        self.separations = np.linalg.norm(self.rivals, axis=1)
        self.room = self.separations**2 / 2
        # A relative margin covers the errors in d⁺ and d⁻ − d⁺, and that of RelSim's last division.
        self._odds = theta / (1 - theta)
        self._relative = 2 * _LOST * EPS + min(EPS / (1 - theta), 1)
        # The product with Ω errs in proportion to the sizes of its terms, whatever their sum.
        self._columns = np.linalg.norm(self.omega, axis=0)
        self._spans = np.abs(self.axes) @ self._columns
        off_center = np.abs(self.prototype - search.center) @ self._columns
        self._off_center = np.minimum(off_center, _LOST * self._spans)
        self._slopes = self.separations * np.sqrt(1 + 2 * self._odds)

    def holds(self, points: Floats) -> np.ndarray:
        """Whether each point is accepted in whatever order a matrix product sums its terms."""
        offsets = points - self.prototype
        images = offsets @ self.omega.T
        squares = np.vecdot(images, images)[:, None]
        excess = self.bend(1) * squares + images @ self.rivals.T - self.room
        spans = (np.abs(offsets) @ self._columns)[:, None]
        return (excess + self._margins(spans, np.sqrt(squares)) <= 0).all(axis=1) | (
            spans[:, 0] == 0
        )

    def bend(self, margins: float) -> float:
        """θ / (1 − θ), raised by so many relative margins."""
        return self._odds * (1 + margins * self._relative)

    def balls(self, X: Floats, moves: Moves, boost: float = 0) -> Balls:
        """The problem of each row, with `boost` times its own margins or else typical ones."""
        offsets = X - self.prototype
        if boost:
            spans = (np.abs(offsets) @ self._columns)[:, None]
            lengths = np.linalg.norm(offsets @ self.omega.T, axis=1, keepdims=True)
            margins = boost * (self._margins(spans, lengths) + self._grid(X, moves))
        else:
            margins = self._margins(8 * self._spans, 4 * self.separations)
            margins = margins + self._grid(self.prototype[None], moves)
        bend, fixed = self.bend(1.5), offsets @ moves.rest
        taken = bend * np.vecdot(fixed, fixed)[:, None] + fixed @ (self.axes @ moves.rest).T
        room = self.room - margins - taken
        return Balls(offsets @ moves.reach, moves.gains, bend, self.axes @ moves.reach, room)

    def nearest(self, X: Floats, moves: Moves, limit: Floats) -> tuple[Floats, np.ndarray]:
        """Each row's nearest point that `holds`, and whether there is one nearer than `limit`."""
        points, found = self._step(X, moves, limit / moves.unit, 0)
        rows = np.flatnonzero(found & ~self.holds(points))
        points[rows], found[rows] = self.repair(points[rows], moves)
        # A region thinner than the margins may still hold the prototype itself.
        rows = np.flatnonzero(~found)
        points[rows] = np.where(moves.changes.any(axis=0), self.prototype, X[rows])
        found[rows] = self.holds(points[rows])
        return points, found

    def repair(self, points: Floats, moves: Moves) -> tuple[Floats, np.ndarray]:
        """Step in again from points that rounding left outside, with growing margins."""
        points, found = points.copy(), np.zeros(len(points), dtype=bool)
        rows, boost = np.arange(len(points)), 1.5
        for _ in range(_MAX_REPAIRS):
            if not len(rows):
                break
            unlimited = np.full(len(rows), np.inf)
            points[rows], moved = self._step(points[rows], moves, unlimited, boost)
            if not moved.all():
                # The margins of a point still far away may swallow the region: go nearer first.
                far = rows[~moved]
                points[far], moved[~moved] = self._step(points[far], moves, unlimited[~moved], 0)
            found[rows] = self.holds(points[rows])
            rows, boost = rows[moved & ~found[rows]], 2 * boost
        return points, found

    def _step(
        self, X: Floats, moves: Moves, limit: Floats, boost: float
    ) -> tuple[Floats, np.ndarray]:
        steps, lengths = shortest_steps(self.balls(X, moves, boost), limit)
        found = np.isfinite(lengths)
        steps[~found] = 0
        # Subtracting +0.0 keeps even the sign of a frozen -0.0, which adding it would not.
        return X - (0.0 - steps @ moves.changes), found

    def _margins(self, spans: Floats, lengths: Floats) -> Floats:
        """Bound what two roundings of the point's and the rivals' images add to each excess."""
        point = (spans + self._off_center) * self._slopes
        rival = (self._spans + self._off_center) * (lengths + self.separations)
        return (len(self.prototype) + 2) * EPS * (point + rival)

    def _grid(self, points: Floats, moves: Moves) -> Floats:
        """What storing each point in floating point typically adds to each excess."""
        columns = self._columns * moves.changes.any(axis=0)
        return EPS / 2 * np.linalg.norm(points * columns, axis=1, keepdims=True) * self._slopes
