"""All that the commands read of a table: scores of any layout, the truth, segments and groups."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from ..._certify.certificate import Certificate
from ..._core.kinds.marker import Marker
from ..._rejectors.families import FAMILIES
from . import columns, layouts, outcomes
from .cells import show
from .independence import check_rows
from .labels import Labels, read_label_column
from .layouts import Scores
from .marker import Markers, read_marker_values
from .numbers import read_numbers
from .partition import read_groups, read_segments
from .scores import checked_layout, read_scores, read_scores_like
from .table import Table

Rows = TypeVar("Rows", Scores, Markers)
_TRUTH = ("label", "correct", "loss")


def read_labelled(
    table: Table,
    *,
    score: str | Sequence[str] | None = None,
    correct: str | None = None,
    loss: str | None = None,
    loss_range: Sequence[float] | None = None,
    by: str | None = None,
    group: str | None = None,
    lower_is_surer: bool = False,
    **of_classes: Any,
) -> Scores:
    """Rows to certify or plan on. The arguments are the flags, with those of `read_scores`."""
    names = [score] if isinstance(score, str) else list(score or ())
    first = names[0] if names else None
    label = of_classes.get("label")
    table.require([label, correct, loss, of_classes.get("prediction"), *names, by, group])
    if correct is None and loss is None:
        correct = outcomes.obvious_correct(table, label, any(of_classes.values()))
    if loss_range is not None and loss is None:
        raise ValueError("--loss-range goes only with --loss")
    if correct is None and loss is None:
        read = partial(read_scores, table, score=first, **of_classes)
    else:
        _refuse_class_flags(of_classes)
        read = partial(outcomes.read_without_classes, table, first, correct, loss, loss_range)
    rivals = (partial(read_numbers, table, name) for name in names[1:])
    rows, *other_scores = table.read_all(partial(with_partition, table, read, by, group), *rivals)
    if lower_is_surer and rows.layout["score"] is None:
        raise ValueError("--lower-is-surer is for the one number a row that --score names")
    rows.layout.update({"direction": "lower is surer"} if lower_is_surer else {})
    if not other_scores:
        return rows
    others = filter(None, map(rows.layout.get, (*_TRUTH, "prediction")))
    layouts.check_distinct(table, [table.position(name) for name in (*names, *others)])
    headers = [table.columns[table.position(name)] for name in names]
    return replace(rows, compared=dict(zip(headers, [rows.scores, *other_scores], strict=True)))


def read_new_rows(
    table: Table,
    certificate: Certificate,
    layout: Mapping[str, Any] | None,
    **flags: Any,
) -> Scores:
    """Scores of the kind that the rule reads, by the saved columns unless flags name others.

    The flags are prediction, score, probabilities, marker, by and group. No truth is read.
    """
    saved = layout or {}
    checked_layout(saved)
    flags = {name: value for name, value in flags.items() if value not in (None, ())}
    by = flags.pop("by", None)
    if certificate.segments is not None:
        by = _column(table, by, saved.get("by"), "segments", "--by")
    elif by is not None:
        raise ValueError("--by was given, but this certificate has one rule for all rows")
    group = flags.pop("group", None)
    read = partial(_new_scores, table, certificate, saved, flags)
    return with_partition(table, read, by, group, certificate.segments or (), check=False)


def with_partition(
    table: Table,
    read: Callable[[], Rows],
    by: str | None,
    group: str | None,
    known: Collection[Any] = (),
    *,
    check: bool = True,
) -> Rows:
    """What is read, with the columns of --by and --group. Without `check`, rows may repeat."""
    table.require([by, group])
    rows, segments, groups = table.read_all(
        read,
        lambda: None if by is None else read_segments(table, by, known),
        lambda: None if group is None else read_groups(table, group),
    )
    for role, name in {"by": by, "group": group}.items():
        if name is not None:
            rows.layout[role] = table.columns[table.position(name)]
            if rows.layout[role] in map(rows.layout.get, _TRUTH):
                raise ValueError(f"--{role} cannot be {show(name)}, which new rows do not have")
    rows = replace(rows, segments=segments, groups=groups)
    if check:
        check_rows(table, rows)
    return rows


def _column(table: Table, given: str | None, saved: str | None, what: str, flag: str) -> str:
    if given is not None:
        return given
    if saved is None or saved not in table:
        what += "" if saved is None else f" {show(saved)}"
        raise columns.not_found(table, what, f"{flag} COLUMN")
    return saved


def _first_flag(flags: Mapping[str, Any]) -> str:
    name = next(name for name, value in flags.items() if value)
    return "--" + name.replace("probabilities", "probability")


def _refuse_class_flags(flags: Mapping[str, Any]) -> None:
    if any(flags.values()):
        raise ValueError(
            f"{_first_flag(flags)} is for classes, and with --correct or --loss there are "
            "none: name the confidence with --score"
        )


def _new_marker(table: Table, saved: str | None, flags: dict[str, Any]) -> Scores:
    given = flags.pop("marker", None)
    if flags:
        raise ValueError(
            f"{_first_flag(flags)} is not for a diagnostic test, whose column is named "
            "with --marker"
        )
    column = table.position(_column(table, given, saved, "marker", "--marker"))
    values = read_marker_values(table, column).values
    return Scores(None, values, None, np.array([]), {"marker": table.columns[column]})


def _new_scores(
    table: Table, certificate: Certificate, layout: Mapping[str, Any], flags: dict[str, Any]
) -> Scores:
    kind = certificate.rejector.score_kind
    if isinstance(kind, Marker):
        return _new_marker(table, kind.column, flags)
    if "marker" in flags:
        raise ValueError("--marker is for a diagnostic test, and this is a classifier's rule")
    if certificate.judged_by != "labels":
        if kind.name == "strengths":
            raise ValueError("this certificate takes several scores a row: use it from Python")
        score = flags.pop("score", None) or layout.get("score") or (kind.columns or [None])[0]
        _refuse_class_flags(flags)
        return outcomes.read_without_classes(table, score, None, None, None)
    classes = certificate.rejector.classes
    if kind.predictions == "own" and "score" not in flags:
        return _with_own_predictions(table, certificate, flags)
    layout = layout or _layout_of(table, certificate, flags)
    scale = {"scale": layouts.LOG_ODDS if kind.name == "logit" else None}
    return read_scores_like(table, {**layout, **scale}, classes, **flags)


def _with_own_predictions(table: Table, certificate: Certificate, flags: dict[str, Any]) -> Scores:
    column = columns.choose(table, flags.pop("prediction", None), "--prediction", "prediction")
    if column is None:
        raise ValueError(
            "this certificate is for predictions that are not always the class with the largest "
            "score: name their column with --prediction, and each class's with --probability"
        )
    classes = certificate.rejector.classes
    known = _layout_of(table, certificate, flags).get("probabilities", [])
    rows = read_scores_like(table, {"probabilities": known}, classes, **flags)
    labels = Labels(table, classes)
    y_pred = labels.values(labels.read(read_label_column(table, column), by_model=True))
    return replace(rows, y_pred=y_pred, layout=rows.layout | {"prediction": table.columns[column]})


def _layout_of(table: Table, certificate: Certificate, flags: dict[str, Any]) -> dict[str, Any]:
    """For a certificate saved from Python: the columns that it knows, or the flags, or headers."""
    kind = certificate.rejector.score_kind
    known = list(kind.columns or ())
    if "prediction" in flags or "score" in flags:
        return {}
    has_all = known and all(name in table and not name.isdigit() for name in known)
    if has_all and "probabilities" not in flags:
        return {"score": known[0]} if kind.name == "confidence" else {"probabilities": known}
    obvious = columns.named(table, "prediction") and "probabilities" not in flags
    if obvious and not FAMILIES[certificate.family].needs_strengths and kind.measure is None:
        return {}
    return {"probabilities": []}
