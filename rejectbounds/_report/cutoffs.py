"""What a certificate's document says where the rule is a diagnostic test's two cut-offs."""

from collections.abc import Iterator

from .._certify.certificate import Certificate
from .._certify.cutoff_hints import safe_limit
from .._claims import CUTOFF_CLAIMS as CLAIMS
from .._claims._result import ClaimResult
from .._core.labels import Label
from .._core.wording import percent
from . import segments, two_classes
from .accuracy import Accuracy, accuracy
from .blocks import OBSERVED, Block, Figure, Grid, Sections, level, share
from .same_rows import of_cutoffs as same_rows  # noqa: F401
from .source import Source

SUBJECT = "Diagnostic test"
FIGURES: tuple[str, ...] = ("marker", "roc", "flow")


def proviso(test: Certificate) -> str:
    return "This assumes independent patients, a marker fixed without them, and a single attempt."


def observed(test: Certificate) -> Iterator[Block]:
    yield from segments.of_cutoffs(test)
    if test.fixed and not test and not test.segments:
        yield f"Tested, and not certified: {test.rule}"
    if test.fixed:
        header = ("Claim", "Asked", "Observed", f"One-sided {percent(test.confidence)} limit")
        yield Grid(header, list(map(_tested, sorted(test.claims, key=lambda it: it.certified))))
    if _has_cutoffs(test):
        yield f"{OBSERVED}: the results of these {test.n:,} patients."
        yield two_classes.result_table(test.counts, test.positive, test.negative)
    if test.n_groups:
        yield f"One row was drawn from each of the {test.n:,} patients, and is counted."


def positives(test: Certificate) -> tuple[Label, ...]:
    return (test.positive,)


def accuracy_of(test: Certificate) -> Accuracy | None:
    if not _has_cutoffs(test):
        return None
    return accuracy(test.counts, test.positive, test.negative, test.confidence, test.prevalence)


def details(test: Certificate, source: Source) -> Sections:
    sections: dict[str, list[Block]] = {}
    if seen := accuracy_of(test):
        sections["What these patients show"] = two_classes.section(seen, fixed=test.fixed)
    patients = (
        f"{test.n:,} patients: {test.n_cases:,} with the disease ({test.positive!r}) and "
        f"{test.n_controls:,} without.{'' if test.n_groups else ' No row was left out.'}"
    )
    return sections | {"Method": method(test), "Data": [patients, data_hash(test)]}


def data_hash(test: Certificate) -> str:
    return f"SHA-256 of the markers and diagnoses, in any order of the rows: {test.data_hash}"


def plots_rows(test: Certificate) -> bool:
    """With segments or groups, one pair of cut-offs on all rows is not what was certified."""
    return not (test.segments or test.n_groups)


def _has_cutoffs(test: Certificate) -> bool:
    return test.certified or test.fixed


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
    if _has_cutoffs(test):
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


def figures(test: Certificate, source: Source) -> list[Figure]:
    from .. import plots

    caption = "The flow of patients, from the test's result to the diagnosis."
    flow = Figure(FIGURES[2], caption, lambda ax: plots.patient_flow(test, ax=ax))
    if not plots_rows(test):
        return [flow] if test else []
    has_cutoffs = _has_cutoffs(test)
    if source.rows is None:
        return [flow] if has_cutoffs else []
    y_true, marker = source.rows["y_true"], source.rows["marker"]
    zone = ", with the grey zone of indeterminate results" if has_cutoffs else ""
    drawn = [
        Figure(
            FIGURES[0],
            f"The marker in patients with the disease (above) and without (below){zone}.",
            lambda ax: plots.marker_distributions(test, y_true, marker, ax=ax),
        )
    ]
    if test.n_cases and test.n_controls:
        points = " The points are the cut-offs, as these patients show them." if has_cutoffs else ""
        drawn.append(
            Figure(
                FIGURES[1],
                f"The observed ROC curve, which is no guarantee.{points}",
                lambda ax: plots.roc(test, y_true, marker, ax=ax),
            )
        )
    return [*drawn, flow] if has_cutoffs else drawn
