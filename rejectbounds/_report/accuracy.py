"""What a 3×2 table shows of a test. These are estimates, and no part of any promise."""

import math
from dataclasses import dataclass

import numpy as np

from reject_geometry._common.arrays import Ints

from .._claims._cutoff_claim import level_of_each_class
from .._core.labels import Label
from .._rejectors.cutoffs import INDETERMINATE, NEGATIVE, POSITIVE, RESULTS
from .._stats import binomial
from .ratios import score_interval


@dataclass(frozen=True)
class Estimate:
    """With a two-sided interval. A plain proportion also has its ``count`` and its ``of``."""

    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    count: int | None = None
    of: int | None = None


@dataclass(frozen=True)
class Accuracy:
    """The keys are those of the JSON."""

    positive: Label
    negative: Label | None
    confidence: float
    table: dict[str, dict[str, int]]
    sensitivity: dict[str, Estimate]  # by what is done with indeterminate results
    specificity: dict[str, Estimate]
    likelihood_ratio: dict[str, Estimate]  # by result
    prevalence: float  # at which `at_prevalence` holds
    prevalence_source: str  # "stated" or "sample"
    at_prevalence: dict[str, Estimate]
    guaranteed: bool = False


def accuracy(
    counts: Ints,
    positive: Label,
    negative: Label | None,
    confidence: float,
    prevalence: float | None = None,
) -> Accuracy:
    """``counts`` has a row for each of `RESULTS`; controls, then cases."""
    (tn, fn), (grey_controls, grey_cases), (fp, tp) = counts.tolist()
    controls, cases = counts.sum(axis=0).tolist()
    ratios = [_likelihood_ratio(counts, result, confidence) for result in range(len(RESULTS))]

    def proportion(count: int, of: int) -> Estimate:
        return _proportion(count, of, confidence)

    if prevalence is None:
        grey = grey_cases + grey_controls
        at_prevalence = {
            "ppv": proportion(tp, tp + fp),
            "npv": proportion(tn, tn + fn),
            "grey_zone_risk": proportion(grey_cases, grey),
            "indeterminate_share": proportion(grey, cases + controls),
        }
    else:
        at_prevalence = {
            "ppv": _risk(ratios[POSITIVE], prevalence),
            "npv": _complement(_risk(ratios[NEGATIVE], prevalence)),
            "grey_zone_risk": _risk(ratios[INDETERMINATE], prevalence),
            "indeterminate_share": _indeterminate_share(counts, prevalence, confidence),
        }
    return Accuracy(
        positive=positive,
        negative=negative,
        confidence=confidence,
        table={
            result: {"cases": with_disease, "controls": without}
            for result, (without, with_disease) in zip(RESULTS, counts.tolist(), strict=True)
        },
        sensitivity={
            "indeterminate_excluded": proportion(tp, tp + fn),
            "indeterminate_as_positive": proportion(tp + grey_cases, cases),
            "indeterminate_as_negative": proportion(tp, cases),
        },
        specificity={
            "indeterminate_excluded": proportion(tn, tn + fp),
            "indeterminate_as_positive": proportion(tn, controls),
            "indeterminate_as_negative": proportion(tn + grey_controls, controls),
        },
        likelihood_ratio=dict(zip(RESULTS, ratios, strict=True)),
        prevalence=cases / (cases + controls) if prevalence is None else prevalence,
        prevalence_source="sample" if prevalence is None else "stated",
        at_prevalence=at_prevalence,
    )


def _proportion(count: int, of: int, confidence: float) -> Estimate:
    if not of:
        return Estimate(count=0, of=0)
    tail = (1 - confidence) / 2
    low = float(binomial.lower_limit(count, of, tail))
    high = float(binomial.upper_limit(count, of, tail))
    return Estimate(count / of, low, high, count, of)


def _likelihood_ratio(counts: Ints, result: int, confidence: float) -> Estimate:
    controls, cases = counts.sum(axis=0).tolist()
    of_controls, of_cases = counts[result].tolist()
    if not (cases and controls and of_cases + of_controls):
        return Estimate()
    ratio = of_cases * controls / (of_controls * cases) if of_controls else math.inf
    return Estimate(ratio, *score_interval(of_cases, cases, of_controls, controls, confidence))


def _risk(ratio: Estimate, prevalence: float) -> Estimate:
    """Bayes's rule. It rises with the likelihood ratio, so the interval carries over."""

    def risk(value: float | None) -> float | None:
        if value is None:
            return None
        odds = value * prevalence / (1 - prevalence)
        return 1.0 if math.isinf(odds) else odds / (1 + odds)

    return Estimate(risk(ratio.estimate), risk(ratio.low), risk(ratio.high))


def _complement(risk: Estimate) -> Estimate:
    if risk.estimate is None or risk.low is None or risk.high is None:
        return risk
    return Estimate(1 - risk.estimate, 1 - risk.high, 1 - risk.low)


def _indeterminate_share(counts: Ints, prevalence: float, confidence: float) -> Estimate:
    sizes = counts.sum(axis=0)
    if not sizes.all():
        return Estimate()
    grey = counts[INDETERMINATE]
    weights = np.array([1 - prevalence, prevalence])
    tail = level_of_each_class((1 - confidence) / 2)
    low = binomial.lower_limit(grey, sizes, tail) @ weights
    high = binomial.upper_limit(grey, sizes, tail) @ weights
    return Estimate(float(grey / sizes @ weights), float(low), float(high))
