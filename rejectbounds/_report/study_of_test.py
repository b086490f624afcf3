"""The part of a study's report that is about its diagnostic test."""

import datetime
from collections.abc import Sequence
from dataclasses import replace

from .._certify.certificate import Certificate
from .._certify.headline import LONG_RUNS as LONG_RUN
from .._core.columns import Named
from .._io.tables import Markers
from .._models.study import MARKER
from .._models.study_result import Study
from .._planning.pilot import RETRY_WARNING
from . import diagnostic, two_classes
from .accuracy import Accuracy, accuracy
from .blocks import Block, Figure

OTHER_RULES = (
    "The published bounds are on the cost of other rules than the diagnostic test. None of them "
    "holds jointly with its promise."
)


def accuracy_on_test_rows(study: Study) -> Accuracy | None:
    """None without a certified diagnostic test."""
    test = study.model.test
    if not test or study.test_counts is None:
        return None
    return accuracy(
        study.test_counts, test.positive, test.negative, test.confidence, test.prevalence
    )


def outcome(study: Study, test: Certificate) -> list[Block]:
    seen = accuracy_on_test_rows(study)
    if seen is None:
        return [RETRY_WARNING]
    return [
        LONG_RUN,
        f"Rule: {test.rule}",
        _marker(test),
        f"Its results on {_rows(study, 'test', study.n_test)}, which are no guarantee:",
        two_classes.results(seen),
    ]


def sections_and_figures(
    study: Study, test: Certificate
) -> tuple[dict[str, Sequence[Block]], list[Figure]]:
    assert study.validation_markers is not None
    y_true, marker = study.validation_markers
    rows = Markers(y_true, Named(marker, (MARKER,)), test.positive, {"marker": MARKER})
    date = datetime.date.today().isoformat()
    alone = diagnostic.page(test, rows, date)
    validation = _rows(study, "validation", study.n_validation)

    sections: dict[str, Sequence[Block]] = {
        "The test": [*alone.sections["The test"], _marker(test)]
    }
    if seen := diagnostic.accuracy_of(test):
        sections["On the validation rows"] = [
            f"The cut-offs were chosen and certified on {validation}.",
            *two_classes.section(seen),
        ]
    if seen := accuracy_on_test_rows(study):
        sections["On the test rows"] = [
            f"Neither the model nor the cut-offs saw {_rows(study, 'test', study.n_test)}.",
            *two_classes.section(seen, fixed=True),
        ]
    sections["Method"] = [
        f"The patients here are {validation}.",
        *alone.sections["Method"],
        f"Analysed on {date}. SHA-256 of their markers and diagnoses: {test.data_hash}",
    ]
    figures = [replace(it, caption=f"Validation rows. {it.caption}") for it in alone.figures]
    return sections, figures


def _marker(test: Certificate) -> str:
    return f"The {MARKER} runs from -1 to 1, and is above 0 where GMLVQ predicts {test.positive!r}."


def _rows(study: Study, part: str, n_rows: int) -> str:
    if study.n_groups is None:
        return f"the {n_rows:,} {part} rows"
    return f"one row from each of the {study.n_groups[part]:,} {part} groups"
