"""The published bound, its split and the rows that it needs."""

from .._core.wording import percent
from .._vc.bound import VapnikBound
from .._vc.split import SampleSize, Split
from .blocks import Block, Grid, at_most


def bound_summary(bound: VapnikBound) -> list[Block]:
    return [bound_verdict(bound), bound_terms(bound), bound.assumption]


def bound_verdict(bound: VapnikBound) -> str:
    value = at_most(bound.risk_bound, 4)
    if bound.vacuous:
        return f"The bound is {value}, which is vacuous: {why_vacuous(bound.reject_cost)}."
    return f"With {percent(bound.confidence)} confidence, the true mean cost is at most {value}."


def why_vacuous(reject_cost: float) -> str:
    return f"it is no better than rejecting every row, at a cost of {reject_cost:g}"


def bound_terms(bound: VapnikBound) -> Grid:
    terms = [
        ("empirical risk, the mean cost as observed", f"{bound.empirical_risk:.4g}"),
        (f"C_p, added for the classifier (d_p = {bound.d_p:,})", at_most(bound.c_p, 4)),
        (f"C_r, added for the rejector (d_r = {bound.d_r:,})", at_most(bound.c_r, 4)),
        ("epsilon_p, from which C_p follows", at_most(bound.epsilon_p, 4)),
        ("epsilon_r, from which C_r follows", at_most(bound.epsilon_r, 4)),
    ]
    return Grid((), terms)


def split_advice(split: Split) -> str:
    return (
        f"Train the classifier on {split.n_train:,} of the {split.n:,} rows, and fit the rejector "
        f"on the other {split.n_validation:,}."
    )


def split_summary(split: Split, tightest: Split | None) -> list[Block]:
    splits = {"epsilon_p + epsilon_r (the paper's kappa_0)": split, "C_p + C_r": tightest}
    rows = [
        (name, f"{s.kappa:.4f}", f"{s.n_train:,}", f"{s.n_validation:,}", at_most(s.value, 4))
        for name, s in splits.items()
        if s is not None
    ]
    blocks: list[Block] = [
        split_advice(split),
        Grid(("Minimises", "kappa", "Training", "Validation", "Minimum"), rows),
    ]
    if (tightest or split).vacuous:
        blocks.append("With so few rows, the published bound is vacuous at every split.")
    return blocks


def rows_needed(size: SampleSize) -> str:
    return (
        f"To come within {size.slack:.3g} of the empirical risk, the published bound needs "
        f"{size.n:,} rows: {size.n_train:,} to train on and {size.n_validation:,} for the rejector "
        f"(d_p = {size.d_p:,}, d_r = {size.d_r:,}, {percent(size.confidence)} confidence)."
    )
