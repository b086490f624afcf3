"""A certificate, with the columns and the rows that it came from."""

from collections.abc import Mapping
from typing import Any

from .._certify.certificate import Certificate
from .._certify.describe import SegmentTable
from .._certify.headline import LONG_RUN, NOVEL_ROWS_REJECTED
from .._certify.table import DecisionTable
from .._core.dealer import fresh_seed_in_words
from .._core.labels import Label
from .._core.wording import percent, rounded_up
from .._io.tables.cells import show
from .._planning.pilot import RETRY_WARNING
from .._planning.plan import Plan
from .._planning.threshold.aim import MAX_PLANNED_CLASSES
from . import curves, segments, two_classes
from .accuracy import Accuracy
from .blocks import Block, Grid, Page, share

FIGURES = curves.FIGURES
_MOST_CLASSES = 12  # for a table with a column for each
_FORMS = {
    "threshold": "one threshold on the score",
    "class_threshold": "a threshold for each predicted class",
    "two_threshold": "a threshold on the top score and one on its lead over the next",
    "prototype_threshold": "a threshold for each prototype",
}


def summary(
    certificate: Certificate,
    layout: Mapping[str, Any],
    needed: Plan | None,
    described: SegmentTable | None = None,
) -> list[Block]:
    counts_rows = certificate.judged_by == "labels" and certificate.n_groups is None
    is_small = len(certificate.table.classes) <= _MOST_CLASSES
    has_table = certificate.certified and counts_rows and is_small
    return [
        certificate.statement,
        *outcome(certificate, needed),
        *([decisions(certificate.table)] if has_table else []),
        *segments.described(certificate, described),
        *_given(certificate),
        columns_used(layout),
        proviso(certificate),
    ]


def proviso(certificate: Certificate) -> str:
    units = "rows" if certificate.n_groups is None else "groups"
    said = f"This assumes independent {units} that the classifier never saw, and a single attempt."
    return f"{said} {NOVEL_ROWS_REJECTED}" if certificate.rejects_novel else said


def page(
    certificate: Certificate,
    layout: Mapping[str, Any],
    needed: Plan | None,
    arguments: Mapping[str, Any] | None,
    described: SegmentTable | None = None,
    positive: Label | None = None,
) -> Page:
    """``arguments`` are the rows, as `certify` took them. Only the figures need them."""
    sections = {
        "The rejector": rule_and_counts(certificate, needed),
        **_decisions_section(certificate, positive),
    }
    if described is not None:
        sections["Segments, with no promise"] = segments.described(certificate, described)
    sections["Data and method"] = data_and_method(certificate, layout)
    figures = [] if arguments is None else curves.figures(certificate, arguments)
    failed = not certificate.all_certified
    title = "Partly certified" if failed else "Certificate"
    title = title if certificate else "Not certified"
    promise = certificate.statement
    return Page(
        title, promise, certificate.assumptions, sections, figures, failed, certificate.hints
    )


def data_and_method(certificate: Certificate, layout: Mapping[str, Any]) -> list[Block]:
    form = _FORMS.get(certificate.family, "a form of its own")
    where = " in each segment" if certificate.segments else ""
    return [
        *_given(certificate),
        columns_used(layout),
        f"The rule may have {form}{where} (the family {certificate.family!r}). The promise allows "
        "for choosing it on these rows.",
        f"The method of proof is {certificate.method}.",
        *budget(certificate),
    ]


def rows_needed(certificate: Certificate) -> Plan | None:
    """An estimate of the new rows that would meet a cap that failed, where there can be one."""
    is_plannable = 0 < len(certificate._frontiers) <= MAX_PLANNED_CLASSES
    return certificate.rows_needed() if is_plannable else None


def accuracy_of(certificate: Certificate, positive: Label | None = None) -> Accuracy | None:
    """None unless there are two classes, and independent rows for the intervals."""
    if certificate.judged_by != "labels" or certificate.n_groups is not None:
        return None
    if len(certificate.table.classes) != 2:
        return None
    return two_classes.accuracy_of(certificate, positive)


def budget(certificate: Certificate) -> list[Block]:
    rows = [(it.purpose, level(it.level)) for it in certificate.budget]
    return [Grid(("Part of the promise", "Most chance that it is false"), rows)] if rows else []


def level(chance: float) -> str:
    """Rounded up, once the rounding error of 1 − confidence is gone."""
    return percent(rounded_up(float(f"{chance:.12g}")))


