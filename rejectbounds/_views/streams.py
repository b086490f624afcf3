"""Validations, monitors and their parts."""

from dataclasses import replace

from reject_geometry._common.blocks import Grid, View, share
from reject_geometry._common.facts import counted, facts

from .._claims._result import Stated
from .._report import streams
from .._streams.monitor import Monitor
from .._streams.result import CONFIRMED, REFUTED, UNDECIDED, ClaimVerdict, Validation
from .._streams.share import ShareStatus
from .._streams.trace import Trace
from .._streams.watch import ClaimStatus
from .pages import of_page

_STATES = (REFUTED, "alarm", UNDECIDED, "not checked", CONFIRMED, "no alarm")
_JOINTLY = "Only the verdict on all claims together has the stated confidence."


def validation_view(result: Validation) -> View:
    page = streams.validation_page(result, streams.Source.of_arrays(result.hints))
    headline = f"The rule's promise is {result.verdict}{_without(result.untested)}"
    proviso = streams.validation_proviso(result)
    return _worst_first(of_page(page, headline, "The claims", "The rule", proviso=proviso))


def monitor_view(monitor: Monitor) -> View:
    source = streams.Source.of_arrays()
    headline = streams.monitor_state(monitor)
    if monitor.warning and not monitor.alarm:
        headline += ", but the share of answers has moved"
    page = streams.monitor_page(monitor, source)
    view = of_page(page, headline + _without(monitor.untested), "The claims", "The rule")
    return _worst_first(view)


def _worst_first(view: View) -> View:
    """So that the table of claims is not cut where it says what failed."""
    table, *others = view.blocks
    assert isinstance(table, Grid)
    rows = sorted(table.rows, key=lambda row: _STATES.index(row[1]))
    return replace(view, blocks=[replace(table, rows=rows), *others])


def _without(untested: tuple[Stated, ...]) -> str:
    return f" ({counted(len(untested), 'uncertified claim')} left out)" if untested else ""


def stated_view(claim: Stated) -> View:
    return View("Not certified, so not tested", f"The claim was that {claim.in_words}.")


def claim_verdict_view(claim: ClaimVerdict) -> View:
    return View(
        claim.verdict.capitalize(),
        f"The claim is that {claim.in_words}.",
        [streams.verdict_table([claim])],
        [_JOINTLY],
        proviso=_JOINTLY,
        failed=claim.verdict != CONFIRMED,
    )


def claim_status_view(claim: ClaimStatus) -> View:
    meanings = {
        "n": "the rows that were counted",
        "n_unlabelled": "those passed over for lack of a label",
        "estimate": "their mean; not promised",
        "change_at": "an estimate of the rows read before it stopped holding",
    }
    headline = "No alarm, which is no proof" if claim.n else "Not checked: no row was counted"
    if claim.alarm_at is not None:
        headline = f"Alarm after {claim.alarm_at:,} rows"
    lead = f"The claim is that {claim.in_words}."
    return View(headline, lead, [facts(claim, meanings)], failed=claim.alarm_at is not None)


def share_status_view(status: ShareStatus) -> View:
    has_moved = status.warning_at is not None
    words = str(status)
    seen = [] if status.estimate is None else [f"Observed: {share(status.estimate)} of the rows."]
    headline = "Warning" if has_moved else "No warning"
    return View(headline, f"{words[0].upper()}{words[1:]}.", seen, failed=has_moved)


def trace_view(trace: Trace) -> View:
    meanings = {
        "rows": "the rows read",
        "against": "the evidence against each claim by then, as a logarithm to base 10",
        "needed_against": "what refutes a claim, or raises the alarm",
        "in_favour": "the evidence for each claim",
        "needed_in_favour": "what confirms a claim",
    }
    claims = counted(len(trace.against), "claim")
    return View(
        f"The evidence on {claims} over {trace.rows[-1]:,} rows", "", [facts(trace, meanings)]
    )
