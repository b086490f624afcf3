"""The checks of the formulas."""

from collections.abc import Sequence

from .._common.blocks import Block, Grid, View
from .._verify.results import Check, Counterexample, Verification


def verification_view(result: Verification) -> View:
    checks = sorted(result.checks, key=lambda check: check.passed)
    failed = [check for check in checks if not check.passed]
    headline = f"All {len(checks)} checks passed"
    if failed:
        headline = f"{len(failed)} of {len(checks)} checks failed"
    return View(
        headline,
        "Each compares a formula with an independent route, on random cases.",
        [_table(checks), *dict.fromkeys(check.diagnosis for check in failed if check.diagnosis)],
        failed=not result.passed,
        folded={"Lemma 1 as printed": [counterexample_view(result.printed_lemma).lead]},
    )


def check_view(check: Check) -> View:
    blocks: list[Block] = [_table([check]), f"Worst case: {check.worst_case}"]
    return View(
        f"{'Passed' if check.passed else 'Failed'}: {check.name}",
        check.diagnosis or "",
        blocks,
        failed=not check.passed,
    )


def counterexample_view(lemma: Counterexample) -> View:
    lead = (
        f"The inequality calls the point {lemma.point} {lemma.printed!r} where the axioms say "
        f"{lemma.actual!r} (prototypes {lemma.w_plus} and {lemma.w_minus}, theta {lemma.theta:g})."
    )
    return View("Where Lemma 1 fails, as printed and as we read it", lead)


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
