"""`diagnostic.certify`: check the request, choose or test the cut-offs, and write the result."""

import hashlib
import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reject_geometry._common.arrays import Floats, Ints, Mask, as_labels
from reject_geometry._common.checks import checked_confidence, number_between, one_of

from .._claims._cutoff_request import Claims, as_learned, budgets, ends_pushed, requested
from .._core.budget import Budget
from .._core.checks import Overrule, overruled, reviewing, stop
from .._core.checks.codes import codes
from .._core.checks.copies import copies
from .._core.checks.reuse import fingerprints_of
from .._core.checks.units import Spread
from .._core.columns import check_same_rows, lone_column, names_of
from .._core.dealer import Lottery, SplitSeed
from .._core.labels import Label, class_positions, classes_in, listed
from .._core.partition import Segments, group_codes
from .._rejectors.cohort import Cohort
from .._rejectors.cutoffs import DIRECTIONS, Cutoffs, Marker, as_marker, table_of
from . import direction as directions
from .certificate import DiagnosticCertificate, DiagnosticResult
from .hints import BACKWARDS, assumptions, hints_for, misleads, rounding_hints
from .learning import narrowest


def certify(
    y_true: ArrayLike,
    marker: ArrayLike,
    *,
    positive: Label | None = None,
    min_sensitivity: float | None = None,
    min_specificity: float | None = None,
    min_npv: float | None = None,
    min_ppv: float | None = None,
    max_reject: float | None = None,
    prevalence: float | None = None,
    cutoffs: tuple[float, float] | None = None,
    indeterminate: str = "included",
    direction: str | None = None,
    confidence: float = 0.95,
    segments: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    rng: SplitSeed = "auto",
    overrule: Overrule = (),
) -> DiagnosticCertificate:
    """Choose two cut-offs on a marker with a guarantee, or test two that were fixed in advance.

    Results between the cut-offs are indeterminate. That grey zone is the narrowest that the
    claims allow, and all claims hold jointly.

    Parameters
    ----------
    y_true : array-like
        Each patient's diagnosis, one of two classes.
    marker : array-like
        One number a patient in any units, or a probability.
    positive : label, optional
        The class with the disease; by default 1 or True.
    min_sensitivity, min_specificity : float, optional
        The least share of cases that do not test negative (ruling out), and of controls that do
        not test positive (ruling in).
    min_npv, min_ppv : float, optional
        The least share of negative results, and of positive ones, that are right.
    max_reject : float, optional
        The greatest share of results that are indeterminate.
    prevalence : float, optional
        For a case-control sample, the prevalence at which the last three are to hold.
    cutoffs : (low, high), optional
        A rule that was fixed before these patients were seen. It gets exact tests.
    indeterminate : {"included", "excluded"}
        With ``"excluded"``, sensitivity and specificity are among the patients who get an answer.
    direction : {"rising", "falling"}, optional
        How the marker goes with the disease. By default it rises, unless the rows prove that it
        falls. If they only suggest so, nothing is certified.
    confidence : float
        The probability, over samples, that all that is promised is true.
    segments : array-like, optional
        Each row's site. Each gets its own cut-offs and claims, holding jointly.
    groups : array-like, optional
        Each row's patient. One row of each is drawn, and the claims are for a random row of a
        new patient.
    rng : "auto", int, Generator or None
        Draws those rows, as in `rejectbounds.certify`.
    overrule : str or list of str
        The checks whose findings you know to be wrong. The result records them.

    Returns
    -------
    DiagnosticCertificate
        Also when nothing can be certified; it is then falsy, and says why.

    Raises
    ------
    ValueError
        For faulty rows, and for a claim that no sample can prove.
    FindingError
        If many rows seem to be copies, or a value to be a code for a missing one.

    Warns
    -----
    UserWarning
        If a segment or group is blank.

    References
    ----------
    Tong, Feng and Li, "Neyman-Pearson classification algorithms and NP receiver operating
    characteristics".

    Examples
    --------
    >>> import numpy as np
    >>> ill = np.arange(600) < 200
    >>> marker = np.random.default_rng(0).normal(5 + 2 * ill).round(1)
    >>> certify(ill, marker, min_sensitivity=0.95, min_specificity=0.9).rule
    'negative if the marker < 4.68, positive if the marker > 6.42, otherwise indeterminate'
    """
    asked = {
        "min_sensitivity": min_sensitivity,
        "min_specificity": min_specificity,
        "min_npv": min_npv,
        "min_ppv": min_ppv,
        "max_reject": max_reject,
    }
    claims = requested(asked, indeterminate, prevalence, fixed=cutoffs is not None)
    cutoffs = None if cutoffs is None else _checked_cutoffs(cutoffs)
    if direction is not None:
        one_of("direction", direction, DIRECTIONS)
    confidence = checked_confidence(confidence)
    check_same_rows(y_true=y_true, marker=marker, segments=segments, groups=groups)
    values = as_marker(marker)
    names = names_of(lone_column(marker))
    is_case, positive, negative = diagnoses(y_true, positive, len(values))
    of_segments = None if segments is None else Segments.of(segments, len(values))
    with reviewing(overrule):
        drawn, lottery = independent_rows(values, is_case, groups, rng)
        findings = overruled()
    if groups is not None:
        values, is_case = values[drawn], is_case[drawn]
        of_segments = of_segments and of_segments.take(drawn)

    column = names[0] if names else None
    sampling = assumptions(claims, fixed=cutoffs is not None, grouped=groups is not None)
    cohort = Cohort.of(values, is_case)
    budget = Budget(1 - confidence)
    write = partial(
        DiagnosticCertificate,
        assumptions=(*sampling, *lottery.assumptions),
        positive=positive,
        negative=negative,
        prevalence=claims[0].prevalence,
        indeterminate=indeterminate,
        confidence=confidence,
        budget=(),
        grouped=groups is not None,
        overruled=findings,
    )
    kept = _kept(column, cohort)
    if of_segments is None:
        test = write(marker=kept, **_tested(claims, cohort, cutoffs, direction, budget))
    else:
        tests = {}
        for label, rows, part in of_segments.with_budgets(budget, None):
            of_segment = Cohort.of(values[rows], is_case[rows])
            fields = _tested(claims, of_segment, cutoffs, direction, part)
            tests[label] = write(marker=_kept(column, of_segment), **fields)
        test = replace(_by_segment(tests, _hash_of(cohort)), marker=kept)
    return replace(
        test,
        budget=tuple(budget.spent),
        fresh_seed=lottery.fresh_seed,
        _fingerprints=fingerprints_of(cohort.everyone),
    )


