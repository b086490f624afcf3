"""`rejectbounds apply`."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from .._certify.certificate import Certificate
from .._core.checks import Finding, stop
from .._core.missing import ON_MISSING
from .._io.saved import load_with_columns
from .._io.tables import Markers, Scores, Table, read_new_rows
from .._io.tables.answers import other_predictions
from .._io.tables.cells import show
from .._io.tables.gaps import read_whole_rows
from .._io.tables.output import write_output
from .._rejectors.cutoffs import INDETERMINATE, RESULTS
from .._report.blocks import share
from .._report.certificate import columns_used
from . import _options as options
from ._diagnostic import marker_option
from ._files import check_table_output, matched_scores, open_table
from ._new_classes import ADVICE
from ._output import FAILED, note, say, say_json


@dataclass(frozen=True)
class _Decided:
    accepted: NDArray[np.bool_]
    decision: NDArray[Any] | None  # None without classes

    def fill(self, rows: NDArray[np.bool_], part: "_Decided") -> None:
        self.accepted[rows] = part.accepted
        if self.decision is not None:
            self.decision[rows] = part.decision


@click.command("apply")
@click.argument("saved", metavar="CERTIFICATE")
@click.argument("file")
@options.output
@options.score_columns
@marker_option
@options.by
@options.allow_new_classes
@options.option(
    "--on-missing",
    type=click.Choice(ON_MISSING),
    default="raise",
    help="Whether a row with no score is an error, or is rejected and counted.",
)
@options.as_json
def command(
    saved: str,
    file: str,
    output: str | None,
    sheet: str | None,
    on_missing: str,
    as_json: bool,
    **flags: Any,
) -> None:
    """Accept or reject new rows by a saved certificate.

    The rows come back with two more columns: `accepted`, true or false, and `decision`, the
    predicted class, which is empty for a reject. By a diagnostic test, `decision` is positive,
    negative or indeterminate, and `accepted` is false for indeterminate. Without classes there
    is no `decision`. Rows of a segment that failed or is new are rejected.

    \b
    rejectbounds apply certificate.json new.csv -o decided.csv
    """
    check_table_output(output, as_json, saved, file)
    certificate, layout = load_with_columns(saved)
    if not isinstance(certificate, Certificate):
        raise ValueError(f"{saved!r} holds a model, not a certificate: use `rejectbounds explain`")
    if certificate.rejects_novel:
        raise ValueError(
            "the promise is for a rule that also rejects novel rows, which scores do not show: "
            "give the study's saved model and the features to `rejectbounds explain`"
        )
    with open_table(file, sheet) as table:
        if certificate.is_diagnostic:
            why = "is not for a diagnostic test, whose column is named with --marker"
            options.refuse(why, *options.SCORE_FLAGS, "allow_new_classes")
        allow_new = flags.pop("allow_new_classes")
        rows, scored, has_score = read_whole_rows(
            table,
            lambda part: read_new_rows(part, certificate, layout, **flags),
            skip=on_missing == "reject",
            advice="To reject such rows, use --on-missing reject",
        )
        decided = _all_rejected(certificate, len(table))
        if rows is not None and certificate.is_diagnostic:
            decided.fill(has_score, _by_test(certificate, rows))
        elif rows is not None:
            decided.fill(has_score, _by_rejector(certificate, rows, scored, allow_new))
        added: dict[str, Any] = {"accepted": decided.accepted}
        added |= {} if decided.decision is None else {"decision": decided.decision}
        if output is not None or not as_json:
            write_output(table, added, output)

    used = {} if rows is None else rows.layout
    without_rule = _without_rule(certificate, None if rows is None else rows.segments)
    _warn_of(without_rule)
    results = _results(certificate, decided)
    n = len(decided.accepted)
    n_missing = n - int(has_score.sum())
    if n_missing:
        first = table.place(int(np.argmin(has_score)))
        note(
            f"{n_missing:,} of {n:,} rows have no score and get no answer, first {first}", "Warning"
        )
    n_accepted = int(decided.accepted.sum())
    if as_json:
        counts = {"n": n, "n_accepted": n_accepted, "coverage": n_accepted / n}
        counts["n_missing"] = n_missing
        promise = {name: getattr(certificate, name) for name in ("certified", "statement", "hints")}
        extra: dict[str, Any] = {"results": results} if results else {}
        extra |= {} if output else added
        say_json(counts | promise, columns=used, output=output, **without_rule, **extra)
    else:
        done = f"Accepted {n_accepted:,} of {n:,} rows ({share(n_accepted / n)})."
        if results:
            each = ", ".join(f"{k:,} {result}" for result, k in results.items())
            done = f"Of {n:,} patients: {each}."
        lines = [done, certificate.statement, *certificate.hints]
        lines += [columns_used(used)] if used else []
        say(lines, err=output in (None, "-"))
    if not certificate:
        raise SystemExit(FAILED)


def _all_rejected(certificate: Certificate, n: int) -> _Decided:
    accepted = np.zeros(n, bool)
    if certificate.is_diagnostic:
        return _Decided(accepted, np.array(RESULTS)[np.full(n, INDETERMINATE)])
    return _Decided(accepted, np.full(n, None) if certificate.judged_by == "labels" else None)


def _results(certificate: Certificate, decided: _Decided) -> dict[str, int]:
    """How many got each result of a diagnostic test."""
    if not certificate.is_diagnostic:
        return {}
    return {result: int(np.sum(decided.decision == result)) for result in RESULTS}


def _by_test(test: Certificate, rows: Markers) -> _Decided:
    known = _in_known_segment(test, rows.segments)
    decision = np.full(len(rows.marker.values), RESULTS[INDETERMINATE])
    segments = None if rows.segments is None else rows.segments[known].tolist()
    if segments != []:
        decision[known] = test.decide(rows.marker.values[known], segments=segments)
    return _Decided(decision != RESULTS[INDETERMINATE], decision)


def _by_rejector(certificate: Certificate, rows: Scores, table: Table, allow_new: bool) -> _Decided:
    y_pred = _known_predictions(certificate, rows, table, allow_new)
    known = _in_known_segment(certificate, rows.segments)
    accepted = np.zeros(len(rows.scores), bool)
    segments = None if rows.segments is None else rows.segments[known].tolist()
    if segments != []:
        y_pred = None if y_pred is None else y_pred[known]
        scores = matched_scores(certificate, rows.scores[known])
        accepted[known] = certificate.accepts(scores, y_pred, segments=segments)
    if certificate.judged_by != "labels":
        return _Decided(accepted, None)
    predicted = rows.y_pred
    if predicted is None:
        stop(_other_predictions(table, rows, accepted))
        predicted = rows.classes[rows.scores.argmax(axis=1)]
    return _Decided(accepted, np.where(accepted, predicted, np.array(None)))


def _other_predictions(table: Table, rows: Scores, accepted: NDArray[np.bool_]) -> Finding | None:
    """Whoever keeps the table's own predictions for the accepted rows has no promise for them."""
    for name, differs in other_predictions(table, rows):
        if len(differing := np.flatnonzero(differs & accepted)):
            cause = (
                f"column {show(name)} differs from the decision in {len(differing):,} of the "
                f"accepted rows, first {table.place(int(differing[0]))}, and the promise covers "
                "only the decision, which is the most probable class"
            )
            remedy = "Check that the scores are for the right classes, and remove that column"
            facts = {"column": name, "differing": len(differing)}
            return Finding("predictions", cause, remedy, facts)
    return None


