"""`validate`: test a frozen rule's claims on new rows."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reject_geometry._common.arrays import Mask
from reject_geometry._common.checks import checked_confidence

from .._certify.certificate import Certificate
from .._certify.headline import OF_GROUPS
from .._core.checks import Overrule, overruled, reviewing, stop, worded
from .._core.checks.repeats import repeating_index
from .._core.checks.reuse import OWN_ROWS
from .._core.columns import check_same_rows
from .._core.dealer import Lottery, SplitSeed
from .._core.labels import Label
from .._core.partition import group_codes
from .._core.sample import GROUPED, INDEPENDENT
from .._rejectors.rejector import Rejector
from .batch import Batch, Given, MissingLabel, Tally
from .claims import Terms
from .fixed import fixed_verdict
from .request import rule_to_validate
from .result import UNDECIDED, Validation, overall
from .review import check_order, check_rows
from .rule import FrozenRule
from .sequential import sequential_verdicts

FROZEN = "The model, the rule, the claims and the confidence were fixed without these rows."
ONE_LOOK = "The number of rows was fixed in advance, and this is the only test on any of them."
IN_ORDER = "The rows are in the order in which they arrived, from the first on, with none left out."


def validate(
    certificate: Certificate | Rejector | float,
    y_true: ArrayLike | None = None,
    scores: Any = None,
    y_pred: ArrayLike | None = None,
    sequential: bool = False,
    *,
    confidence: float | None = None,
    correct: ArrayLike | None = None,
    loss: ArrayLike | None = None,
    segments: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    novel: ArrayLike | None = None,
    rng: SplitSeed = "auto",
    max_error: float | Mapping[Label, float] | None = None,
    max_reject: float | None = None,
    max_loss: float | None = None,
    reject_cost: float | None = None,
    max_cost: float | None = None,
    classes: ArrayLike | None = None,
    loss_range: tuple[float, float] | None = None,
    costs: ArrayLike | None = None,
    overrule: Overrule = (),
    **other_claims: float | None,
) -> Validation:
    """Test the claims of a frozen rule on new rows, without changing the rule.

    If any claim is false, the chance of "confirmed" is at most 1 − ``confidence``. If all are
    true, so is the chance of "refuted".

    Parameters
    ----------
    certificate : Certificate, diagnostic certificate, Rejector or float
        The rule. A Rejector or a plain threshold takes its claims as keywords. A threshold is on
        the confidence, or on the predicted class's score, and accepts a score equal to it.
    y_true : array-like
        The true classes. One may be None, NaN or masked if no claim needs it.
    scores, y_pred : array-like
        Of the kind that was certified. For a diagnostic test, ``scores`` is the marker.
    sequential : bool
        If false, the number of rows must have been fixed in advance. If true, the rows are read in
        order until there is a verdict or a needed label is missing. That test may be run again
        whenever rows were added, and its first verdict stands.
    confidence : float, optional
        By default the certificate's, or 0.95 for a plain rule.
    correct, loss : array-like, optional
        Instead of ``y_true``, if the rule was certified with them.
    segments : array-like, optional
        Each row's segment, if segments were certified.
    groups : array-like, optional
        Each row's patient, of whose rows one is drawn. Not with ``sequential``.
    novel : array-like of bool, optional
        For a certificate from ``study(reject_novel=True)``, the rows that its model flags:
        ``model.explain(X).novel``.
    rng : "auto", int, Generator or None
        Seeds that draw, as in `certify`.
    max_error, max_reject, max_loss : float, optional
        The claims about a plain rule, as in `certify`, or in the place of a certificate's own. Any
        may be given together.
    reject_cost, max_cost : float, optional
        Likewise, the cost of a reject and a cap on the mean cost.
    classes, loss_range, costs : optional
        For a plain rule, as in `certify`.
    overrule : str or iterable of str
        The checks whose findings you know to be wrong. The result records them.
    **other_claims : float
        Any further claim about a plain rule, by its name.

    Returns
    -------
    Validation
        Its ``verdict`` is ``"confirmed"``, ``"refuted"`` or ``"undecided"``.

    Raises
    ------
    ValueError
        For faulty rows or scores of another kind; for a certificate that promises nothing, or has
        a claim at a stated prevalence; for grouped rows without ``groups``; and if a test of fixed
        size lacks a label that it needs.
    FindingError
        If the rows are the certificate's own, or copies; if rejects that a claim counts were left
        out; and in a sequential test, if the rows are sorted.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> score = rng.random(2000)
    >>> is_right = rng.random(2000) > 0.4 * (1 - score) ** 2
    >>> validate(0.6, scores=score, correct=is_right, max_error=0.05).verdict
    'confirmed'
    """
    if not isinstance(sequential, bool | np.bool_):
        raise ValueError(f"sequential must be True or False, got {sequential!r}")
    given = Given(y_true, scores, y_pred, correct, loss, segments, novel)
    check_same_rows(scores=scores, groups=groups, **given.truths)
    asked = {"max_error": max_error, "max_reject": max_reject, "max_loss": max_loss}
    asked |= {"reject_cost": reject_cost, "max_cost": max_cost} | other_claims
    settings = {"classes": classes, "loss_range": loss_range, "costs": costs}
    with reviewing(overrule):
        rule = rule_to_validate(certificate, given, settings, asked)
        confidence = rule.confidence if confidence is None else checked_confidence(confidence)
        _check_grouping(rule, groups is not None, sequential)
        stop(repeating_index(*given.truths.values(), scores, y_pred, groups=groups))
        batch = rule.read(given)
        _review(rule, batch, groups is not None, sequential)
        return _tested(rule, batch, confidence, bool(sequential), groups, rng)


def _review(rule: FrozenRule, batch: Batch, has_groups: bool, sequential: bool) -> None:
    if rule.holds_own_rows(batch):
        stop(OWN_ROWS)
    check_rows(batch, has_groups)
    if sequential:
        check_order(batch, rule)
    stop(rule.selection(Tally().after(batch)) or rule.cut_scores(batch))


def _tested(
    rule: FrozenRule,
    batch: Batch,
    confidence: float,
    sequential: bool,
    groups: ArrayLike | None,
    rng: SplitSeed,
) -> Validation:
    terms = [claim.terms(batch) for claim in rule.claims]
    gaps = [int(it.rows[it.lacks_label][0]) for it in terms if it.lacks_label.any()]
    missing_row = min(gaps, default=None)
    # All claims must pass, so each may use the whole level. Any one refutes, so there they share.
    levels = 1 - confidence, (1 - confidence) / len(rule.claims)
    codes = None if groups is None else group_codes(groups, len(batch))
    n_segments = len(batch.segments) or 1
    lottery = Lottery(rng, batch.rows.score, batch.outcomes, groups=codes, n_segments=n_segments)

    trace = None
    if sequential:
        n_readable = len(batch) if missing_row is None else missing_row
        verdicts, n_read, trace = sequential_verdicts(rule.claims, terms, n_readable, *levels)
        is_read = np.arange(len(batch)) < n_read
    else:
        _check_complete(batch, missing_row)
        is_read = np.ones(len(batch), bool) if codes is None else lottery.one_of_each_group(codes)
        n_read = int(is_read.sum())
        verdicts = [
            fixed_verdict(claim, it.losses[it.counted & is_read[it.rows]], n_read, *levels)
            for claim, it in zip(rule.claims, terms, strict=True)
        ]
    tally = Tally().after(batch, is_read)
    independence = INDEPENDENT if groups is None else GROUPED
    return Validation(
        claims=tuple(verdicts),
        untested=rule.untested,
        confidence=confidence,
        sequential=sequential,
        rule=rule.in_words,
        n=len(batch),
        n_read=n_read,
        n_answered=tally.n_answered,
        n_labels=_labels_needed(terms, is_read),
        n_groups=None if groups is None else n_read,
        missing_row=missing_row if overall(verdicts) == UNDECIDED else None,
        trace=trace,
        assumptions=(
            independence,
            FROZEN,
            IN_ORDER if sequential else ONE_LOOK,
            *lottery.assumptions,
        ),
        fresh_seed=lottery.fresh_seed,
        overruled=overruled(),
        _conditions=(*([] if groups is None else [OF_GROUPS]), *rule.conditions(tally)),
    )


def _check_grouping(rule: FrozenRule, has_groups: bool, sequential: bool) -> None:
    if sequential and (has_groups or rule.is_grouped):
        raise ValueError(
            "the sequential test has no proof for rows that come in groups: use the test of fixed "
            f"size, with {worded('groups', '--group')}"
        )
    if rule.is_grouped and not has_groups:
        groups = worded("groups", "--group COLUMN")
        raise ValueError(f"{groups} is needed: the certificate is for rows that come in groups")


def _check_complete(batch: Batch, missing_row: int | None) -> None:
    if not len(batch):
        raise ValueError("scores must have at least one row, got 0")
    if missing_row is not None:
        raise MissingLabel(
            missing_row,
            "A test of fixed size needs every label that a claim counts; "
            f"{worded('sequential=True', '--sequential')} reads up to the first that is missing",
        )


def _labels_needed(terms: Sequence[Terms], is_read: Mask) -> int:
    is_needed = np.zeros_like(is_read)
    for of_claim in terms:
        is_needed[of_claim.rows[of_claim.needs_label]] = True
    return int((is_needed & is_read).sum())
