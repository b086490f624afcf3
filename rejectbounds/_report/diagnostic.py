"""A diagnostic test, for the terminal and for a journal's supplement."""

from collections.abc import Mapping
from typing import Any

from .._certify.certificate import Certificate
from .._certify.cutoff_hints import safe_limit
from .._certify.headline import LONG_RUNS, unclaimed
from .._claims import CUTOFF_CLAIMS as CLAIMS
from .._claims._result import ClaimResult
from .._core.dealer import fresh_seed_in_words
from .._core.labels import Label
from .._core.wording import percent
from .._io.tables import Markers
from .._planning.pilot import RETRY_WARNING
from . import segments, two_classes
from .accuracy import Accuracy, accuracy
from .blocks import Block, Figure, Grid, Page, share
from .certificate import columns_used, level

FIGURES = ("marker", "roc", "flow")
PROVISO = "This assumes independent patients, a marker fixed without them, and a single attempt."


def section(certificate: Certificate, positive: Label | None) -> list[Block]:
    """A two-class certificate as a diagnostic test."""
    return two_classes.section(two_classes.accuracy_of(certificate, positive))


def accuracy_of(test: Certificate) -> Accuracy | None:
    """None if no cut-offs were found."""
    if not (test.certified or test.fixed):
        return None
    return accuracy(test.counts, test.positive, test.negative, test.confidence, test.prevalence)


def summary(test: Certificate, layout: Mapping[str, Any]) -> list[Block]:
    blocks: list[Block] = [test.statement, *test.hints, *rule_and_limits(test)]
    if seen := accuracy_of(test):
        blocks += ["These patients' results:", two_classes.results(seen)]
    return [*blocks, columns_used(layout), PROVISO]


def page(test: Certificate, rows: Markers | None, date: str) -> Page:
    """Only the figures of the marker need the ``rows``."""
    sections = {"The test": rule_and_limits(test)}
    if seen := accuracy_of(test):
        sections["What these patients show"] = two_classes.section(seen, fixed=test.fixed)
    sections["Method"] = method(test)
    layout = {} if rows is None else rows.layout
    left_out = "" if test.n_groups else "No row was left out. "
    sections["Data"] = [
        f"{test.n:,} patients: {test.n_cases:,} with the disease ({test.positive!r}) and "
        f"{test.n_controls:,} without. {left_out}{columns_used(layout)}".rstrip(),
        f"Analysed on {date}.",
        f"SHA-256 of the markers and diagnoses, in any order of the rows: {test.data_hash}",
    ]
    title = "Certified diagnostic test" if test else "Diagnostic test, not certified"
    title = "Partly certified diagnostic test" if test and not test.all_certified else title
    figures = _figures(test, rows)
    return Page(
        title,
        test.statement,
        test.assumptions,
        sections,
        figures,
        not test.all_certified,
        test.hints,
    )


def rule_and_limits(test: Certificate) -> list[Block]:
    blocks: list[Block] = [LONG_RUNS] if test else []
    if test.segments:
        blocks += segments.of_test(test)
    elif test:
        blocks.append(f"Rule: {test.rule}")
    if not test.all_certified:
        blocks.append(RETRY_WARNING)
    if test.n_groups:
        blocks.append(f"One row was drawn from each of the {test.n:,} patients, and is counted.")
    blocks += [*fresh_seed_in_words(test.fresh_seed), *unclaimed(test)]
    if test.fixed and not test and not test.segments:
        blocks.append(f"Tested, and not certified: {test.rule}")
    if test.fixed:
        header = ("Claim", "Asked", "Observed", f"One-sided {percent(test.confidence)} limit")
        blocks.append(Grid(header, [_tested(result) for result in test.claims]))
    return blocks


def _tested(result: ClaimResult) -> tuple[str, ...]:
    where = "" if result.segment is None else f" in {result.segment}"
    is_cap = result.name.startswith("max")
    return (
        CLAIMS[result.name].measure.capitalize() + where,
        f"{'at most' if is_cap else 'at least'} {percent(result.value)}",
        "none" if result.estimate is None else share(result.estimate),
        safe_limit(result),
    )


def method(test: Certificate) -> list[Block]:
    design = (
        "The cut-offs were to be chosen on these patients, as the narrowest grey zone that passes "
        "a test of every claim. Each test allows for that choice, and the claims share the chance "
        "of a false promise, so that they hold jointly (by Bonferroni's correction, or by Šidák's "
        "between cases and controls)."
    )
    if test.fixed:
        design = (
            "The cut-offs were fixed in advance. Each claim is tested one-sided, and the rule is "
            "certified only if all pass, so no correction for their number is needed (an "
            'intersection-union test: Berger, "Multiparameter hypothesis testing and acceptance '
            'sampling").'
        )
    if test:
        design = design.replace("were to be", "were")
    methods = {(CLAIMS[it.name].measure.capitalize(), it.method): None for it in test.claims}
    blocks: list[Block] = [design, Grid(("Claim", "Tested by"), list(methods), text_columns=2)]
    if test.certified or test.fixed:
        blocks.append(
            f"The marker is taken as {test.direction} with the disease. A value equal to a "
            "cut-off is indeterminate."
        )
    return [*blocks, _budget(test)]


def _budget(test: Certificate) -> Grid:
    """With the claims' measures in place of their keywords."""
    rows = []
    for it in test.budget:
        parts = (
            CLAIMS[part].measure if part in CLAIMS else part for part in it.purpose.split(", ")
        )
        rows.append((", ".join(parts), level(it.level)))
    return Grid(("Part of the promise", "One-sided level"), rows)


def _figures(test: Certificate, rows: Markers | None) -> list[Figure]:
    from .. import plots

    caption = "The flow of patients, from the test's result to the diagnosis."
    flow = Figure(FIGURES[2], caption, lambda ax: plots.patient_flow(test, ax=ax))
    if test.segments or test.n_groups:  # one pair of cut-offs on all rows is not what was certified
        return [flow] if test else []
    has_cutoffs = test.certified or test.fixed
    if rows is None:
        return [flow] if has_cutoffs else []
    y_true = rows.arguments["y_true"]
    zone = ", with the grey zone of indeterminate results" if has_cutoffs else ""
    figures = [
        Figure(
            FIGURES[0],
            f"The marker in patients with the disease (above) and without (below){zone}.",
            lambda ax: plots.marker_distributions(test, y_true, rows.marker, ax=ax),
        )
    ]
    if test.n_cases and test.n_controls:
        points = " The points are the cut-offs, as these patients show them." if has_cutoffs else ""
        figures.append(
            Figure(
                FIGURES[1],
                f"The observed ROC curve, which is no guarantee.{points}",
                lambda ax: plots.roc(test, y_true, rows.marker, ax=ax),
            )
        )
    return [*figures, flow] if has_cutoffs else figures
