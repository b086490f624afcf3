"""`Monitor`: an alarm when a certificate's promise stops holding."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reject_geometry._common.checks import open_fraction
from reject_geometry._common.display import Shown
from reject_geometry._common.facts import counted

from .._certify.certificate import Certificate
from .._claims._result import Stated
from .._core.checks import Finding, Overrule, overruled, overruled_in_words, reviewing, stop, worded
from .._core.checks.reuse import RecentRows
from .._core.wording import joined, percent
from .batch import Batch, Given, MissingLabel, Tally
from .detector import Detector
from .request import certified_rule
from .review import check_order, check_rows
from .rule import FrozenRule
from .share import ShareStatus, ShareWatch, share_watches
from .trace import LOG_10, Path, Trace, spacing
from .watch import ClaimStatus, ClaimWatch

ASSUMPTIONS = (
    "The rows are independent, and are given once each, in the order in which they arrived.",
    "The model and the rule are those that were certified, and were fixed without these rows.",
    "Whether a row that needs a label gets one depends neither on its label nor on its scores.",
    "The monitor runs once: each fresh start has a chance of a false alarm of its own.",
)
NO_RESUMING = (
    "this monitor refused rows that lacked a label, and cannot go on: without them, rejects would "
    "weigh too much in the mean cost. Start a new one on the whole log, with every label"
)


@dataclass(frozen=True)
class _State:
    watches: tuple[ClaimWatch, ...]
    shares: tuple[ShareWatch, ...]
    trace: Trace  # without the last row, unless that is a point to keep
    tally: Tally = Tally()
    recent: RecentRows = RecentRows()
    overruled: tuple[Finding, ...] = ()
    refused: bool = False  # whether a batch lacked a label that the cost needs

    def after(self, batch: Batch, rule: FrozenRule) -> "_State":
        n_before = self.tally.n
        watches, paths = zip(*(watch.after(batch, n_before) for watch in self.watches), strict=True)
        tally = self.tally.after(batch)
        recent, reuse = self.recent.after(batch.rows.score, batch.outcomes)
        stop(reuse)
        stop(rule.selection(tally))
        for watch in watches:
            stop(watch.labelled_scores.finding)
        shares = tuple(it.after(batch, n_before) for it in self.shares)
        trace = self._trace_up_to(tally.n, watches, paths)
        # One of each check, which bounds the memory.
        findings = {it.check: it for it in (*self.overruled, *overruled())}
        return _State(watches, shares, trace, tally, recent, tuple(findings.values()))

    def _trace_up_to(self, n: int, watches: Sequence[ClaimWatch], paths: Sequence[Path]) -> Trace:
        n_before = self.tally.n
        alarms = [it.detector.change.found_at for it in watches if it.detector.change]
        step = spacing(n)
        points = {*range(n - n % step, n_before, -step), *(it for it in alarms if it > n_before)}
        if not points:
            return self.trace
        is_kept = self.trace.rows % step == 0
        for alarm in alarms:
            is_kept |= self.trace.rows == alarm
        new = np.array(sorted(points))
        evidence = np.array([path.at(new) for path in paths]) / LOG_10
        return replace(
            self.trace,
            rows=np.append(self.trace.rows[is_kept], new),
            against=np.hstack([self.trace.against[:, is_kept], evidence]),
        )


class Monitor(Shown):
    """Watch a certified rule in use, and raise an alarm when a claim stops holding.

    As long as every claim holds, the chance of ever raising the alarm is at most ``false_alarm``,
    however long it runs. No alarm is no proof that they hold: that is what `validate` is for.

    Parameters
    ----------
    certificate : Certificate or diagnostic certificate
        Every claim that it promises is watched.
    false_alarm : float, optional
        By default 1 − the certificate's confidence. The separate `warning` has the same chance.

    Attributes
    ----------
    false_alarm : float
        The level in use.
    rule : str
        The rule in words.
    untested : tuple
        The claims that the certificate asked for and does not promise.
    assumptions : tuple of str
        What the level rests on.

    Raises
    ------
    ValueError
        For a certificate that promises nothing, is for grouped rows, or has a claim at a stated
        prevalence.

    References
    ----------
    Shin, Ramdas and Rinaldo, "E-detectors: a nonparametric framework for sequential change
    detection".

    Examples
    --------
    >>> import numpy as np
    >>> from rejectbounds import certify
    >>> rng = np.random.default_rng(0)
    >>> def rows(error):
    ...     return {"scores": rng.random(2000), "correct": rng.random(2000) > error}
    >>> monitor = Monitor(certify(**rows(0.02), max_error=0.05))
    >>> monitor.update(**rows(0.02)).alarm
    False
    >>> monitor.update(**rows(0.2)).alarm
    True
    """

    def __init__(self, certificate: Certificate, *, false_alarm: float | None = None) -> None:
        rule = certified_rule(certificate)
        if rule.is_grouped:
            raise ValueError(
                "the monitor has no proof for rows that come in groups, which this certificate is "
                f"for: use validate, with {worded('groups', '--group')}"
            )
        if false_alarm is None:
            false_alarm = float(f"{1 - rule.confidence:.12g}")
        self.false_alarm = open_fraction("false_alarm", false_alarm)
        self.rule = rule.in_words
        self.untested: tuple[Stated, ...] = rule.untested
        self.assumptions = ASSUMPTIONS
        self._rule = rule
        level = self.false_alarm / len(rule.claims)
        watches = [ClaimWatch(claim, Detector.of(claim.cap, level)) for claim in rule.claims]
        shares = share_watches(certificate, self.false_alarm)
        trace = Trace(np.zeros(1, np.intp), np.zeros((len(watches), 1)), -math.log10(level))
        self._state = _State(tuple(watches), shares, trace)
        self._lock = threading.Lock()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes, _lock=threading.Lock())

    def update(
        self,
        y_true: ArrayLike | None = None,
        scores: Any = None,
        y_pred: ArrayLike | None = None,
        *,
        correct: ArrayLike | None = None,
        loss: ArrayLike | None = None,
        segments: ArrayLike | None = None,
        novel: ArrayLike | None = None,
        overrule: Overrule = (),
    ) -> "Monitor":
        """Read the next rows. No result depends on how they are cut into batches.

        Threads may share a monitor: their batches are read one after another.

        Parameters
        ----------
        y_true : array-like, optional
            The true classes, with None, NaN or a mask where there is none. Which rows have one
            must depend neither on the label nor, among those that need one, on the scores. A
            mean cost needs the label of every accepted row, or of none.
        scores, y_pred : array-like
            Of the kind that was certified. For a diagnostic test, ``scores`` is the marker.
        correct, loss : array-like, optional
            Instead of ``y_true``, if the rule was certified with them.
        segments : array-like, optional
            Each row's segment, if segments were certified.
        novel : array-like of bool, optional
            For a certificate from ``study(reject_novel=True)``, the rows that its model flags:
            ``model.explain(X).novel``.
        overrule : str or iterable of str
            The checks whose findings you know to be wrong. `overruled` records them.

        Returns
        -------
        Monitor
            Itself.

        Raises
        ------
        ValueError
            For faulty rows, or scores of another kind. None of the rows is then read.
        FindingError
            If the rows were read before, are copies or sorted, or if they or their labels were
            picked by score. None of them is then read.
        """
        with reviewing(overrule):
            batch = self._rule.read(Given(y_true, scores, y_pred, correct, loss, segments, novel))
            check_rows(batch)
            check_order(batch, self._rule)
            with self._lock:
                if self._state.refused:
                    raise ValueError(NO_RESUMING)
                try:
                    self._state = self._state.after(batch, self._rule)
                except MissingLabel:
                    self._state = replace(self._state, refused=True)
                    raise
        return self

    @property
    def n(self) -> int:
        """The rows read."""
        return self._state.tally.n

    @property
    def overruled(self) -> tuple[Finding, ...]:
        """The last finding of each check that would have stopped an update."""
        return self._state.overruled

    @property
    def unchecked(self) -> tuple[ClaimStatus, ...]:
        """Those of `claims` that met rows which needed a label, and none that had one."""
        return tuple(watch.status for watch in self._state.watches if watch.is_blind)

    @property
    def claims(self) -> tuple[ClaimStatus, ...]:
        """Each claim's ``clause``, ``n``, ``estimate``, ``alarm_at`` and ``change_at``."""
        return tuple(watch.status for watch in self._state.watches)

    @property
    def alarm_claim(self) -> ClaimStatus | None:
        """The first of `claims` that was shown not to hold."""
        fired = [claim for claim in self.claims if claim.alarm_at is not None]
        return min(fired, key=lambda claim: claim.alarm_at or 0, default=None)

    @property
    def alarm(self) -> bool:
        """Whether any claim was shown not to hold. Once raised, it stays."""
        return self.alarm_claim is not None

    @property
    def alarm_at(self) -> int | None:
        """The rows read when the alarm was raised."""
        claim = self.alarm_claim
        return None if claim is None else claim.alarm_at

    @property
    def change_at(self) -> int | None:
        """An estimate of the rows read before that claim stopped holding. It is no guarantee."""
        claim = self.alarm_claim
        return None if claim is None else claim.change_at

    @property
    def shares(self) -> tuple[ShareStatus, ...]:
        """The accepted share of each segment, or of all rows; none at a stated prevalence."""
        return tuple(share.status for share in self._state.shares)

    @property
    def warning(self) -> bool:
        """Whether the accepted share has moved. That needs no labels, and breaks no claim."""
        return self.warning_at is not None

    @property
    def warning_at(self) -> int | None:
        """The rows read when that was shown."""
        return min((it.warning_at for it in self.shares if it.warning_at), default=None)

    @property
    def trace(self) -> Trace:
        """The evidence ``against`` each claim, at a bounded number of ``rows``."""
        state = self._state  # another thread may replace it
        trace = state.trace
        is_earlier = trace.rows < state.tally.n
        latest = np.array([watch.detector.evidence for watch in state.watches]) / LOG_10
        return replace(
            trace,
            rows=np.append(trace.rows[is_earlier], state.tally.n),
            against=np.column_stack([trace.against[:, is_earlier], latest]),
        )

    @property
    def statement(self) -> str:
        """The state as plain sentences."""
        sentences = [self._alarm_in_words]
        if blind := self.unchecked:  # silence for lack of labels must not read as good news
            why = f"no label bears on whether {joined(it.in_words for it in blind)}."
            sentences.append(f"Part of the promise was not checked: {why}")
            if len(blind) == len(self.claims) and not self.alarm:
                sentences = [f"The promise itself was not checked: {why}"]
        sentences += self._rule.conditions(self._state.tally)
        return " ".join([*sentences, *overruled_in_words(self.overruled)])

    @property
    def _alarm_in_words(self) -> str:
        claim = self.alarm_claim
        if claim is None:
            rows = counted(self.n, "row")
            return f"No alarm after {rows}. That is no proof that the promise holds."
        before = counted(claim.change_at or 0, "row")
        return (
            f"Alarm after {claim.alarm_at:,} rows: it does not hold that {claim.in_words}. The "
            f"change is estimated to have begun after {before}. While the promise "
            f"holds, the chance of ever seeing an alarm is at most {percent(self.false_alarm)}."
        )
