"""A score for scikit-learn's searches that counts rejects."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from reject_geometry._common.checks import fraction

from .._rejectors.risk import risks
from .strengths import final_step


def cost_scorer(reject_cost: float) -> Callable[[Any, Any, ArrayLike], float]:
    """A ``scoring=`` for searches over a `RejectClassifier`: minus the mean cost R₂.

    A search's choice has seen every row that it was given, so the certificate of its refitted
    winner is no guarantee. Certify ``FrozenEstimator(search.best_estimator_.estimator_)`` on
    new rows, or put the search inside the `RejectClassifier`.

    Parameters
    ----------
    reject_cost : float
        The cost of a reject, where an error costs 1.

    Returns
    -------
    callable
        Of a fitted estimator, ``X`` and ``y``.
    """
    return partial(_negative_cost, reject_cost=fraction("reject_cost", reject_cost))


def _negative_cost(model: Any, X: Any, y: ArrayLike, *, reject_cost: float) -> float:
    model, X = final_step(model, X)
    decided = model.decide(X)
    return -risks(y, decided, ~decided.mask, reject_cost=reject_cost).risk
