"""A whole study: the published bound, the certificate and the kinds of reject."""

from dataclasses import replace
from typing import Any

from .. import plots
from .._certify.certificate import Certificate
from .._certify.headline import LONG_RUN
from .._core.dealer import fresh_seed_in_words
from .._core.kinds import ScoreKind
from .._core.labels import Label
from .._core.wording import joined, percent
from .._models.model_rule import NO_LIMITS, Limits
from .._models.row_results import NOVEL
from .._models.study_result import FamilyResult, Study
from .._planning.pilot import RETRY_WARNING
from .._vc.bound import VapnikBound
from . import cutoffs, published, study_of_test, thresholds, two_classes
from .blocks import Block, Document, Figure, Grid, Sections, at_most, share, shows
from .certificate import kind_of, verdict
from .explanation import NOT_THE_TEST, at_thresholds, novelty
from .parts import decisions
from .rejectors import of_risks
from .source import NO_SOURCE, Source

FIGURES = ("kinds", "projection")
FIGURES_OF_TEST = (*cutoffs.FIGURES, *FIGURES)
_OTHER_RULE = "The study's model does not decide by the certified rule, so it has no promise."
_KAPPA = {
    "given": "as given",
    "auto": "chosen for the best certificate",
}
_THETA = {
    "given": "as given, with no guarantee",
    "certificate": "the certificate's threshold",
    "fitted": "the least-risk threshold, with no guarantee; the certificate has no threshold",
    "usual": "for illustration, with no guarantee; no rejector found a threshold that helps",
}


@shows
def of_study(study: Study, source: Source = NO_SOURCE) -> Document:
    result = study.certificate
    is_used = study.model.certificate is not None or study.model.test is not None
    blocks = study_of_test.outcome(study) if result.is_diagnostic else _certified(study, result)
    if result:
        blocks.append("Figures on the test rows are estimates, and not promised.")

    def details() -> Sections:
        if result.is_diagnostic:
            return study_of_test.details(study)
        return {"On the validation rows": _validation_rows(study, result, source.positive)}

    return Document(
        f"{verdict(result)}, in a study of {study.n:,} rows",
        result.statement,
        blocks,
        ["The certificate's rows are the validation rows.", *result.assumptions],
        kind_of(result).proviso(result),
        failed=not (result and result.all_certified),
        hints=[*result.hints, *([_OTHER_RULE] if result and not is_used else [])],
        subject="Study",
        sections={
            "Data and model": _data(study, source.name),
            "Beside the published bound": [*_bounds(study), _single(study).assumption],
            "Why rows are rejected": _kinds(study),
        },
        details=details,
        figures=lambda: [*study_of_test.figures(study), *_figures(study)],
    )


@shows
def of_family_result(result: FamilyResult) -> Document:
    shown = published.of_vapnik_bound(result.bound)
    blocks = [
        f"The rule of the family {result.rejector.family!r}: {result.rejector.rule}",
        f"On the test rows, not promised: {of_risks(result.test).lead}",
        *shown.blocks,
    ]
    return replace(shown, blocks=blocks)


def _figures(study: Study) -> list[Figure]:
    limits = _limits(study)
    marked = None if limits or isinstance(study.theta, tuple) else study.theta
    other_rule = (
        f" Its kinds are at theta = {study.theta}, not by the model's rule." if limits else ""
    )
    return [
        Figure(
            FIGURES[0],
            "The kinds of test rows, and the accuracy on the accepted ones, at each threshold.",
            lambda ax: plots.kinds_by_threshold(study.by_threshold, marked, ax=ax),
        ),
        Figure(
            FIGURES[1],
            "The test rows and the prototypes, to scale after the model's map Ω." + other_rule,
            lambda ax: _projection(study, ax),
        ),
    ]


def _limits(study: Study) -> Limits | None:
    """The two thresholds by which the study's kinds were counted, if they were."""
    return None if study.model.limits == NO_LIMITS else study.model.limits


def _projection(study: Study, ax: Any) -> Any:
    """The plot is also a file of its own, without the caption."""
    ax = plots.projection(study.projection, ax=ax)
    if _limits(study) is not None:
        caveat = f"Drawn at θ = {study.theta:g} for illustration, not by the two thresholds."
    elif study.theta_source != "certificate":
        caveat = "The threshold drawn has no certificate."
    elif study.model.rejects_novel:
        caveat = "The model also rejects novel rows, which are not marked."
    else:
        return ax
    ax.set_xlabel(f"{ax.get_xlabel()}\n{caveat}", fontsize="small")
    return ax


