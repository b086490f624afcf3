"""The one way to unwrap an estimator. It goes by names, so as not to import scikit-learn."""

from typing import Any


def unwrapped(estimator: Any, any_pipeline: bool = False) -> tuple[list[Any], Any]:
    """The transformers and the classifier inside frozen estimators, searches and pipelines.

    Another kind of pipeline than scikit-learn's own may do more than chain its steps, so it is
    opened only with ``any_pipeline``.
    """
    kind = type(estimator)
    if any(base.__name__ == "FrozenEstimator" for base in kind.__mro__):
        return unwrapped(estimator.estimator, any_pipeline)
    if hasattr(estimator, "best_estimator_"):
        return unwrapped(estimator.best_estimator_, any_pipeline)
    is_plain_pipeline = (kind.__module__, kind.__name__) == ("sklearn.pipeline", "Pipeline")
    if is_plain_pipeline or (any_pipeline and hasattr(estimator, "named_steps")):
        *first, last = (step for _, step in estimator.steps)
        inner, final = unwrapped(last, any_pipeline)
        return [step for step in first if step not in (None, "passthrough")] + inner, final
    return [], estimator
