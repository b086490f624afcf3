"""The rows that train a scikit-learn estimator, and the fit parameters that go with them."""

import copy
from itertools import compress
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context, get_config
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, check_array, check_random_state, get_tags
from sklearn.utils.metadata_routing import get_routing_for_object, process_routing
from sklearn.utils.validation import _check_method_params, _num_features

from reject_geometry._common.arrays import Ints, Mask
from reject_geometry._common.checks import one_of

from .._core.dealer import Lottery, SplitSeed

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


def routed(router: Any, groups: Any, fit_params: dict[str, Any]) -> dict[str, Any]:
    """What the ``router``'s estimator is to be fitted with, still for all rows."""
    if not get_config()["enable_metadata_routing"]:
        return fit_params
    of_groups = {} if groups is None else {"groups": groups}
    return dict(process_routing(router, "fit", **fit_params, **of_groups).estimator.fit)


def snapshot(frozen: Any, fit_params: dict[str, Any]) -> Any:
    """A copy, since its owner may fit the original again."""
    if fit_params:
        raise ValueError(
            f"{next(iter(fit_params))} would have no effect: a frozen estimator is not "
            "trained, and the promise is unweighted"
        )
    return detached(frozen)


def detached(model: Any) -> Any:
    """A copy that no later fit can change."""
    try:
        return copy.deepcopy(model)
    except TypeError:  # it holds a handle, as a client of a served model does
        return model


def trained(
    estimator: Any,
    X: Any,
    labels: NDArray[Any],
    fit_params: dict[str, Any],
    rows: Ints,
    groups: NDArray[Any] | None = None,
) -> Any:
    """Every splitter inside the estimator that splits by groups gets them."""
    model, params = clone(estimator), _check_method_params(X, fit_params, indices=rows)
    X, y = _safe_indexing(X, rows), labels[rows]
    if groups is None or "groups" in params or not _group_splitters(model):
        return model.fit(X, y, **params)
    if params and not get_config()["enable_metadata_routing"]:  # routing would refuse them
        return model.fit(X, y, **params, **_unrouted(model, X, y, groups[rows]))
    with config_context(enable_metadata_routing=True):
        return model.fit(X, y, **params, groups=groups[rows])


def _group_splitters(model: Any) -> dict[str, Any]:
    return {
        name: it
        for name, it in model.get_params().items()
        if name.split("__")[-1] == "cv" and get_routing_for_object(it).consumes("split", ["groups"])
    }


def _unrouted(model: Any, X: Any, y: Any, groups: Any) -> dict[str, Any]:
    """A splitter of all rows is replaced by its folds. One further in gets a fit parameter."""
    settings, params = model.get_params() | {"": model}, {}
    for name, splitter in _group_splitters(model).items():
        path = name.split("__")[:-1]
        is_step = [isinstance(settings["__".join(path[:i])], Pipeline) for i in range(len(path))]
        if all(is_step):
            model.set_params(**{name: list(splitter.split(X, y, groups))})
        else:
            params["__".join([*compress(path, is_step), "groups"])] = groups
    return params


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
