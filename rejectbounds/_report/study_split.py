"""The part of a study's report that is about its rows and their split."""

from .. import plots
from .._core.dealer import fresh_seed_in_words
from .._core.wording import joined, percent
from .._models.choice import Tried
from .._models.study_result import Study
from .blocks import Block, Figure, Grid, at_most, level, share

FIGURE = "split"
_MERITS = {  # of the best certificate, and the heading of its column
    "bound": ("the lowest bound", "Bound"),
    "coverage": ("the most answers", "Answered"),
    "error": ("the fewest wrong answers", "Wrong"),
}


def section(study: Study, source: str) -> list[Block]:
    n_features, n_classes = len(study.model.feature_names), len(study.certificate.table.classes)
    parts = [f"{study.n_train:,} rows train", f"{study.n_validation:,} certify"]
    if study.model.rejects_novel:
        parts[1] += " or set the novelty test's cut"
    parts += [f"{study.n_test:,} test"] if study.n_test else []
    return [
        f"{source}: {study.n:,} rows, {n_features:,} features, {n_classes:,} classes.",
        *study.notes,
        f"Split: {joined(parts)} (kappa = {study.kappa:.3g}). {_why(study)}",
        *([_tried(study)] if len(study.tried) > 1 else []),
        *fresh_seed_in_words(study.certificate.fresh_seed),
        *_groups(study),
    ]


def figure(study: Study) -> Figure:
    caption = "The certificate at each training share that was tried."
    return Figure(FIGURE, caption, lambda ax: plots.splits(study, ax=ax))


def _why(study: Study) -> str:
    if study.kappa_source == "given":
        return "That share was given."
    if len(study.tried) == 1:
        return "With so few rows for these claims, trying other shares costs more than it gains."
    if not study.certificate:
        return f"None of the {len(study.tried)} shares that were tried gave a certificate."
    confidence = percent(study.certificate.confidence)
    return (
        f"Of {len(study.tried)} shares it gave {_MERITS[study.chosen_by][0]}. The {confidence} "
        "confidence allows for that choice."
    )


def _tried(study: Study) -> Grid:
    def outcome(tried: Tried) -> str:
        if not tried.n_certified:
            return "no model" if tried.bound is None else "not certified"
        merit = getattr(tried, study.chosen_by)
        return at_most(merit) if study.chosen_by == "bound" else share(merit)

    rows = [
        (
            f"{it.kappa:.2f}" + (", chosen" if it.chosen else ""),
            f"{it.n_train:,}",
            f"{it.n_validation:,}",
            level(it.level),
            outcome(it),
        )
        for it in study.tried
    ]
    sizes = ("Train", "Certify") if study.n_groups is None else ("Groups that train", "Certify")
    paid = f"Its part of the {level(1 - study.certificate.confidence)}"
    return Grid(("kappa", *sizes, paid, _MERITS[study.chosen_by][1]), rows)


def _groups(study: Study) -> list[Block]:
    if study.n_groups is None:
        return []
    sizes = joined([f"{n:,} {part}" for part, n in study.n_groups.items() if n])
    return [
        f"Each group stays whole: {sizes} groups. Every promise is for a random row of a new group."
    ]
