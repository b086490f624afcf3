"""The shortest step into an intersection of balls.

A weighted mean of the balls' inequalities is again a ball, which holds the intersection. The step
into it is therefore a lower bound, and the best weights attain the optimum (Lagrange duality).
Newton's method finds them, for all rows at once.
"""

import numpy as np

from reject_geometry._counterfactual.balls import Balls, ends, project
from reject_geometry._counterfactual.columns import dots

from .._common.arrays import Floats

_MAX_ROUNDS = 100
_RIDGE = 1e-13  # normals that agree this closely count as dependent


def shortest_steps(balls: Balls, limit: Floats) -> tuple[np.ndarray, Floats]:
    """Return the rows that have a step shorter than about `limit`, and those steps."""
    if len(balls.rivals) == 1:
        found = project(balls, np.ones_like(balls.room), limit)
        return found.rows, found.step
    # Most rows need only the ball that is farthest away.
    farthest = balls.lower_bounds().argmax(axis=1)
    weights = np.zeros(balls.room.shape)
    weights[np.arange(len(weights)), farthest] = 1
    found = project(balls, weights, limit)
    balls, weights, limit = balls.take(found.rows), weights[found.rows], limit[found.rows]
    outside = (balls.excess(ends(balls, weights, found.multiplier)) > 0) & (weights == 0)
    rows = np.flatnonzero(outside.any(axis=1))
    steps = found.step
    kept = np.ones(len(weights), dtype=bool)
    steps[rows], kept[rows] = _into_corners(balls.take(rows), weights[rows], limit[rows])
    return found.rows[kept], steps[kept]


def _into_corners(balls: Balls, weights: Floats, limit: Floats) -> tuple[Floats, np.ndarray]:
    """Improve the weights until the step into their ball ends in every ball, or is too long."""
    steps = np.zeros(balls.start.shape)
    possible = np.ones(len(weights), dtype=bool)
    best = weights.copy()
    bounds = np.zeros(len(weights))
    rows = np.arange(len(weights))
    for _ in range(_MAX_ROUNDS):
        if not len(rows):
            break
        found = project(balls.take(rows), weights[rows], limit[rows])
        possible[np.delete(rows, found.rows)] = False
        rows = rows[found.rows]
        lengths = np.sqrt(dots(found.step, found.step))
        # Where the bound fell, Newton's step was too long: go back half the way.
        fell = lengths < bounds[rows] * (1 - 1e-9)
        fell &= np.abs(weights[rows] - best[rows]).max(axis=1) > 1e-15
        retreat = rows[fell]
        rows = rows[~fell]
        t = found.multiplier[~fell]
        weights[retreat] = (weights[retreat] + best[retreat]) / 2
        best[rows] = weights[rows]
        bounds[rows] = lengths[~fell]

        part = balls.take(rows)
        end = ends(part, weights[rows], t)
        multipliers, move, settled = _newton_step(part, end, weights[rows] * t[:, None])
        steps[rows] = found.step[~fell] + move
        total = multipliers.sum(axis=1, keepdims=True)
        weights[rows] = np.divide(multipliers, total, out=best[rows], where=total > 0)
        # All that the flattened balls miss is their curvature along the move.
        missed = balls.bend * (move**2 @ balls.gains**2)[:, None]
        settled &= (missed <= part.noise(end)).all(axis=1)
        rows = np.concatenate([rows[~settled], retreat])
    return steps, possible


def _newton_step(balls: Balls, y: Floats, multipliers: Floats) -> tuple[Floats, Floats, np.ndarray]:
    """Solve the problem with the balls flattened at y, by a dual active-set method.

    Returns the new multipliers, the correction to the step, and whether the flat problem was
    solved. Where it has no solution, the multipliers give a ball that is empty.
    """
    bent = (multipliers * balls.bend).sum(axis=1, keepdims=True)
    give = 1 / np.sqrt(1 + 2 * bent * balls.gains**2)
    excess = balls.excess(y)
    noise = balls.noise(y)
    move = np.zeros(y.shape)
    active = multipliers > 0
    solved = np.zeros(len(y), dtype=bool)
    rows = np.arange(len(y))
    for _ in range(10 * len(balls.rivals) + 20):
        if not len(rows):
            break
        change, shift, stuck = _onto_faces(balls, y[rows], give[rows], excess[rows], active[rows])
        # Go as far as the first multiplier that reaches zero, and release its ball.
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            ratios = np.where(change < 0, multipliers[rows] / -change, np.inf)
        share = np.minimum(ratios.min(axis=1, keepdims=True), 1)
        released = ratios <= share
        multipliers[rows] = np.where(released, 0, multipliers[rows] + share * change)
        active[rows] &= ~released
        move[rows] += share * shift
        shift = share * shift * balls.gains
        excess[rows] += 2 * balls.bend * np.vecdot(y[rows], shift)[:, None] + shift @ balls.rivals.T

        arrived = share[:, 0] == 1
        broken = np.where(active[rows], 0, excess[rows] - noise[rows])
        joins = arrived & ~stuck & (broken.max(axis=1) > 0)
        active[rows[joins], broken[joins].argmax(axis=1)] = True
        solved[rows] = arrived & ~stuck & ~joins
        rows = rows[joins | ~arrived]
    return multipliers, move, solved


def _onto_faces(
    balls: Balls, y: Floats, give: Floats, excess: Floats, active: np.ndarray
) -> tuple[Floats, Floats, np.ndarray]:
    """Return the changes of multipliers and step that make the active excesses zero.

    The third result marks rows whose active planes have no common point.
    """
    width = max(int(active.sum(axis=1).max()), 1)
    order = np.argsort(~active, axis=1, kind="stable")[:, :width]
    used = np.take_along_axis(active, order, axis=1)
    bends = np.broadcast_to(balls.bend, len(balls.rivals))[order, None]
    normals = (2 * bends * y[:, None] + balls.rivals[order]) * (give * balls.gains)[:, None]
    sizes = np.linalg.norm(normals, axis=2)
    scale = used / np.where(sizes > 0, sizes, 1)
    ridge = np.broadcast_to(_RIDGE * np.eye(width), (len(y), width, width))
    # QR, because the normal equations would square a condition number that may be 1e6 already.
    q, r = np.linalg.qr(np.concatenate([normals * scale[..., None], ridge], axis=2).mT)
    inverse = np.linalg.inv(r)
    half = inverse.mT @ (np.take_along_axis(excess, order, axis=1) * scale)[..., None]
    change = np.zeros_like(excess)
    np.put_along_axis(change, order, (inverse @ half)[..., 0] * scale, axis=1)
    shift, absorbed = np.split((q @ half)[..., 0], [y.shape[1]], axis=1)
    return change, -shift * give, np.vecdot(absorbed, absorbed) > np.vecdot(shift, shift)
