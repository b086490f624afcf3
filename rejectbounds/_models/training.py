"""The rows that train a scikit-learn estimator, and the fit parameters that go with them."""

import copy
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import clone
from sklearn.utils import _safe_indexing, check_array, check_random_state, get_tags
from sklearn.utils.metadata_routing import get_routing_for_object, process_routing
from sklearn.utils.validation import _check_method_params, _num_features

from reject_geometry._common.arrays import Ints, Mask
from reject_geometry._common.checks import one_of

from .._core.dealer import Lottery, SplitSeed, share_of_rows

_SEEDS = 2**31 - 1


def lottery_of(
    X: Any, labels: NDArray[Any], groups: Ints | None, rng: SplitSeed, n_segments: int = 1
) -> Lottery:
    classes = np.unique(labels, return_inverse=True)[1]
    lottery = Lottery(rng, X, classes, groups=groups, n_segments=n_segments)
    if len(labels):
        lottery.seed = check_random_state(lottery.seed).randint(_SEEDS)  # as scikit-learn reads one
    return lottery


def as_rng(random_state: Any) -> SplitSeed:
    if isinstance(random_state, str):
        one_of("random_state", random_state, ["auto"])
    elif not (random_state is None or isinstance(random_state, Integral)):
        return check_random_state(random_state).randint(_SEEDS)
    return random_state


def split(lottery: Lottery, labels: NDArray[Any], kappa: float, units: str) -> tuple[Ints, Ints]:
    """Not stratified: the certifying rows, or groups, must stay plain independent draws."""
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"y must have two classes, got one class or none in {len(labels)} samples")
    dealer = lottery.dealer()
    # Drawing on until there are two classes looks at training rows only, so it biases nothing.
    turns = dealer.turns()
    second_class = turns[codes != codes[turns.argmin()]].min()
    n_train = max(share_of_rows(kappa, len(dealer.undealt)), second_class + 1)
    if n_train == len(dealer.undealt):
        raise ValueError(
            f"y has too few {units} to train on two classes and certify, got {n_train}"
        )
    return np.sort(dealer.deal(n_train)), np.sort(dealer.deal())


def routed(router: Any, groups: Any, fit_params: dict[str, Any]) -> dict[str, Any]:
    """What the ``router``'s estimator is to be fitted with, still for all rows."""
    of_groups = {} if groups is None else {"groups": groups}
    if get_config()["enable_metadata_routing"]:
        return dict(process_routing(router, "fit", **fit_params, **of_groups).estimator.fit)
    splitter = get_routing_for_object(getattr(router.estimator, "cv", None))
    return fit_params | of_groups if splitter.consumes("split", ["groups"]) else fit_params


def snapshot(frozen: Any, fit_params: dict[str, Any]) -> Any:
    """A copy, since its owner may fit the original again."""
    if fit_params:
        raise ValueError(
            f"{next(iter(fit_params))} would have no effect: a frozen estimator is not "
            "trained, and the promise is unweighted"
        )
    try:
        return copy.deepcopy(frozen)
    except TypeError:  # it holds a handle, as a client of a served model does
        return frozen


def trained(
    estimator: Any, X: Any, labels: NDArray[Any], fit_params: dict[str, Any], rows: Ints
) -> Any:
    of_rows = _check_method_params(X, fit_params, indices=rows)
    return clone(estimator).fit(_safe_indexing(X, rows), labels[rows], **of_rows)


def kernel_columns(estimator: Any, X: Any, n_rows: int, training_rows: Ints) -> Mask | None:
    """Which columns of a precomputed kernel, or of distances, are for the training rows."""
    if not (hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.pairwise):
        return None
    if (n_columns := _num_features(X)) != n_rows:
        raise ValueError(
            "X must be a square matrix, since the estimator takes a precomputed kernel or "
            f"distances, got {n_rows} rows and {n_columns} columns"
        )
    return np.isin(np.arange(n_rows), training_rows)


def with_columns(X: Any, columns: Mask | None) -> Any:
    """``X`` as the trained estimator takes it, given its `kernel_columns`."""
    if columns is None:
        return X
    # Checked whole, or a NaN would be refused in some columns only.
    kernel = check_array(X, accept_sparse="csr", input_name="X")
    if kernel.shape[1] != len(columns):
        raise ValueError(
            f"X has {kernel.shape[1]} features, but RejectClassifier is expecting {len(columns)} "
            "features as input: a column for each row that fit was given"
        )
    return kernel[:, np.flatnonzero(columns)]