def _validation_rows(study: Study, result: Certificate, positive: Label | None) -> list[Block]:
    opening = (
        f"These are the {study.n_validation:,} rows that chose the threshold, not the test rows."
    )
    if study.n_groups:
        weights = "The table counts rows, whereas the promise counts each group alike."
        return [opening, weights, decisions(result.table)]
    if positive is not None and (seen := thresholds.accuracy_of(result, positive)):
        return [opening, two_classes.results(seen), *two_classes.section(seen)]
    blocks: list[Block] = [opening, decisions(result.table)]
    if len(result.table.classes) == 2:
        blocks.append(
            "For sensitivity and specificity, name the positive class with --positive, or with "
            "positive= of report in Python."
        )
    return blocks


def _single(study: Study) -> VapnikBound:
    return study.families["threshold"].bound


def _data(study: Study, source: str) -> list[Block]:
    result = study.certificate
    n_classes = len(result.table.classes)
    shape = f"{len(study.model.feature_names):,} features, {n_classes:,}"
    test_error = share(study.families["threshold"].test.classifier_risk)
    return [
        f"{source}: {study.n:,} rows, {shape} classes.",
        f"Split: {study.n_train:,} training, {study.n_validation:,} validation and "
        f"{study.n_test:,} test rows (kappa = {study.kappa:.3g}, {_KAPPA[study.kappa_source]}).",
        *fresh_seed_in_words(result.fresh_seed),
        *_groups(study),
        *study.notes,
        f"GMLVQ (d_p = {study.d_p:,}) is wrong on {share(_single(study).train_error)} of the "
        f"training rows and {test_error} of the test rows. "
        f"An error costs 1 and a reject {study.reject_cost:g}.",
    ]


def _groups(study: Study) -> list[Block]:
    if study.n_groups is None:
        return []
    sizes = joined([f"{n:,} {part}" for part, n in study.n_groups.items()])
    return [
        f"Each group stays whole: {sizes} groups. Every promise is for a random row of a new "
        "group. Error rates, test figures and the published bounds use one row drawn from each "
        "group, so the rows that those bounds need are groups."
    ]


def _bounds(study: Study) -> list[Block]:
    rows = [
        (
            name,
            f"{result.bound.empirical_risk:.3f}",
            *map(at_most, (result.bound.c_p, result.bound.c_r, result.bound.risk_bound)),
            f"{result.test.risk:.3f}",
        )
        for name, result in study.families.items()
    ]
    header = ("Rejector", "Empirical risk", "C_p", "C_r", "Bound", "Test risk")
    definition = (
        "The empirical risk is the error on the training rows, plus the change in cost that "
        "rejecting brings on the validation rows."
    )
    return [
        *([study_of_test.OTHER_RULES] if study.model.test is not None else []),
        Grid(header, rows),
        definition,
        _verdict(study),
        published.rows_needed(study.rows_needed),
    ]


def _verdict(study: Study) -> str:
    if all(result.bound.vacuous for result in study.families.values()):
        why = published.why_vacuous(study.reject_cost)
        return f"At {study.n:,} rows the published bound is vacuous: {why}."
    return f"Each bound holds on its own with {percent(study.certificate.confidence)} confidence."


def _certified(study: Study, result: Certificate) -> list[Block]:
    test = study.certificate_test
    if not result:
        return [RETRY_WARNING]
    score = "minus the squared distance" if result.family == "two_threshold" else "RelSim"
    kind = ScoreKind(columns=(score,), owners=result.rejector.score_kind.owners)
    rule = replace(result._thresholds, score_kind=kind).rule
    if study.model.rejects_novel:
        rule += ", but reject every novel row"
    error = (test.classifier_risk - test.local_risk) / (test.coverage or 1)
    rows = "the test rows" if study.n_groups is None else "the test rows, one from each group"
    return [
        LONG_RUN,
        f"Rule: {rule}",
        f"It accepts {share(test.coverage)} of {rows}, and {share(error)} of those are "
        f"wrong. The mean cost of the test rows is {test.risk:.3f}.",
    ]


def _kinds(study: Study) -> list[Block]:
    meanings = {
        "borderline": "between classes",
        "outlier": "far from the prototypes, but not between them",
        NOVEL: "rejected only for being unlike the training rows",
    }
    rows = [(kind, meanings.get(kind, ""), f"{k:,}") for kind, k in study.kinds.items()]
    has_test = study.model.test is not None
    source = "with no guarantee" if has_test else _THETA[study.theta_source]
    return [
        *([NOT_THE_TEST] if has_test else []),
        f"The test rows {at_thresholds(study.theta, _limits(study))} ({source}):",
        Grid((), rows, text_columns=2),
        *novelty(study.model, study.n_novel),
    ]