def independent_rows(
    values: Floats, is_case: Mask, groups: ArrayLike | None, rng: SplitSeed
) -> tuple[Mask, Lottery]:
    """Check a sample, and pick one row of each patient."""
    stop(codes(values))
    if groups is None:
        stop(copies(values, is_case))
        return np.ones(len(values), bool), Lottery(rng)
    patients = group_codes(groups, len(values))
    lottery = Lottery(rng, values, is_case, groups=patients)
    return lottery.one_of_each_group(patients), lottery


def _kept(column: str | None, cohort: Cohort) -> Marker:
    least, greatest = cohort.everyone[[0, -1]] if len(cohort.everyone) else (-math.inf, math.inf)
    spreads = Spread.of(cohort.controls), Spread.of(cohort.cases)
    return Marker(column, (float(least), float(greatest)), spreads)


def _by_segment(tests: dict[Label, DiagnosticCertificate], data_hash: str) -> DiagnosticCertificate:
    first = max(tests.values(), key=bool)
    return replace(
        first,
        certified=any(tests.values()),
        cutoffs=first.cutoffs if first.fixed else (-math.inf, math.inf),
        claims=tuple(replace(it, segment=label) for label in tests for it in tests[label].claims),
        hints=tuple(f"In {label!r}: {hint}" for label in tests for hint in tests[label].hints),
        counts=np.sum([test.counts for test in tests.values()], axis=0),
        data_hash=data_hash,
        segments=tests,
    )


