"""Reports from Python: the pages of the commands' --report."""

import datetime
import os
import sys
from typing import Any

from numpy.typing import ArrayLike

from reject_geometry._common.display import Shown, view_of

from .._certify.certificate import Certificate
from .._core.labels import Label, listed
from .._io.atomic import StrPath, check_writable
from .._models.study_result import Study
from .._planning.plan import Plan
from .._simulation.cells import Audit
from .._simulation.split_result import SplitSimulation
from .._streams.monitor import Monitor
from .._streams.result import Validation
from . import certificate, diagnostic, plan, same_rows, simulation, streams, study
from .blocks import Page
from .html import write_report

_NO_ROWS = "The plots of the rows are left out, since report was not given the certified rows."


def report(
    result: Any,
    path: StrPath,
    *,
    y_true: ArrayLike | None = None,
    scores: Any = None,
    y_pred: ArrayLike | None = None,
    correct: ArrayLike | None = None,
    loss: ArrayLike | None = None,
    marker: ArrayLike | None = None,
    segments: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    positive: Label | None = None,
) -> None:
    """Write a result as one HTML page, which loads nothing and runs nothing.

    A certificate does not hold its rows. For its plots, give them again as they were certified.

    Parameters
    ----------
    result : object
        A certificate, a diagnostic test, a plan, a study, a validation, a monitor, an audit or a
        simulated split gets the page that its command writes with ``--report``. A fitted
        `RejectClassifier` gets its certificate's. Any other result gets what a notebook shows.
    path : str or path-like
        The file. It is replaced whole, or not at all.
    y_true, scores, y_pred, correct, loss : array-like, optional
        For a `Certificate`: the rows, as `certify` took them.
    marker : array-like, optional
        For a diagnostic test, with ``y_true``.
    segments, groups : array-like, optional
        Those of the rows, if they were certified with them.
    positive : label, optional
        For a `Certificate` or a `Study` of two classes: the class that sensitivity is about. A
        certificate's is by default the second.

    Raises
    ------
    ValueError
        If the rows are plainly not the certified ones, if a keyword does not go with the result,
        or if the file cannot be written.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from rejectbounds import plan_validation
    >>> planned = plan_validation(max_error=0.05, expected_error=0.02, coverage=0.8)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "plan.html")
    ...     report(planned, path)
    ...     "For the protocol" in path.read_text(encoding="utf-8")
    True
    """
    result = getattr(result, "certificate_", result)
    if not isinstance(result, Shown):
        raise ValueError(
            "result must be a result of rejectbounds or reject_geometry, or a fitted "
            f"RejectClassifier, got a {type(result).__name__}"
        )
    if not isinstance(path, str | os.PathLike) or os.fspath(path) in ("", "-"):
        raise ValueError(f"path must be the name of a file, got {path!r}")
    check_writable(path)
    truths = {"y_true": y_true, "correct": correct, "loss": loss}
    outputs = {"scores": scores, "y_pred": y_pred, "marker": marker}
    keywords = truths | outputs | {"segments": segments, "groups": groups}
    rows = {name: values for name, values in keywords.items() if values is not None}
    _check_positive(result, positive)

    page = _page(result, rows, positive)
    python = sys.version.partition(" ")[0]
    made_by = f"rejectbounds.report, in Python {python}, from a {type(result).__name__}"
    notes = [_NO_ROWS] if not rows and same_rows.can_be_plotted(result) else []
    write_report(page, made_by, notes, path)


def _page(result: Shown, rows: dict[str, Any], positive: Label | None) -> Page:
    if isinstance(result, Certificate) and result.is_diagnostic:
        markers = same_rows.of_test(result, rows) if rows else None
        return diagnostic.page(result, markers, datetime.date.today().isoformat())
    if isinstance(result, Certificate):
        arguments = same_rows.of_certificate(result, rows) if rows else None
        needed = certificate.rows_needed(result)
        return certificate.page(result, {}, needed, arguments, positive=positive)
    if rows:
        raise ValueError(
            f"a {type(result).__name__} holds all that its report needs, got {', '.join(rows)}"
        )
    match result:
        case Plan():
            return plan.page(result)
        case Study():
            return study.page(result, "The data", positive)
        case Validation():
            return streams.validation_page(result, streams.Source.of_arrays(result.hints))
        case Monitor():
            return streams.monitor_page(result, streams.Source.of_arrays())
        case Audit():
            return simulation.audit_page(result)
        case SplitSimulation():
            return simulation.split_page(result)
    return Page.of_view(view_of(result))


def _check_positive(result: Shown, positive: Label | None) -> None:
    if positive is None:
        return
    certified = result.certificate if isinstance(result, Study) else result
    if isinstance(certified, Certificate) and certified.is_diagnostic:
        classes: tuple[Label, ...] = (certified.positive,)
    elif isinstance(certified, Certificate) and certified.judged_by == "labels":
        classes = certified.table.classes
    else:
        classes = ()
    if not 0 < len(classes) <= 2:
        raise ValueError(f"positive is for a certificate of two classes, got {positive!r}")
    if positive not in classes:
        raise ValueError(f"positive must be one of {listed(classes)}, got {positive!r}")
