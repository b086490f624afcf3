"""The checks of the formulas."""

from collections.abc import Sequence

from .._common.blocks import Block, Grid
from .._common.document import Document, shows
from .._verify.results import Check, Counterexample, Verification


@shows
def of_verification(result: Verification) -> Document:
    checks = sorted(result.checks, key=lambda check: check.passed)
    failed = [check for check in checks if not check.passed]
    lead = (
        f"{len(checks) - len(failed)} of {len(checks)} checks passed. Each compares a formula with "
        "an independent route, on random cases."
    )
    blocks: list[Block] = [
        _table(checks),
        *(f"Worst case of {check.name}: {check.worst_case}" for check in failed),
        *dict.fromkeys(check.diagnosis for check in failed if check.diagnosis),
    ]
    lemma = ["The cone checked is the corrected one.", of_counterexample(result.printed_lemma).lead]
    return Document(
        "Passed" if result.passed else "Failed",
        lead,
        blocks,
        failed=not result.passed,
        subject="Checks of the geometry",
        sections={"Lemma 1 as printed, as we read it": lemma},
    )


@shows
def of_check(check: Check) -> Document:
    blocks: list[Block] = [_table([check]), f"Worst case: {check.worst_case}"]
    return Document(
        f"{'Passed' if check.passed else 'Failed'}: {check.name}",
        check.diagnosis or "",
        blocks,
        failed=not check.passed,
    )


@shows
def of_counterexample(lemma: Counterexample) -> Document:
    lead = (
        f"The inequality calls the point {lemma.point} {lemma.printed!r} where the axioms say "
        f"{lemma.actual!r} (prototypes {lemma.w_plus} and {lemma.w_minus}, theta {lemma.theta:g})."
    )
    return Document("Where Lemma 1 fails, as printed and as we read it", lead)


def _table(checks: Sequence[Check]) -> Grid:
    rows = [
        (
            it.name,
            "passed" if it.passed else "FAILED",
            f"{it.cases:,}",
            f"{it.worst_disagreement:.1e}",
        )
        for it in checks
    ]
    return Grid(("Check", "Result", "Cases", "Worst disagreement"), rows, text_columns=2)