def _decisions_section(certificate: Certificate, positive: Label | None) -> dict[str, list[Block]]:
    if certificate.judged_by != "labels":
        return {}
    if seen := accuracy_of(certificate, positive):
        words = (
            "A reject is an indeterminate result. To choose the positive class, use --positive, "
            "or positive= in Python."
        )
        return {"As a diagnostic test": [words, *two_classes.section(seen)]}
    return {"Decisions on the certified rows": [decisions(certificate.table)]}


def _given(certificate: Certificate) -> list[Block]:
    """The groups, a fresh seed, the scores that were compared, and the costs."""
    blocks: list[Block] = []
    if certificate.n_groups is not None:
        blocks.append(
            f"The {certificate.n:,} rows come from {certificate.n_groups:,} groups (patients). "
            "The promise is for a random row of a new one."
        )
    blocks += fresh_seed_in_words(certificate.fresh_seed)
    if len(certificate.scores_compared) > 1:
        chosen, *others = certificate.scores_compared
        blocks.append(
            f"The score {show(chosen)} was chosen over {show(*others)}. The promise allows for it."
        )
    if certificate.costs is not None:
        names = list(map(str, certificate.table.classes))
        pairs = zip(names, certificate.costs, strict=True)
        rows = [(name, *(f"{cost:.10g}" for cost in row)) for name, row in pairs]
        blocks.append(Grid(("Cost, by true class", *(f"as {name}" for name in names)), rows))
    return blocks


def _observed(certificate: Certificate) -> str:
    accepts = (
        f"It accepts {certificate.n_accepted:,} of these {certificate.n:,} rows "
        f"({share(certificate.coverage)})"
    )
    if certificate.group_coverage is not None:
        return _observed_in_groups(certificate, certificate.group_coverage)
    if certificate.judged_by != "loss":
        accepts += f", and {certificate.n_errors:,} of those are wrong"
    last = certificate.claims[-1]
    if certificate.loss_range is None or certificate.segments or last.estimate is None:
        return f"{accepts}."
    if certificate.reject_cost is not None:
        return f"{accepts}. With the rejects, the mean cost here is {last.estimate:.3g}."
    measure = segments.measure(certificate)
    return f"{accepts}. The accepted rows have a {measure} of {last.estimate:.3g}."


def _observed_in_groups(certificate: Certificate, coverage: float) -> str:
    """Weighted as the promise is: a few large groups can make the rows look better or worse."""
    said = f"With each group counted alike, it accepts {share(coverage)} of these rows"
    if certificate.group_loss is not None:
        said += f", and their {segments.measure(certificate)} is {segments.group_loss(certificate)}"
    return f"{said}. Plain counts of rows, which the promise is not about, may differ."


def columns_used(layout: Mapping[str, Any]) -> str:
    """Nothing for rows that came from no table."""
    if not layout:
        return ""
    names = {role: [it] if isinstance(it, str) else it for role, it in layout.items() if it}
    return "Columns: " + "; ".join(f"{role} {show(*it)}" for role, it in names.items()) + "."


def outcome(certificate: Certificate, needed: Plan | None) -> list[Block]:
    """What follows the promise, the warnings first."""
    return [*certificate.hints, *rule_and_counts(certificate, needed)]


def rule_and_counts(certificate: Certificate, needed: Plan | None) -> list[Block]:
    blocks: list[Block] = [LONG_RUN] if certificate else []
    if certificate.certified:
        rule = "one for each segment" if certificate.segments else certificate.rule
        blocks += [f"Rule: {rule}", _observed(certificate)]
    blocks += segments.certified(certificate)
    if not certificate.all_certified:
        if needed is not None and not certificate.hints:  # more rows would not mend a mistake
            blocks.append(" ".join(needed._allowance))
        blocks.append(RETRY_WARNING)
    return blocks


def decisions(table: DecisionTable) -> Grid:
    names = list(map(str, table.classes))
    counts = table.counts.tolist()
    header = [f"as {name}" for name in names]
    if len(names) > _MOST_CLASSES:
        header = ["right", "wrong"]
        counts = [[row[i], sum(row[:-1]) - row[i], row[-1]] for i, row in enumerate(counts)]
    rows = [(name, *(f"{k:,}" for k in row)) for name, row in zip(names, counts, strict=True)]
    return Grid(("True class", *header, "rejected"), rows)
