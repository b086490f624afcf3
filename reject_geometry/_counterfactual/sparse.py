"""The nearest accepted point in the L1 distance, by one small conic program a row."""

import warnings
from typing import Any

import numpy as np

from reject_geometry._counterfactual.balls import Balls
from reject_geometry._counterfactual.moves import Moves, available_moves
from reject_geometry._counterfactual.region import Region

from .._common.arrays import Floats

_NEGLIGIBLE = 1e-7  # share of the distance that may be given up to leave features unchanged
_MAX_ITERATIONS = 200


def conic_solver() -> Any:
    """Import Clarabel, or say how to get it."""
    try:
        import clarabel
    except ImportError:
        raise ImportError('metric="l1" needs the extra "conic": pip install clarabel') from None
    return clarabel


def sparsest(region: Region, X: Floats, moves: Moves, limit: Floats) -> tuple[np.ndarray, Floats]:
    """Like `Region.nearest`, in the L1 distance."""
    found, points = region.nearest(X, moves, limit)
    X, limit = X[found], limit[found]
    changes = np.abs(points - X)
    # The region lies behind the plane through the Euclidean answer, which bounds the L1 distance.
    hopeful = np.vecdot(changes, changes) / np.maximum(changes.max(axis=1), 1e-300) < limit
    rows = np.flatnonzero(hopeful & (np.count_nonzero(changes, axis=1) > 1))
    rough = points[rows]
    balls = region.balls(points[rows], moves)
    for i, row in enumerate(rows):
        rough[i] += _solve(balls.take(np.array([i])), moves, points[row] - X[row])
    # The solver's points are accepted only to its tolerance, and change every feature a little.
    changes = np.abs(rough - X[rows])
    used = changes > _NEGLIGIBLE * changes.sum(axis=1, keepdims=True)
    _keep_better(X, points, rows, *region.repair(rough, moves), 0)
    tidy = np.where(used, rough, X[rows])
    fixed = np.zeros(len(rows), dtype=bool)
    supports, groups = np.unique(used, axis=0, return_inverse=True)
    for group, support in enumerate(supports):
        members = groups.ravel() == group
        few = available_moves(region.omega, support, after_omega=False)
        tidy[members], fixed[members] = region.repair(tidy[members], few)
    _keep_better(X, points, rows, tidy, fixed, _NEGLIGIBLE)
    return found, points


def _keep_better(
    X: Floats, points: Floats, rows: np.ndarray, offers: Floats, valid: np.ndarray, slack: float
) -> None:
    old, new = (np.abs(candidates - X[rows]).sum(axis=1) for candidates in (points[rows], offers))
    better = valid & (new <= old * (1 + slack))
    points[rows[better]] = offers[better]


def _solve(balls: Balls, moves: Moves, change: Floats) -> Floats:
    """Return the e that minimises ‖change + e‖₁, where `change` led to the start of `balls`.

    The unknowns are e, bounds on |change + e|, the move η after Ω and a bound τ on its quadratic
    term. Each is scaled to its likely size, so that the solver's tolerances are relative ones.
    """
    free = moves.free
    unit = np.abs(change).sum()
    bends = np.broadcast_to(balls.bend, len(balls.rivals))
    normals = 2 * bends[:, None] * balls.start + balls.rivals
    slack = np.maximum(-balls.excess(balls.start)[0], 0)
    reach = balls.gains * (unit / moves.unit)
    rims = np.vecdot(normals, normals) + 4 * bends * slack
    radius = np.min(np.sqrt(rims[bends > 0]) / (2 * bends[bends > 0]), initial=np.inf)
    travel = np.linalg.norm(change @ moves.reach) + np.abs(balls.rivals).max()
    spans = np.minimum(reach, min(radius, travel))
    slopes = normals * spans
    sizes = np.maximum(np.abs(slopes).max(axis=1), slack)
    curve = bends * spans.max() ** 2

    n, k, r = int(free.sum()), len(slack), len(spans)
    e, bounds, eta, tau = slice(n), slice(n, 2 * n), slice(2 * n, -1), -1
    matrix = np.zeros((r + 2 * n + k + 2 + r, 2 * n + r + 1))
    link, above, below, inside, cone = np.split(matrix, np.cumsum([r, n, n, k]))
    link[:, e] = moves.changes[:, free] / moves.unit
    link[:, eta] = -np.diag(spans / reach)
    above[:, e] = np.eye(n)
    below[:, e] = above[:, bounds] = below[:, bounds] = -np.eye(n)
    inside[:, eta] = slopes / sizes[:, None]
    inside[:, tau] = curve / sizes
    # τ >= ‖v‖² is the cone τ + 1 >= ‖(τ − 1, 2v)‖.
    cone[:2, tau] = -1
    cone[2:, eta] = -2 * np.diag(spans / spans.max())
    offset = change[free] / unit
    limits = np.concatenate([np.zeros(r), -offset, offset, slack / sizes, [1, -1], np.zeros(r)])
    costs = np.zeros(matrix.shape[1])
    costs[bounds] = 1
    correction = np.zeros_like(change)
    correction[free] = unit * _minimize(costs, matrix, limits, r, 2 * n + k)[e]
    return correction


def _minimize(costs: Floats, matrix: Floats, limits: Floats, zeros: int, positives: int) -> Floats:
    """Minimise costs · x, with limits − matrix x first zero, then positive, then in one cone."""
    from scipy.sparse import csc_matrix

    clarabel = conic_solver()
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.max_iter = _MAX_ITERATIONS
    settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = 1e-10
    cones = [
        clarabel.ZeroConeT(zeros),
        clarabel.NonnegativeConeT(positives),
        clarabel.SecondOrderConeT(len(limits) - zeros - positives),
    ]
    linear = csc_matrix((len(costs), len(costs)))
    solver = clarabel.DefaultSolver(linear, costs, csc_matrix(matrix), limits, cones, settings)
    solution = solver.solve()
    errors = [solution.r_prim, solution.r_dual, solution.obj_val - solution.obj_val_dual]
    if not np.abs(errors).max() < 1e-6:
        warnings.warn(
            f"Clarabel stopped early ({solution.status}): an L1 counterfactual is accepted "
            "but may not be the nearest",
            RuntimeWarning,
            stacklevel=2,
        )
        return np.zeros_like(costs)
    return np.array(solution.x)
