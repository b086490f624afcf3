"""Certificates, diagnostic tests and their parts."""

from dataclasses import replace

from reject_geometry._common.blocks import Block, View, share
from reject_geometry._common.facts import counted, facts

from .._certify.certificate import Certificate
from .._certify.describe import NO_PROMISE, SegmentRow, SegmentTable
from .._certify.table import DecisionTable
from .._claims._result import ClaimResult, clauses_of
from .._core.budget import Share
from .._core.checks import Finding
from .._core.wording import as_sentence
from .._report import certificate as of_certificate
from .._report import diagnostic, segments, two_classes

OBSERVED = "Observed, not promised"


def verdict(certificate: Certificate) -> str:
    if not certificate:
        return "Not certified"
    if certificate.all_certified:
        return "Certified"
    n_failed = sum(not claim.certified for claim in certificate.claims)
    return f"Partly certified: {n_failed:,} of {len(certificate.claims):,} claims failed"


def certificate_view(certificate: Certificate) -> View:
    if certificate.is_diagnostic:
        return _test_view(certificate)
    folded = {"Data and method": of_certificate.data_and_method(certificate, {})}
    if certificate.judged_by == "labels" and certificate.certified:
        table: list[Block] = [of_certificate.decisions(certificate.table)]
        folded = {"Decisions on the certified rows, as observed": table} | folded
    blocks = of_certificate.rule_and_counts(_failed_first(certificate), None)
    if certificate.certified:
        blocks.append("Counts on these rows are observed, not promised.")
    return View(
        verdict(certificate),
        certificate.statement,
        blocks,
        certificate.assumptions,
        proviso=of_certificate.proviso(certificate) if certificate else "",
        failed=not (certificate and certificate.all_certified),
        hints=certificate.hints,
        folded=folded,
    )


def _test_view(test: Certificate) -> View:
    blocks = diagnostic.rule_and_limits(_failed_first(test))
    if test.certified or test.fixed:
        table = two_classes.result_table(test.counts, test.positive, test.negative)
        blocks += [f"{OBSERVED}: the results of these {test.n:,} patients.", table]
    return View(
        verdict(test),
        test.statement,
        blocks,
        test.assumptions,
        proviso=diagnostic.PROVISO if test else "",
        failed=not test.all_certified,
        hints=test.hints,
        folded={"Method": diagnostic.method(test)},
    )


def _failed_first(certificate: Certificate) -> Certificate:
    """So that a long table is not cut where it says what failed."""
    parts = certificate._parts.items()
    in_order = sorted(parts, key=lambda it: all(claim.certified for claim in it[1].claims))
    return replace(certificate, _parts=dict(in_order))


def claim_result_view(claim: ClaimResult) -> View:
    meanings = {
        "name": "what asked for it",
        "value": "what was given",
        "lowest_cap": "the lowest cap that these rows would have met; not promised",
        "estimate": "what these rows show; not promised",
        "limit": "the one-sided exact limit that was compared with the value",
    }
    table = facts(
        claim,
        meanings,
        value=f"{claim.value:.10g}",
        lowest_cap="" if claim.lowest_cap is None else f"{claim.lowest_cap:.10g}",
        limit="" if claim.limit is None else diagnostic.safe_limit(claim),
    )
    (clause,) = clauses_of([claim])
    if not claim.certified:
        return View("Not certified", f"The rows do not show that {clause}.", [table], failed=True)
    lead = f"With the certificate's confidence and under its assumptions, {clause}."
    return View("Certified", lead, [table])


def share_view(spent: Share) -> View:
    purpose = f", spent on {spent.purpose}" if spent.purpose else ""
    return View(
        f"{share(spent.share)} of the chance of a false promise",
        f"A test at the level {of_certificate.level(spent.level)}{purpose}.",
    )


def finding_view(finding: Finding) -> View:
    return View(f"A finding of the check {finding.check!r}", as_sentence(str(finding)), failed=True)


def decision_table_view(table: DecisionTable) -> View:
    n_rejected = table.counts[:, -1].sum()
    n_wrong = table.counts[:, :-1].sum() - table.counts.trace()
    lead = (
        f"Of {table.counts.sum():,} rows, {n_rejected:,} were rejected and {n_wrong:,} got a "
        "wrong answer."
    )
    return View(OBSERVED, lead, [of_certificate.decisions(table)])


def segment_table_view(table: SegmentTable) -> View:
    grid = segments.description(table, "mean loss" if table.is_graded else "error rate")
    return View(f"The rule in {counted(len(table.segments), 'segment')}", NO_PROMISE, [grid])


def segment_row_view(row: SegmentRow) -> View:
    lead = f"{row.n_accepted:,} of {row.n:,} rows were accepted"
    if row.mean_loss is not None:
        lead += f", with an error rate or mean loss of {row.mean_loss:.3g}"
    return View(OBSERVED, f"{lead}.")
