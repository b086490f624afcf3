"""The section on accuracy, for a diagnostic test and for any certificate with two classes."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context

import numpy as np

from reject_geometry._common.arrays import Ints

from .._certify.certificate import Certificate
from .._core.labels import Label
from .._core.wording import percent
from .._rejectors.cutoffs import RESULTS
from .accuracy import Accuracy, Estimate, accuracy
from .blocks import Block, Grid, interval, share

_WAYS = {
    "indeterminate_excluded": "among the answered",
    "indeterminate_as_positive": "indeterminate counted as positive",
    "indeterminate_as_negative": "indeterminate counted as negative",
}
_PURPOSES = {
    ("Sensitivity", "indeterminate_as_positive"): " (ruling out)",
    ("Specificity", "indeterminate_as_negative"): " (ruling in)",
}
_AT_PREVALENCE = {
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
    "grey_zone_risk": "Risk of disease if indeterminate",
    "indeterminate_share": "Indeterminate results",
}
_UNDEFINED = ("none", "none")


def accuracy_of(certificate: Certificate, positive: Label | None = None) -> Accuracy:
    """By default the second class is the positive one. A reject is an indeterminate result."""
    classes = certificate.table.classes
    ill = 0 if positive == classes[0] else 1
    well = 1 - ill
    counts = certificate.table.counts[[well, ill]][:, [well, -1, ill]].T
    return accuracy(counts, classes[ill], classes[well], certificate.confidence)


def section(seen: Accuracy, *, fixed: bool = False) -> list[Block]:
    """``fixed`` says that the rule was not chosen on these rows."""
    header = ("Count", "Estimate", f"{percent(seen.confidence)} interval")
    by_class = {"Sensitivity": seen.sensitivity, "Specificity": seen.specificity}
    rates = [
        (f"{measure}, {words}{_PURPOSES.get((measure, way), '')}", *_as_share(estimates[way]))
        for measure, estimates in by_class.items()
        for way, words in _WAYS.items()
    ]
    ratios = [
        (f"Likelihood ratio, {result}", "", *_as_ratio(ratio))
        for result, ratio in reversed(seen.likelihood_ratio.items())
    ]
    values = [(name, *_as_share(seen.at_prevalence[key])) for key, name in _AT_PREVALENCE.items()]
    stated = seen.prevalence_source == "stated"
    where = f"At this sample's prevalence, {share(seen.prevalence)}"
    at_prevalence = Grid((where, *header), values)
    if stated:  # these are no counts of rows
        where = f"At the stated prevalence, {percent(seen.prevalence)}"
        at_prevalence = Grid((where, *header[1:]), [(name, *rest) for name, _, *rest in values])
    return [
        _caution(seen, fixed),
        Grid(("Observed", *header), rates + ratios),
        at_prevalence,
        _methods(stated),
    ]


def results(seen: Accuracy) -> Grid:
    counts = [[it["controls"], it["cases"]] for it in seen.table.values()]
    return result_table(np.array(counts), seen.positive, seen.negative)


def result_table(counts: Ints, positive: Label, negative: Label | None) -> Grid:
    """``counts`` has a row for each of `RESULTS`; controls, then cases."""
    rows = dict(zip(reversed(RESULTS), counts[::-1, ::-1], strict=True))
    rows["all"] = counts.sum(axis=0)[::-1]
    other = "Others" if negative is None else f"Truly {negative}"
    return Grid(
        ("Result", f"Truly {positive}", other, "All"),
        [(name.capitalize(), *(f"{k:,}" for k in (*row, sum(row)))) for name, row in rows.items()],
    )


def _caution(seen: Accuracy, fixed: bool) -> str:
    chosen = "The rule was chosen on the same rows, so they may be optimistic."
    return (
        f"The positive class is {seen.positive!r}. These figures are descriptive and not part of "
        f"the guarantee. {'Each interval is for its own figure alone.' if fixed else chosen}"
    )


def _methods(stated: bool) -> str:
    intervals = (
        "Intervals are two-sided, for a rule fixed in advance: exact (Clopper–Pearson) for counts, "
        "and Koopman's approximate score interval for likelihood ratios."
    )
    if stated:
        return (
            f"{intervals} Predictive values and the risk follow from the likelihood ratios by "
            "Bayes's rule. The share of indeterminate results weights each class's exact limits."
        )
    return (
        f"{intervals} The last table holds only at this sample's prevalence. If cases and controls "
        "were sampled separately, it says nothing about a clinic."
    )


def _as_share(it: Estimate) -> tuple[str, ...]:
    count = "" if it.of is None else f"{it.count:,}/{it.of:,}"
    if it.estimate is None or it.low is None or it.high is None:
        return count, *_UNDEFINED
    return count, share(it.estimate), interval(it.low, it.high)


def _as_ratio(it: Estimate) -> tuple[str, ...]:
    if it.estimate is None or it.low is None or it.high is None:
        return _UNDEFINED
    outward = f"{_rounded(it.low, ROUND_FLOOR)} to {_rounded(it.high, ROUND_CEILING)}"
    return _rounded(it.estimate, ROUND_HALF_EVEN), outward


def _rounded(ratio: float, way: str) -> str:
    return "∞" if math.isinf(ratio) else f"{Context(3, way).create_decimal(ratio):,f}"
