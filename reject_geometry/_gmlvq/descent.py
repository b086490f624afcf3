"""L-BFGS without bounds. On small data, scipy's spends longer on itself than on the cost."""

from collections import deque
from collections.abc import Callable

import numpy as np

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]
Memory = deque[tuple[np.ndarray, np.ndarray, float]]


def minimize(
    objective: Objective, start: np.ndarray, max_iter: int, tol: float
) -> tuple[np.ndarray, int]:
    """The point reached and the steps taken; stops when three steps gain under ``tol`` each."""
    point, memory = start, Memory(maxlen=8)
    value, gradient = objective(point)
    gains: deque[float] = deque([np.inf], maxlen=3)
    for iteration in range(1, max_iter + 1):
        step = -_newton_step(gradient, memory)
        for _ in range(20):
            new_value, new_gradient = objective(point + step)
            if new_value <= value + 1e-4 * (gradient @ step):
                break
            step = step / 3
        else:
            return point, iteration
        change = new_gradient - gradient
        if (curvature := step @ change) > 1e-14:
            memory.append((step, change, curvature))
        gains.append(value - new_value)
        point, value, gradient = point + step, new_value, new_gradient
        if max(gains) <= tol:
            return point, iteration
    return point, max_iter


def _newton_step(gradient: np.ndarray, memory: Memory) -> np.ndarray:
    if not memory:
        return gradient / max(float(np.linalg.norm(gradient)), 1e-12)
    step, shares = gradient.copy(), []
    for move, change, curvature in reversed(memory):
        shares.append(move @ step / curvature)
        step -= shares[-1] * change
    step *= memory[-1][2] / (memory[-1][1] @ memory[-1][1])
    for (move, change, curvature), share in zip(memory, reversed(shares), strict=True):
        step += (share - change @ step / curvature) * move
    return step
