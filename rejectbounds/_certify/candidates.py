"""The confidence scores among which `certify` chooses."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from reject_geometry._common.checks import each, one_of

from .._core.kinds.measures import MEASURES
from .._core.sample import Sample


def candidates(sample_of: Callable[[Any], Sample], scores: Any, rank_by: Any) -> dict[str, Sample]:
    """The rows under each score, by its name; under "" if there is no choice."""
    if isinstance(scores, Mapping):
        if rank_by is not None:
            raise ValueError("rank_by is for a column of scores for each class, got named scores")
        return {
            str(name): _named(sample_of, scores, name) for name in each("scores", scores, _same)
        }
    sample = sample_of(scores)
    if rank_by is None:
        return {"": sample}
    names = each("rank_by", rank_by, partial(one_of, "rank_by", choices=MEASURES))
    if sample.kind.name != "strengths":
        raise ValueError("rank_by needs scores with a column for each class, got one number a row")
    kinds = {name: replace(sample.kind, measure=name) for name in names}
    return {
        name: replace(sample, rows=kind.measured(sample.rows), kind=kind)
        for name, kind in kinds.items()
    }


def _named(sample_of: Callable[[Any], Sample], scores: Mapping[Any, Any], name: Any) -> Sample:
    sample = sample_of(scores[name])
    if sample.kind.name != "confidence":
        raise ValueError(
            f"scores[{name!r}] must be one confidence a row, beside y_pred, correct or loss"
        )
    return replace(sample, kind=replace(sample.kind, columns=(str(name),)))


def _same(name: Any) -> Any:
    return name
