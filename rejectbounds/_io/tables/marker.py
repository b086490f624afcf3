"""A marker and the diagnoses in a table, as the arguments of `diagnostic.certify`."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from ..._core.columns import Named
from . import answers, columns, layouts
from .cells import NUMBER, label_key, show
from .labels import LabelColumn, Labels, read_label_column
from .numbers import read_numbers
from .table import Table

_BEYOND_LIMIT = rf"\s*[<>≤≥]=?\s*{NUMBER}\s*"


@dataclass(frozen=True, eq=False)
class Markers:
    """`layout` names the columns used, under the keys label and marker."""

    y_true: NDArray[Any] | None
    marker: Named
    positive: Any
    layout: dict[str, Any]
    segments: NDArray[Any] | None = None
    groups: NDArray[Any] | None = None

    @property
    def arguments(self) -> dict[str, Any]:
        given = [name for name in ("segments", "groups") if getattr(self, name) is not None]
        return {name: getattr(self, name) for name in ("y_true", "marker", "positive", *given)}


def read_marker(
    table: Table,
    *,
    label: str | None = None,
    marker: str | None = None,
    positive: str | None = None,
) -> Markers:
    """The arguments are the flags. Without `marker`, an obvious probability is the marker."""
    table.require([label, marker])
    truth, values = table.read_all(
        lambda: read_label_column(table, columns.label_column(table, label)),
        lambda: None if marker is None else read_marker_values(table, table.position(marker)),
    )
    labels = Labels(table)
    y_true = labels.read(truth)
    ill = _positive_class(labels, positive)
    column = _probability_column(labels, truth, ill) if marker is None else table.position(marker)
    layouts.check_distinct(table, [truth.position, column])
    if label is None and column in columns.named(table, "probability", "confidence"):
        layouts.refuse_rival(truth, [column])
    layout = {"label": table.columns[truth.position], "marker": table.columns[column]}
    values = values or read_marker_values(table, column)
    if label is None:
        answers.refuse_answers_as_truth(table, truth.position, y_true, values.values)
    return Markers(labels.values(y_true), values, labels.values([ill]).tolist()[0], layout)


def read_marker_values(table: Table, column: int) -> Named:
    try:
        return Named(read_numbers(table, column), (table.columns[column],))
    except ValueError:
        index = table.first_row(f"regexp_full_match(c{column}::VARCHAR, ?)", _BEYOND_LIMIT)
        if index is None:
            raise
    problem = (
        "lies beyond a limit of detection: write every such result as one number beyond that "
        "limit, and do the same for new patients"
    )
    raise table.error(index, column, problem)


def _positive_class(labels: Labels, positive: str | None) -> int:
    source = labels.table.source
    if len(labels.names) > 2:
        raise ValueError(
            f"{source} has the labels {show(*labels.names)}, but a diagnostic test needs two: "
            "with and without the disease"
        )
    pair = layouts.usual_pair(labels)
    if positive is None and pair is None:
        raise ValueError(
            f"{source} has the labels {show(*labels.names)}: name the one with the disease "
            "with --positive"
        )
    name = pair[1] if pair and positive is None else str(positive)
    if len(labels.names) == 1:  # they are controls, unless it is their own label
        return labels.add(name)
    return layouts.class_number(labels, name)


def _probability_column(labels: Labels, truth: LabelColumn, ill: int) -> int:
    table = labels.table
    try:
        found = layouts.find_probabilities(table, truth, set(map(label_key, labels.names)))
    except ValueError:
        found = []
    if len(found) == 2:
        found = [(name, column) for name, column in found if labels.find(name) == ill]
    if len(found) != 1:
        raise columns.not_found(table, "marker", "--marker COLUMN")
    [(name, column)] = found
    try:
        layouts.both_classes(table, column)
    except ValueError as error:
        raise ValueError(f"{error}. If this column is the marker, name it with --marker") from None
    if name is not None and labels.find(name) != ill:
        table.note(
            f"column {show(table.columns[column])} is the probability of {show(name)}, so it "
            "should fall with the disease: --direction falling says so"
        )
    return column
