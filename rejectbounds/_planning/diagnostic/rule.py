"""The one rule that a plan takes to exist, from the figures that a clinician has for it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reject_geometry._common.arrays import Floats
from reject_geometry._common.checks import number_between

from ..._core.wording import joined

CONTROLS, CASES = range(2)  # the columns of a 3×2 table
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Rule:
    """The shares of the controls and of the cases with a wrong and an indeterminate result."""

    wrong: tuple[float | None, float | None]  # None if nothing is assumed
    inside: tuple[float, float]
    prevalence: float | None
    is_inside_stated: bool = True  # if not, it is taken as 0 where it matters little

    @property
    def by_class(self) -> Floats:
        """The 3×2 table whose columns each add up to 1."""
        wrong = np.array([share or 0.0 for share in self.wrong])
        right = np.maximum(1 - wrong - self.inside, 0)
        negative = [right[CONTROLS], wrong[CASES]]
        positive = [wrong[CONTROLS], right[CASES]]
        return np.array([negative, self.inside, positive])

    @property
    def priors(self) -> tuple[float, float]:
        """The shares of controls and of cases."""
        assert self.prevalence is not None
        return 1 - self.prevalence, self.prevalence

    def with_one_cutoff(self, rules_out: bool) -> "Rule":
        """The grey zone goes to the result that no claim is about."""
        wrong = list(self.wrong)
        other = CONTROLS if rules_out else CASES
        if (share := wrong[other]) is not None:
            wrong[other] = share + self.inside[other]
        return replace(self, wrong=(wrong[0], wrong[1]), inside=(0.0, 0.0))


def assumed_rule(
    expected: Mapping[str, float | None], inside: Any, prevalence: float | None, excluded: bool
) -> Rule:
    """Each expected value is a linear equation in the two classes' shares of wrong results."""
    given = {
        name: number_between(name, value, 0, 1, ends=True)
        for name, value in expected.items()
        if value is not None
    }
    shares = _indeterminate_shares(inside)
    answered = 1 - np.array(shares)
    wrong: list[float | None] = [None, None]
    for name, column in {"expected_specificity": CONTROLS, "expected_sensitivity": CASES}.items():
        if name in given:
            wrong[column] = (1 - given[name]) * float(answered[column] if excluded else 1)
    if given.keys() & {"expected_npv", "expected_ppv"}:
        wrong = list(_solved(given, wrong, answered, prevalence))
    for share, most in zip(wrong, answered, strict=True):
        if share is not None and not -_ROUNDING <= share <= most + _ROUNDING:
            stated = joined(f"{name}={value:g}" for name, value in given.items())
            raise ValueError(f"no test has {stated} with this prevalence and indeterminate share")
    controls, cases = (None if share is None else min(max(share, 0), 1) for share in wrong)
    return Rule((controls, cases), shares, prevalence, is_inside_stated=inside is not None)


def _indeterminate_shares(inside: Any) -> tuple[float, float]:
    if inside is None:
        return 0.0, 0.0
    if np.shape(inside) not in ((), (2,)):
        raise ValueError(
            "expected_indeterminate must be one share, or one for the cases and one for the "
            f"controls, got {inside!r}"
        )
    pair = inside if np.shape(inside) else (inside, inside)
    cases, controls = (number_between("expected_indeterminate", it, 0, 1, ends=True) for it in pair)
    if max(cases, controls) == 1:
        raise ValueError("expected_indeterminate must be below 1, or the test gives no answer")
    return controls, cases


def _solved(
    given: Mapping[str, float],
    wrong: list[float | None],
    answered: Floats,
    prevalence: float | None,
) -> list[float]:
    if prevalence is None:
        raise ValueError("an expected predictive value needs the prevalence at which it holds")
    if len(given) != 2:
        raise ValueError(
            "give exactly two of expected_sensitivity, expected_specificity, expected_npv and "
            f"expected_ppv, since the others follow from them, got {joined(given)}"
        )
    priors = np.array([1 - prevalence, prevalence])
    rows = [np.eye(2)[column] for column, share in enumerate(wrong) if share is not None]
    sides = [share for share in wrong if share is not None]
    for name, right in {"expected_npv": CONTROLS, "expected_ppv": CASES}.items():
        if name in given:
            # value · (wrong results) = (1 − value) · (right results)
            weights = np.where(np.arange(2) == right, 1 - given[name], given[name]) * priors
            rows.append(weights)
            sides.append(weights[right] * answered[right])
    if abs(np.linalg.det(rows)) < _ROUNDING:
        raise ValueError(
            f"{joined(given)} do not settle the test: give expected_sensitivity and "
            "expected_specificity"
        )
    return list(np.linalg.solve(rows, sides).tolist())
