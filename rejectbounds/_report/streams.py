"""A frozen rule on new rows: the verdict of a validation, and the state of a monitor."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .._claims._result import Stated
from .._core.dealer import fresh_seed_in_words
from .._core.wording import percent
from .._streams.monitor import Monitor
from .._streams.result import UNDECIDED, ClaimVerdict, Validation
from .._streams.watch import ClaimStatus
from .blocks import Block, Figure, Grid, Page, share
from .certificate import columns_used

FIGURES = ("evidence",)
_IN_OWN_UNITS = ("max_loss", "least_loss", "reject_cost", "least_cost")  # all others are shares


@dataclass(frozen=True)
class Source:
    """Where the rows came from, and what is doubtful about them."""

    layout: Mapping[str, Any]
    row_number: Callable[[int], int]  # the file's, of a row counted from 0
    hints: Sequence[str]
    of_what: str = " of the file"

    @classmethod
    def of_arrays(cls, hints: Sequence[str] = ()) -> "Source":
        """Rows that were given in Python, counted from 1."""
        return cls({}, lambda row: row + 1, [f"Warning: {hint}." for hint in hints], "")

    def last_of(self, n_rows: int | None) -> int | None:
        """The file's number for the last of so many rows."""
        return self.row_number(n_rows - 1) if n_rows else None


def validation_summary(result: Validation, source: Source) -> list[Block]:
    return [
        result.statement,
        *source.hints,
        *_verdicts(result, source),
        f"Rule: {result.rule}",
        columns_used(source.layout),
        validation_proviso(result),
    ]


def validation_proviso(result: Validation) -> str:
    looks = "that they stand in their order of arrival" if result.sequential else "a single look"
    return f"This assumes independent rows that had no part in choosing the rule, and {looks}."


def validation_page(result: Validation, source: Source) -> Page:
    doubt = percent(float(f"{1 - result.confidence:.12g}"))
    looks = (
        "however often the test is run on a growing file" if result.sequential else "in one look"
    )
    method: list[Block] = [
        columns_used(source.layout),
        f"If any claim is false, the chance of the verdict 'confirmed' is at most {doubt}, "
        f"{looks}. If all are true, so is the chance of 'refuted'.",
        f"An interval is two one-sided limits. The one that confirms errs with chance {doubt}, and "
        "the one that refutes with that chance divided by the number of claims.",
        Grid(("Claim", "Method"), [(it.in_words, it.method) for it in result.claims], 2),
    ]
    sections: dict[str, list[Block]] = {
        "The claims": _verdicts(result, source),
        "The rule": [f"Rule: {result.rule}"],
        "Data and method": method,
    }
    caption = "The evidence for and against each claim, as the rows were read."
    figures = [_evidence(result, caption)] if result.sequential else []
    title = f"Validation: {result.verdict}"
    failed = not result
    return Page(
        title, result.statement, result.assumptions, sections, figures, failed, source.hints
    )


def verdict_table(claims: Sequence[ClaimVerdict]) -> Grid:
    rows = [
        (it.in_words, it.verdict, f"{it.n:,}", _value(it, it.estimate), _limits(it, *it.interval))
        for it in claims
    ]
    return Grid(("Claim", "Verdict", "Rows", "Estimate", "Interval"), rows, 2)


def _verdicts(result: Validation, source: Source) -> list[Block]:
    blocks: list[Block] = [
        verdict_table(result.claims),
        *(f"Not certified, so not tested: {it.in_words}." for it in result.untested),
        f"Read {result.n_read:,} of {result.n:,} rows: {result.n_answered:,} got an answer, and "
        f"{result.n_labels:,} needed a label.",
    ]
    if result.n_groups is not None:
        blocks.append(f"One row was drawn from each of the {result.n_groups:,} groups.")
    blocks += fresh_seed_in_words(result.fresh_seed)
    if result.verdict != UNDECIDED and result.sequential:
        blocks.append(
            f"The verdict came at row {source.last_of(result.n_read)}{source.of_what}, and stands "
            "whatever follows. Stopping there tilts an estimate toward it; the intervals allow "
            "for that."
        )
    elif result.sequential:
        blocks.append("Label more rows, and run the test again on all of them.")
    elif result.verdict == UNDECIDED:
        blocks.append(
            "Testing again with more rows would void the confidence. A study that may grow needs "
            "--sequential (in Python, sequential=True) from its start."
        )
    return blocks


def monitor_state(monitor: Monitor) -> str:
    if monitor.alarm:
        return "Alarm"
    return "Promise not checked" if monitor.unchecked else "No alarm"