def _in_known_segment(certificate: Any, segments: NDArray[Any] | None) -> Any:
    """An index of those rows. New segments may be text where the known ones are numbers."""
    if segments is None:
        return slice(None)
    return np.array([label in certificate.segments for label in segments.tolist()])


def _without_rule(certificate: Any, segments: NDArray[Any] | None) -> dict[str, dict[Any, int]]:
    """How many rows each failed segment has, and each new one."""
    if segments is None:
        return {}
    counts = Counter(segments.tolist())
    known = certificate.segments
    return {
        "failed_segments": {it: k for it, k in counts.items() if it in known and not known[it]},
        "new_segments": {it: k for it, k in counts.items() if it not in known},
    }


def _warn_of(without_rule: dict[str, dict[Any, int]]) -> None:
    reasons = {
        "failed_segments": "were not certified",
        "new_segments": "are new to the certificate",
    }
    for key, counts in without_rule.items():
        if counts:
            rows = f"Rows rejected: {sum(counts.values()):,}"
            note(f"no answer in segments that {reasons[key]}: {show(*counts)}. {rows}", "Warning")


def _known_predictions(
    certificate: Certificate, rows: Scores, table: Table, allow_new: bool
) -> NDArray[Any] | None:
    """None if they hold new classes, which one threshold can decide without them."""
    known = certificate.rejector.classes
    if rows.y_pred is None or len(rows.classes) == len(known):
        return rows.y_pred
    one_threshold = certificate.family == "threshold"
    if one_threshold and allow_new:
        return None
    raise table.error(
        int(np.argmin(np.isin(rows.y_pred, known))),
        table.position(rows.layout["prediction"]),
        f"is not among the certificate's classes {show(*known)}{ADVICE if one_threshold else ''}",
    )
