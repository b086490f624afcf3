"""The published bound, its split and the rows that it needs."""

from reject_geometry._common.blocks import View
from reject_geometry._common.facts import facts

from .._report import published
from .._report.blocks import at_most
from .._vc.bound import VapnikBound
from .._vc.split import SampleSize, Split
from .._vc.split_law import SplitLaw


def vapnik_bound_view(bound: VapnikBound) -> View:
    return View(
        "Vacuous: it promises nothing" if bound.vacuous else "The published bound",
        published.bound_verdict(bound),
        [published.bound_terms(bound)],
        [bound.assumption],
        proviso="" if bound.vacuous else "See its assumption.",
        failed=bound.vacuous,
    )


def split_view(split: Split) -> View:
    total = "epsilon_p + epsilon_r" if split.objective == "epsilon" else "C_p + C_r"
    meanings = {
        "kappa": "the share of the rows that train the classifier",
        "value": f"{total}, the sum that this split minimises",
        "d_p": "the classifier's VC dimension",
        "d_r": "the rejector's",
    }
    headline = "The published bound is vacuous even at its best split"
    return View(
        headline if split.vacuous else f"The best split, at kappa = {split.kappa:.4f}",
        published.split_advice(split),
        [facts(split, meanings, value=at_most(split.value, 4))],
        failed=split.vacuous,
    )


def sample_size_view(size: SampleSize) -> View:
    return View(f"{size.n:,} rows for the published bound", published.rows_needed(size))


def split_law_view(law: SplitLaw) -> View:
    lead = (
        f"With r = sqrt(d_p / d_r), the curve {law.a1:.4g} - {law.a2:.4g} exp(-{law.a3:.4g} r) "
        f"misses by at most {at_most(law.curve_error)}, and the line {law.intercept:.4g} + "
        f"{law.slope:.4g} r by at most {at_most(law.line_error)}."
    )
    meanings = {
        "ratios": "the values of r",
        "odds": "kappa / (1 - kappa) of the best split at each",
        "curve": "the fitted curve",
        "line": "the fitted line",
    }
    return View("Two fits to the odds of the best split", lead, [facts(law, meanings)])
