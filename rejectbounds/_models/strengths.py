"""Class strengths from a fitted scikit-learn classifier, and decisions by them."""

import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn import ensemble as ensembles

from reject_geometry import PrototypeModel
from reject_geometry._common.arrays import Floats, Mask
from reject_geometry._common.checks import one_of
from reject_geometry._common.estimators import unwrapped

from .._core.rows import Rows, as_scores
from .._rejectors.families import FAMILIES, KNOWN
from .._rejectors.rule import Rule

RESPONSE_METHODS = ("auto", "predict_proba", "decision_function", "vote_share")


def predicted_and_accepted(
    estimator: Any,
    rejector: Rule,
    X: Any,
    family: str,
    response_method: str = "auto",
    segments: Any = None,
) -> tuple[NDArray[Any], Mask]:
    """``family`` is the one that was asked for."""
    classes = np.array(rejector.classes)
    output = output_to_certify(estimator, X, classes, family, response_method)
    y_pred = output["y_pred"]
    kind = rejector.score_kind
    if kind.owners is None:  # the model's own scores need no check
        rows = kind.measured(Rows.of(as_scores(output["scores"]), y_pred, rejector.classes))
    else:
        rows = kind.rows(output["scores"], None, rejector.classes)
    return y_pred, rejector._answers(rows, segments).answered


def family_for(estimator: Any, family: str) -> str:
    """With one prototype a class, a threshold for each prototype is one for each class."""
    if not (family in KNOWN and KNOWN[family].by_prototype):
        return family
    final = unwrapped(estimator)[1]
    model = getattr(final, "model_", None)
    if not isinstance(model, PrototypeModel):
        raise ValueError(f"family={family!r} needs a GMLVQ and its RelSim, got {final!r}")
    return family if len(model.labels) > len(model.classes) else "class_threshold"


def output_to_certify(
    estimator: Any, X: Any, classes: NDArray[Any], family: str, response_method: str = "auto"
) -> dict[str, Any]:
    """The ``scores``, ``y_pred`` and ``classes`` that a family from `family_for` takes."""
    if not (family in KNOWN and KNOWN[family].by_prototype):
        scores, y_pred = output_for_classes(estimator, X, classes, family, response_method)
        return {"scores": scores, "y_pred": y_pred, "classes": classes}
    final, inputs = final_step(estimator, X)
    model = final.model_
    if response_method != "auto":
        raise ValueError(f"family={family!r} needs a GMLVQ's RelSim, got {response_method!r}")
    y_pred = final.predict(inputs)
    is_nearest = model.nearest_prototype(inputs)[:, None] == np.arange(len(model.labels))
    scores = np.where(is_nearest, model.relsim(inputs)[:, None], -1.0)
    return {"scores": scores, "y_pred": y_pred, "classes": model.labels}


def output_for_classes(
    estimator: Any, X: Any, classes: NDArray[Any], family: str, response_method: str = "auto"
) -> tuple[Floats, NDArray[Any]]:
    """``scores`` and ``y_pred``. A class that no training row had is as weak as the weakest."""
    one_of("response_method", response_method, RESPONSE_METHODS)
    final, inputs = final_step(estimator, X)
    y_pred = final.predict(inputs)  # first, since it checks the features' names
    scores = _strengths(final, inputs, family, response_method)
    lowest = scores.min(axis=1, keepdims=True)
    return for_all_classes(scores, estimator.classes_, classes, lowest), y_pred


def _strengths(classifier: Any, X: Any, family: str, method: str) -> Floats:
    model = getattr(classifier, "model_", None)
    if method == "auto" and isinstance(model, PrototypeModel):
        # RelSim's margin tells nothing new, whereas distances give a second degree of freedom.
        by_distance = family in FAMILIES and FAMILIES[family].needs_strengths
        return model.strengths(X, "distance" if by_distance else "relsim")
    if method == "auto":
        method = next((m for m in RESPONSE_METHODS if hasattr(classifier, m)), "vote_share")
    if method == "vote_share":
        return _vote_shares(classifier, X)
    if not hasattr(classifier, method):
        raise ValueError(f"response_method={method!r} is not offered by {classifier!r}")
    if method == "decision_function":
        classifier = _with_a_column_a_class(classifier)
    scores = np.asarray(getattr(classifier, method)(X))
    return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores


def _with_a_column_a_class(classifier: Any) -> Any:
    """A one-against-one SVC has a column for each pair, and three classes have three pairs."""
    settings = classifier.get_params() if hasattr(classifier, "get_params") else {}
    by_pair = [
        name
        for name, value in settings.items()
        if name.endswith("decision_function_shape") and value == "ovo"
    ]
    if by_pair == ["decision_function_shape"]:
        return copy.copy(classifier).set_params(decision_function_shape="ovr")
    if by_pair and len(classifier.classes_) > 2:
        raise ValueError(
            f"{by_pair[0]}='ovo' gives a score for each pair of classes, not for each class: "
            "set it to 'ovr'"
        )
    return classifier


def for_all_classes(
    scores: Floats, trained: NDArray[Any], classes: NDArray[Any], filler: ArrayLike
) -> Floats:
    """The scores of the ``trained`` classes, with ``filler`` for those that no training row had."""
    if len(trained) == len(classes):
        return scores
    widened = np.zeros((len(scores), len(classes))) + np.asarray(filler)
    widened[:, np.searchsorted(classes, trained)] = scores
    return widened


def final_step(estimator: Any, X: Any) -> tuple[Any, Any]:
    """The innermost classifier, and what it is fed."""
    transformers, final = unwrapped(estimator)
    for transformer in transformers:
        X = transformer.transform(X)
    return final, X


def _vote_shares(ensemble: Any, X: Any) -> Floats:
    # The members of these ensembles predict positions in the ensemble's classes_.
    weights = None
    if isinstance(ensemble, ensembles.VotingClassifier):
        votes = [member.predict(X) for member in ensemble.estimators_]
        if ensemble.weights is not None:
            members = zip(ensemble.estimators, ensemble.weights, strict=True)
            weights = [weight for (_, member), weight in members if member != "drop"]
    elif isinstance(ensemble, ensembles.RandomForestClassifier | ensembles.ExtraTreesClassifier):
        table = _unnamed(X)
        votes = [tree.predict(table) for tree in ensemble.estimators_]
    elif isinstance(ensemble, ensembles.BaggingClassifier):
        members = zip(ensemble.estimators_, ensemble.estimators_features_, strict=True)
        table = _unnamed(X)
        votes = [member.predict(table[:, features]) for member, features in members]
    else:
        raise ValueError(
            "estimator must have predict_proba or decision_function, or for vote shares be a "
            f"voting, bagging or forest classifier, got {ensemble!r}"
        )
    ballots = np.array(votes)
    shares = [np.average(ballots == c, 0, weights) for c in range(len(ensemble.classes_))]
    return np.column_stack(shares)


def _unnamed(X: Any) -> Any:
    """``X`` as an ensemble gives it to its members."""
    return X.tocsr() if issparse(X) else np.asarray(X)
