"""The claims on a threshold, from their keywords; and the error for a keyword out of place."""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import wraps
from itertools import chain
from typing import Any, ParamSpec, TypeVar

from .._core.budget import Budget
from .._core.labels import Classes, Label, listed
from .._core.outcomes import Range
from . import CLAIMS, CUTOFF_CLAIMS
from ._threshold_claim import ThresholdClaim
from .least_cost import LeastCost
from .least_error import LeastError
from .least_loss import LeastLoss
from .max_error import MaxError
from .max_reject import MaxReject
from .reject_cost import RejectCost

Claims = tuple[ThresholdClaim, ...]

# The keywords that are no claims and suit only one solver, with their defaults.
THRESHOLD_SETTINGS = {
    "family": "threshold",
    "planned_coverage": None,
    "group_method": "auto",
    "costs": None,
    "rank_by": None,
}
CUTOFF_SETTINGS = {
    "positive": None,
    "prevalence": None,
    "indeterminate": "included",
    "cutoffs": None,
    "direction": None,
}
P = ParamSpec("P")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Request:
    """The claims on each part of the rows: a predicted class, or None for all rows."""

    parts: dict[Label | None, Claims]
    keywords: dict[str, Any]  # as they were given, checked

    @property
    def is_by_class(self) -> bool:
        return None not in self.parts

    def budgets(self, budget: Budget) -> dict[Label | None, Budget]:
        """By the union bound, since a row that rounding may move to another class is in both."""
        claimed = [part for part, claims in self.parts.items() if claims]
        names = ["" if part is None else f"class {part!r}" for part in claimed]
        return dict(zip(claimed, budget.divided(dict.fromkeys(names, 1)), strict=True))


def keywords() -> list[str]:
    return [name for name, claim in CLAIMS.items() if claim.help]


def requested(
    asked: Mapping[str, Any], classes: Classes | None = None, loss_range: Range | None = None
) -> Request:
    """Caps by class must name all ``classes``. Graded losses and costs have a ``loss_range``."""
    check_names(asked, keywords())
    given = {name: asked[name] for name in keywords() if asked.get(name) is not None}
    caps = given.get(MaxError.name)
    check_combination(list(given), by_class=isinstance(caps, Mapping))
    types = {name: _claim_for(name, is_graded=loss_range is not None) for name in given}
    if isinstance(caps, Mapping):
        if classes == ():
            raise ValueError("a cap for each class needs y_true: with correct there are no classes")
        caps = _checked_caps(caps, classes or tuple(caps))
        parts = {label: () if cap == 1 else (MaxError(cap),) for label, cap in caps.items()}
        return Request(dict(parts), {MaxError.name: caps})
    checked = {name: types[name].checked(name, value) for name, value in given.items()}
    claims = tuple(_made(types[name], value, loss_range) for name, value in checked.items())
    if list(checked) == [MaxReject.name]:
        claims += (LeastError(1.0) if loss_range is None else LeastLoss(loss_range[1], loss_range),)
    return Request({None: claims}, checked)


def check_names(asked: Iterable[str], allowed: Collection[str]) -> None:
    """A keyword that is not among these is an error, which says where it belongs."""
    homes = {
        "a claim about a classifier's rule: give it to certify or plan_validation": keywords(),
        "a claim about a diagnostic test: give it to diagnostic.certify or diagnostic.plan": (
            list(CUTOFF_CLAIMS)
        ),
        "a setting of a classifier's rule: give it to certify or RejectClassifier": list(
            THRESHOLD_SETTINGS
        ),
        "a setting of a diagnostic test: give it to diagnostic.certify": list(CUTOFF_SETTINGS),
    }
    for name in (name for name in asked if name not in allowed):
        message = f"got an unexpected keyword argument {name!r}"
        for home, names in homes.items():
            if name in names:
                raise TypeError(f"{message}. It is {home}")
        if close := get_close_matches(name, [*allowed, *chain(*homes.values())], 1, 0.7):
            message += f". Did you mean {close[0]!r}?"
        raise TypeError(message)


def placing_keywords(function: Callable[P, Result]) -> Callable[P, Result]:
    """Check the names before Python does, whose error would not say where a claim belongs."""
    parameters = inspect.signature(function).parameters

    @wraps(function)
    def checked(*arguments: P.args, **given: P.kwargs) -> Result:
        check_names(given, [*parameters, *(keywords() if "other_claims" in parameters else ())])
        return function(*arguments, **given)

    return checked


def _claim_for(name: str, is_graded: bool) -> type[ThresholdClaim]:
    claim = LeastCost if is_graded and name == RejectCost.name else CLAIMS[name]
    if claim.graded is True and not is_graded:
        raise ValueError(f"{name} needs a loss for each row, or costs. For errors, use max_error")
    if claim.graded is False and is_graded:
        raise ValueError(f"{name} is for errors. With a loss or costs, use max_loss")
    return claim


def _made(claim: type[ThresholdClaim], value: float, loss_range: Range | None) -> ThresholdClaim:
    if loss_range is None or not claim.graded:
        return claim(value)
    return claim(value, loss_range)


def check_combination(
    names: list[str], by_class: bool = False, spelt: Callable[[str], str] = str
) -> None:
    if not names:
        known = ", ".join(map(spelt, keywords()))
        raise ValueError(f"give exactly one of {known}, or several caps; got none")
    loners = [spelt(name) for name in names if not CLAIMS[name].combines]
    if len(names) > 1 and (loners or by_class):
        loner = loners[0] if loners else "a cap for each class"
        raise ValueError(
            f"{loner} has no proof together with another claim: give exactly one of "
            f"{', '.join(map(spelt, names))}"
        )


def _checked_caps(caps: Mapping[Label, float], classes: Classes) -> dict[Label, float]:
    if set(caps) != set(classes):
        raise ValueError(
            f"max_error must have a cap for each of the classes {listed(classes)} (1 for no cap), "
            f"got caps for {listed(tuple(caps))}"
        )
    return {
        c: 1.0 if caps[c] == 1 else MaxError.checked(f"max_error[{c!r}]", caps[c]) for c in classes
    }


def budget_of_each(claims: Claims, budget: Budget) -> list[Budget]:
    return budget.divided({claim.name: 1 for claim in claims})
