"""A classifier's own predictions, without running it again where its scores already tell them."""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.utils import _safe_indexing, indexable

from reject_geometry._common.arrays import Floats

# scikit-learn's classifiers that predict the class with the greatest score, by either method.
# An SVC does not: it fits its probabilities apart, and counts the votes of pairs.
PREDICT_THE_STRONGEST = {
    *("LogisticRegression", "LogisticRegressionCV", "RidgeClassifier", "RidgeClassifierCV"),
    *("LinearSVC", "SGDClassifier", "Perceptron", "MLPClassifier", "KNeighborsClassifier"),
    *("LinearDiscriminantAnalysis", "QuadraticDiscriminantAnalysis", "CalibratedClassifierCV"),
    *("GaussianNB", "MultinomialNB", "BernoulliNB", "ComplementNB", "CategoricalNB"),
    *("DecisionTreeClassifier", "RandomForestClassifier", "ExtraTreesClassifier"),
    *("GradientBoostingClassifier", "HistGradientBoostingClassifier"),
    *("AdaBoostClassifier", "BaggingClassifier"),
}
METHODS = ("predict_proba", "decision_function")  # in the order in which scikit-learn tries them
_CLEAR_LEAD = 1e-5  # far more than rounding in single precision adds to a probability


def predictions(classifier: Any, X: Any, method: str, scores: Floats) -> NDArray[Any]:
    """What ``classifier.predict(X)`` gives. ``scores`` are from ``method``, a column a class."""
    kind = type(classifier)  # a subclass may predict in any way
    if is_unchanged(classifier):
        if kind.__module__.startswith("sklearn.") and kind.__name__ in PREDICT_THE_STRONGEST:
            return _strongest(classifier, X, scores)
        is_tuned = kind in (FixedThresholdClassifier, TunedThresholdClassifierCV)
        if is_tuned and method == _method_with_cutoff(classifier):
            tuned = copy.copy(classifier)
            tuned.estimator_ = _Scored().fit(scores, classifier.classes_)
            tuned.response_method = method
            return tuned.predict(X)
    return classifier.predict(X)


def is_unchanged(classifier: Any) -> bool:
    """Whether it has its class's methods, and none that was set on this one object."""
    return {"predict", *METHODS}.isdisjoint(getattr(classifier, "__dict__", ()))


def _strongest(classifier: Any, X: Any, scores: Floats) -> NDArray[Any]:
    """Each classifier breaks ties in its own way, so it is asked about those rows."""
    y_pred = classifier.classes_[scores.argmax(axis=1)]
    n_near_top = np.sum(scores >= scores.max(axis=1, keepdims=True) - _CLEAR_LEAD, axis=1)
    if len(tied := np.flatnonzero(n_near_top != 1)):
        y_pred[tied] = classifier.predict(_safe_indexing(*indexable(X), tied))
    return y_pred


def _method_with_cutoff(tuned: Any) -> str:
    if tuned.response_method != "auto":
        return tuned.response_method
    return next(method for method in METHODS if hasattr(tuned, method))


class _Scored(ClassifierMixin, BaseEstimator):
    """Stands in for the model under a tuned cut-off, with the scores that it has just given."""

    def fit(self, scores: Floats, classes: NDArray[Any]) -> "_Scored":
        self.scores_, self.classes_ = scores, classes
        return self

    def predict_proba(self, X: Any) -> Floats:
        return self.scores_

    def decision_function(self, X: Any) -> Floats:
        return self.scores_[:, 1]
