"""`certify`: check the request, choose the rejector, and write the certificate."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from reject_geometry._common.checks import checked_confidence, one_of, open_fraction

from .._claims._request import Request, requested
from .._core.budget import Budget
from .._core.checks import Overrule, overruled, reviewing, stop
from .._core.checks.reuse import fingerprints_of
from .._core.columns import check_same_rows
from .._core.dealer import SplitSeed
from .._core.labels import Label
from .._core.outcomes import sample_of
from .._core.partition import Segments, group_codes
from .._core.sample import Sample
from .._core.wording import as_sentence
from .._rejectors.families import KNOWN
from . import groups as grouped
from .assembly import by_segment, certificate_of
from .candidates import candidates
from .certificate import Certificate
from .hints import RareClassWarning, missed_classes
from .selection import Settings, choose_for, solved


def certify(
    y_true: ArrayLike | None = None,
    scores: ArrayLike | Mapping[str, ArrayLike] | None = None,
    *,
    reject_cost: float | None = None,
    max_error: float | Mapping[Label, float] | None = None,
    max_reject: float | None = None,
    family: str = "threshold",
    y_pred: ArrayLike | None = None,
    classes: ArrayLike | None = None,
    confidence: float = 0.95,
    planned_coverage: float | None = None,
    rng: SplitSeed = "auto",
    correct: ArrayLike | None = None,
    loss: ArrayLike | None = None,
    loss_range: tuple[float, float] | None = None,
    max_loss: float | None = None,
    costs: ArrayLike | None = None,
    segments: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    group_method: str = "auto",
    rank_by: str | Sequence[str] | None = None,
    overrule: Overrule = (),
    **other_claims: float | None,
) -> Certificate:
    """Choose a rejector on held-out rows, with a guarantee that allows for the choice.

    The rows must be independent draws that the classifier has never seen. Nothing else is
    assumed about them or the scores. Give a reject cost, a cap, or a cap on rejects with another.

    Parameters
    ----------
    y_true : array-like
        The true class of each row.
    scores : array-like
        A column of strengths for each class; or the probability of the second of two classes;
        or one confidence a row, with ``y_pred``, ``correct`` or ``loss``. Of a mapping of several
        named confidences the best is taken, and the choice is paid for.
    reject_cost : float, optional
        Least cost, where a reject costs this and an error 1, or its loss or cost.
    max_error : float or mapping, optional
        Fewest rejects, with at most this true error rate among accepted rows. A mapping gives
        each predicted class its own cap (1 for none) and its own threshold.
    max_reject : float, optional
        At most this true reject rate. Alone, it gives the least error and bounds that too.
    family : {"threshold", "class_threshold", "two_threshold", "prototype_threshold", "auto"}
        The form of the rule. With a threshold for each prototype, ``scores`` has a column for
        each, and ``classes`` names each one's class.
    y_pred : array-like, optional
        The predicted classes; by default those with the greatest strength.
    classes : array-like, optional
        The classes in column order; by default those that a frame's columns name, or 0, 1, …
        With one number a row, the labels that occur, sorted.
    confidence : float
        The probability, over samples, that all that is promised is true.
    planned_coverage : float, optional
        With ``max_error`` alone, a coverage fixed in advance. All the confidence is spent from
        there on, so fewer rows suffice, but much less coverage cannot be certified.
    rng : "auto", int, Generator or None
        With a hash of the rows, draws every split of them. By default the same rows get the same
        split, unless they are much alike: then a fresh seed is drawn and recorded.
    correct : array-like of bool, optional
        Instead of ``y_true``, whether each answer is right.
    loss : array-like, optional
        Instead of ``y_true``, how bad each answer is.
    loss_range : (low, high), optional
        All that a loss can be; by default 0 to 1.
    max_loss : float, optional
        Fewest rejects, with at most this true mean loss or cost among accepted rows.
    costs : array-like, optional
        ``costs[true][predicted]`` in the order of the classes, or a frame or mapping by label.
        Where errors differ in cost, ``family="class_threshold"`` does far better.
    segments : array-like, optional
        Each row's site or customer group. Each gets its own rule and promise, holding jointly.
    groups : array-like, optional
        Each row's patient. The promise is then for a random row of a new patient.
    group_method : {"auto", "one_row", "all_rows"}
        Whether to draw one row of each group, as plans assume, or to use the groups' means.
    rank_by : str or sequence of str, optional
        What to make of a row's strengths: ``"top"``, ``"margin"``, ``"entropy"`` or
        ``"softmax"``. Of several the best is taken, and the choice is paid for.
    overrule : str or sequence of str
        The checks whose findings are not to stop the call. The certificate records them.
    **other_claims : float
        Any further claim, by its name.

    Returns
    -------
    Certificate
        Also when nothing can be certified; it is then falsy.

    Raises
    ------
    ValueError
        For faulty rows, and for claims that have no proof together.
    FindingError
        If the rows show that the promise would be false, as when many are copies.

    Warns
    -----
    UserWarning
        If the rule almost never finds one of two classes.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> score = rng.random(2000)
    >>> is_right = rng.random(2000) > 0.4 * (1 - score) ** 2
    >>> certificate = certify(scores=score, correct=is_right, max_error=0.05)
    >>> print(certificate.statement)  # doctest: +NORMALIZE_WHITESPACE
    With 95% confidence, at most 5% of accepted new cases are wrong.
    The rule rejects 44.5% of the certified rows.
    >>> certificate.accepts([0.9, 0.1])
    array([ True, False])
    """
    asked = {"reject_cost": reject_cost, "max_error": max_error, "max_reject": max_reject}
    asked |= {"max_loss": max_loss} | other_claims
    one_of("family", family, [*KNOWN, "auto"])
    one_of("group_method", group_method, grouped.GROUP_METHODS)
    confidence = checked_confidence(confidence)
    if groups is None and group_method != "auto":
        raise ValueError(f"group_method={group_method!r} needs groups, got None")
    truths = {"y_true": y_true, "correct": correct, "loss": loss}
    check_same_rows(**truths, scores=scores, y_pred=y_pred, segments=segments, groups=groups)
    read = partial(
        sample_of,
        y_true,
        y_pred=y_pred,
        classes=classes,
        correct=correct,
        loss=loss,
        loss_range=loss_range,
        costs=costs,
        by_prototype=family in KNOWN and KNOWN[family].by_prototype,
        expected=max_error if isinstance(max_error, Mapping) else (),
    )
    with reviewing(overrule):
        samples = candidates(read, scores, rank_by)
        first = next(iter(samples.values()))
        if groups is None:
            stop(first.copies())
        findings = overruled()
    request = requested(asked, () if y_true is None else first.rows.classes, first.loss_range)
    family = _checked_family(family, request, first)
    planned_coverage = _checked_coverage(planned_coverage, request)
    of_segments = None if segments is None else Segments.of(segments, len(first))
    if groups is not None:
        codes = group_codes(groups, len(first))
        samples = {name: replace(sample, groups=codes) for name, sample in samples.items()}

    settings = Settings(family, planned_coverage, next(iter(samples.values())).lottery(rng))
    budget = Budget(1 - confidence)
    parts = budget.divided(dict.fromkeys(samples, 1))
    tried = {
        name: _certified(request, sample, of_segments, part, settings, group_method, confidence)
        for (name, sample), part in zip(samples.items(), parts, strict=True)
    }
    names = sorted(tried, key=lambda name: _badness(tried[name]))
    chosen = samples[names[0]]
    best = replace(
        tried[names[0]],
        budget=tuple(budget.spent),
        hints=(*map(as_sentence, chosen.warned), *tried[names[0]].hints),
        scores_compared=tuple(filter(None, names)),
        assumptions=(*tried[names[0]].assumptions, *settings.lottery.assumptions),
        fresh_seed=settings.lottery.fresh_seed,
        overruled=findings,
        _fingerprints=fingerprints_of(chosen.rows.score),
    )
    if len(names) > 1:
        best = replace(best, _frontiers=())
    for message in missed_classes(best):
        warnings.warn(message, RareClassWarning, stacklevel=2)
        best = replace(best, hints=(message, *best.hints))
    return best


def _certified(
    request: Request,
    sample: Sample,
    segments: Segments | None,
    budget: Budget,
    settings: Settings,
    group_method: str,
    confidence: float,
) -> Certificate:
    """For one score."""
    write = partial(certificate_of, request, settings=settings, confidence=confidence)
    certifying: Any = sample
    if sample.groups is not None:
        has_segments = segments is not None
        certifying = grouped.evidence(sample, request, settings, group_method, has_segments, budget)
    if not isinstance(certifying, Sample):
        choice = solved(request.parts[None], certifying, budget, None)
        return write(
            replace(choice, n_certifying=certifying.sample.n_groups), sample, by_means=True
        )
    if segments is None:
        return write(choose_for(request, certifying, budget, settings), sample)
    certificates = {}
    for label, rows, part in segments.with_budgets(budget, certifying.drawn):
        of_segment = certifying.take(rows)
        certificates[label] = write(choose_for(request, of_segment, part, settings), of_segment)
    return by_segment(certificates, sample, segments.rows())


def _badness(certificate: Certificate) -> tuple[int, float, int]:
    failures = sum(not result.certified for result in certificate.claims)
    return failures, certificate.bound, -certificate.n_accepted


def _checked_family(family: str, request: Request, sample: Sample) -> str:
    if request.is_by_class:
        choices = ["threshold", "class_threshold", "auto"]
        return one_of("with a cap for each class, family", family, choices)
    if sample.rows.classes:
        return family
    one_of("without classes, family", family, ["threshold", "auto"])
    return "threshold"


def _checked_coverage(coverage: float | None, request: Request) -> float | None:
    if coverage is None:
        return None
    if list(request.keywords) != ["max_error"]:
        given = ", ".join(request.keywords)
        raise ValueError(f"planned_coverage={coverage!r} needs max_error alone, got {given}")
    return 1.0 if coverage == 1 else open_fraction("planned_coverage", coverage)