def _tested(
    claims: Claims,
    cohort: Cohort,
    fixed: tuple[float, float] | None,
    direction: str | None,
    budget: Budget,
) -> dict[str, Any]:
    """The fields of a certificate that depend on the rows."""
    if direction is None:
        shares = {"direction of the marker": directions.SHARE, "": 1 - directions.SHARE}
        of_direction, budget = budget.divided(shares)
        sizes_are_given = all(it.one_class or it.prevalence is not None for it in claims)
        direction = directions.direction_of(cohort, of_direction.spend(), sizes_are_given)
    rising = cohort.mirrored if direction == "falling" else cohort
    parts = budgets(claims, budget, fixed is not None)

    limits: list[float | None] = [None] * len(claims)
    if fixed is None:
        found = direction and _learned(claims, rising, parts, direction)
        rule = found or Cutoffs(-math.inf, math.inf, direction or "rising")
        counts = _table(cohort, rule)
        certified = bool(found)
    else:
        rule = Cutoffs(*fixed, direction or "falling", fixed=True)
        counts = _table(cohort, rule)
        (whole,) = budget.divided({"each test, since all must pass": 1})
        level = whole.spend()
        rates = [claim.limit(counts, level) for claim in claims]
        certified = bool(direction) and all(r <= c.cap for r, c in zip(rates, claims, strict=True))
        limits = [claim.as_measure(rate) for rate, claim in zip(rates, claims, strict=True)]

    is_backwards = certified and misleads(claims, rising, counts)
    if is_backwards:
        certified = False
        rule = rule if fixed else Cutoffs(-math.inf, math.inf, rule.direction)
        counts = _table(cohort, rule)

    results = []
    for claim, tested, limit in zip(claims, as_learned(claims), limits, strict=True):
        rate = claim.rate(counts) if certified or fixed else None
        estimate = None if rate is None else claim.as_measure(rate)
        method = claim.method(True) if fixed else tested.method(False)
        outcome = certified, claim.sentence(), estimate, limit, method
        results.append(DiagnosticResult(claim.name, claim.value, *outcome))
    levels = [part.level for part in parts]
    hints = (BACKWARDS,) if is_backwards else hints_for(claims, results, rising, counts, levels)
    if not fixed:
        hints = rounding_hints(cohort) + hints
    if fixed and (near := rule.taken_as_equal(cohort.everyone)):
        hints += (
            f"{near:,} values are within rounding of a cut-off and count as indeterminate. The "
            "claims are for that reading: if the difference is real, rescale or shift the marker.",
        )
    return {
        "certified": certified,
        "cutoffs": (rule.low, rule.high),
        "direction": rule.direction,
        "fixed": rule.fixed,
        "claims": tuple(results),
        "hints": hints if direction else (directions.UNCLEAR,),
        "counts": counts,
        "data_hash": _hash_of(cohort),
    }


def _table(cohort: Cohort, rule: Cutoffs) -> Ints:
    values = np.concatenate([cohort.controls, cohort.cases])
    return table_of(np.arange(len(values)) >= len(cohort.controls), rule.results(values))


def _learned(claims: Claims, rising: Cohort, parts: list[Budget], direction: str) -> Cutoffs | None:
    passing = [it.learn(rising, part) for it, part in zip(as_learned(claims), parts, strict=True)]
    found = narrowest(rising, passing, ends_pushed(claims), claims[0].prevalence)
    if found is None:
        return None
    low, high = sorted(DIRECTIONS[direction] * cut + 0.0 for cut in found)
    return Cutoffs(low, high, direction)


def diagnoses(y_true: ArrayLike, positive: Label | None, n: int) -> tuple[Mask, Label, Label]:
    """Which rows are cases, the positive class, and the other one if any row has it."""
    truth = as_labels("y_true", y_true)
    if not 0 < len(truth) == n:
        raise ValueError(
            "y_true and marker must have the same number of rows, at least one, "
            f"got {len(truth)} and {n}"
        )
    classes = classes_in(truth)
    if len(classes) > 2:
        raise ValueError(f"a diagnostic test needs two classes, got {listed(classes)}")
    if positive is None and not (set(classes) <= {0, 1} or set(classes) <= {-1, 1}):
        raise ValueError(f"positive must name the class with the disease, of {listed(classes)}")
    if positive is None:
        positive = True if truth.dtype == bool else 1
    others = [label for label in classes if label != positive]
    if len(others) == 2:
        raise ValueError(f"positive must be one of the classes {listed(classes)}, got {positive!r}")
    if positive not in classes:
        return np.zeros(n, bool), positive, others[0]
    position = classes.index(positive)
    is_case = class_positions("y_true", truth, classes) == position
    return is_case, classes[position], others[0] if others else None


def _checked_cutoffs(cutoffs: Any) -> tuple[float, float]:
    if np.shape(cutoffs) != (2,):
        raise ValueError(f"cutoffs must be two numbers, low and high, got {cutoffs!r}")
    low, high = (number_between("cutoffs", it, -math.inf, math.inf, ends=True) for it in cutoffs)
    if low > high:
        raise ValueError(
            f"cutoffs must be the lower first, also for a marker that falls, got {cutoffs!r}"
        )
    return low, high


def _hash_of(cohort: Cohort) -> str:
    digest = hashlib.sha256(str(len(cohort.cases)).encode())
    for values in (cohort.cases, cohort.controls):
        digest.update((values + 0.0).astype("<f8", copy=False).data)
    return digest.hexdigest()