def monitor_summary(monitor: Monitor, source: Source) -> list[Block]:
    return [
        monitor.statement,
        *source.hints,
        *_alarms(monitor, source),
        *_shares(monitor, source),
        f"Rule: {monitor.rule}",
        columns_used(source.layout),
        "This assumes independent rows in their order of arrival, with labels for all that need "
        "one or for a random part of them.",
    ]


def monitor_page(monitor: Monitor, source: Source) -> Page:
    sections: dict[str, list[Block]] = {
        "The claims": _alarms(monitor, source),
        "The share that gets an answer": _shares(monitor, source),
        "The rule": [f"Rule: {monitor.rule}"],
        "Data and method": [
            columns_used(source.layout),
            "Method: for each claim, the monitor adds up the evidence that it stopped holding at "
            "some row (an e-detector). "
            "While all claims hold, the chance of ever raising the alarm is at most "
            f"{percent(monitor.false_alarm)}. When a change began is an estimate.",
        ],
    }
    is_blind = bool(monitor.unchecked)
    caption = "The evidence against each claim, as the rows were read."
    remark = "A claim without labels is not checked: its line says nothing." if is_blind else ""
    moved = [f"Warning: {it}." for it in monitor.shares if it.warning_at]
    return Page(
        f"Monitor: {monitor_state(monitor).lower()}",
        monitor.statement,
        monitor.assumptions,
        sections,
        [_evidence(monitor, caption, remark)],
        failed=monitor.alarm or is_blind,
        hints=[*source.hints, *moved],
    )


def _alarms(monitor: Monitor, source: Source) -> list[Block]:
    blind = monitor.unchecked

    def row(it: ClaimStatus) -> tuple[str, ...]:
        if it in blind:
            return it.in_words, "not checked", "0", f"{it.n_unlabelled:,}", "-"
        state = "no alarm" if it.alarm_at is None else "alarm"
        return it.in_words, state, f"{it.n:,}", f"{it.n_unlabelled:,}", _value(it, it.estimate)

    header = ("Claim", "State", "Rows", "Unlabelled", "Estimate")
    blocks: list[Block] = [Grid(header, [row(it) for it in monitor.claims], 2)]
    blocks += [
        f"At row {source.last_of(it.alarm_at)}{source.of_what}, the alarm fired on the claim that "
        f"{it.in_words}. The change probably began near row {source.row_number(it.change_at or 0)}."
        f" The rows between show {_value(it, it.estimate_since)}, which tends to look too bad."
        for it in monitor.claims
        if it.alarm_at is not None
    ]
    return blocks + [f"Not certified, so not watched: {it.in_words}." for it in monitor.untested]


def _shares(monitor: Monitor, source: Source) -> list[Block]:
    if not monitor.shares:
        return ["The share of answers is not watched, since the prevalence was stated."]
    blocks: list[Block] = []
    for it in monitor.shares:
        seen = "" if it.estimate is None else f" It is {share(it.estimate)} of {it.n:,} rows."
        if it.warning_at is None:
            blocks.append(f"No warning: {it}.{seen}")
        else:
            blocks.append(
                f"Warning at row {source.last_of(it.warning_at)}{source.of_what}: {it}.{seen}"
            )
    if monitor.warning:
        blocks.append(
            "So the rows differ from the certified ones, which alone breaks no claim. If they did "
            f"not, the chance of ever seeing a warning would be at most "
            f"{percent(monitor.false_alarm)}."
        )
    return blocks


def _evidence(result: Monitor | Validation, caption: str, remark: str = "") -> Figure:
    def draw(ax: Any) -> None:
        from ..plots import evidence

        evidence(result, ax=ax)
        ax.text(0.5, 0.06, remark, transform=ax.transAxes, ha="center")

    return Figure(FIGURES[0], caption, draw)


def _value(claim: Stated, value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.4g}" if claim.name in _IN_OWN_UNITS else share(value)


def _limits(claim: Stated, low: float, high: float) -> str:
    """Rounded outward, but never across the bound, which would contradict the verdict."""
    if claim.name in _IN_OWN_UNITS:
        scale = 10.0 ** (3 - math.floor(math.log10(max(abs(low), abs(high)) or 1)))
        unit = ""
        factor = 1
    else:
        scale = 10_000.0
        unit = "%"
        factor = 100
    shown_low = math.floor(low * scale) / scale
    shown_high = math.ceil(high * scale) / scale
    if low >= claim.bound:
        shown_low = max(shown_low, claim.bound)
    if high <= claim.bound:
        shown_high = min(shown_high, claim.bound)
    return f"{factor * shown_low:g}{unit} to {factor * shown_high:g}{unit}"
