"""The fewest patients from which a study's power stays at its target."""

import math
from dataclasses import replace

import numpy as np

from reject_geometry._common.arrays import Floats, Ints

from ..._core.wording import joined
from ..._stats.power import MAX_ROWS, Power, remembered, sizes_from
from ..design import Design, whole
from ..search import beyond_the_limit, confirmed, lasting, power_with
from ..study import Sizes
from .powers import Powers, on_grid
from .rule import CASES, CONTROLS

_FIRST_GUESS = 20
_GROWTH = 1.002  # of a size that the exact power shows to be too small
_MOST_FOR_CHEAP_CLASS = 8  # times its size at an even split; by then it nearly never fails


def for_power(powers: Powers, target: float, controls_per_case: float | None) -> Sizes:
    if powers.is_cohort and not powers.is_by_class:
        return _of_cohort(powers, _cohort_size(powers, target, 1))
    if controls_per_case is None:
        return with_groups(powers, *_by_class(powers, target), target)
    return with_groups(powers, *_in_ratio(powers, target, controls_per_case), target)


def with_groups(powers: Powers, controls: int, cases: int, target: float | None) -> Sizes:
    """With the number to enrol for them, which in a cohort also keeps the power."""
    n = powers.design.enrolled(float(_analysed(powers, np.array(controls), np.array(cases))))
    if n > MAX_ROWS:
        raise beyond_the_limit()
    if not powers.is_cohort:
        return Sizes(n, n, cases, controls)
    if target is not None:
        n = _cohort_size(powers, target, n)
    expected = _of_cohort(powers, n)
    return Sizes(n, n, cases or expected.n_cases, controls or expected.n_controls)


def given_groups(powers: Powers, controls: int, cases: int) -> Sizes:
    if powers.is_cohort:
        raise ValueError(
            "a cohort's number of cases is left to chance: give n, or plan it as case_control"
        )
    absent = {CASES: "n_cases"} if not cases else {}
    absent |= {CONTROLS: "n_controls"} if not controls else {}
    read = powers.columns if powers.is_by_class else [CASES, CONTROLS]
    if missing := [absent[column] for column in read if column in absent]:
        raise ValueError(f"these claims need {joined(missing)} too")
    n = powers.design.enrolled(controls + cases)
    return Sizes(n, n, cases, controls)


def given_total(powers: Powers, n: int, controls_per_case: float | None) -> Sizes:
    if powers.is_cohort:
        return _of_cohort(powers, n)
    if controls_per_case is not None:
        share_of_cases = 1 / (1 + controls_per_case)
    elif len(powers.columns) == 1:
        share_of_cases = float(powers.columns == [CASES])
    else:
        raise ValueError(
            "n needs expected_prevalence or controls_per_case, to say how many are cases"
        )
    controls, cases = divided(powers.design, np.array(n), share_of_cases)
    if not controls + cases:
        raise ValueError(f"n={n} leaves no patient after the dropout")
    return Sizes(n, n, int(cases), int(controls))


def divided(design: Design, enrolled: Ints, share_of_cases: float) -> tuple[Ints, Ints]:
    """The controls and the cases that are left after the expected dropout."""
    analysed = np.floor(np.round(enrolled * (1 - design.dropout), 8)).astype(np.intp)
    cases = np.round(analysed * share_of_cases).astype(np.intp)
    return analysed - cases, cases


def _analysed(powers: Powers, controls: Ints, cases: Ints) -> Floats:
    """The patients that hold so many of each class, or in a cohort are expected to."""
    if not powers.is_cohort:
        return np.asarray(controls + cases, float)
    return np.maximum(controls / powers.rule.priors[CONTROLS], cases / powers.rule.priors[CASES])


def _of_cohort(powers: Powers, n: int) -> Sizes:
    """With the expected numbers, rounded down."""
    analysed = n * (1 - powers.design.dropout)
    cases = analysed * powers.rule.priors[CASES]
    return Sizes(n, n, -whole(-cases), -whole(cases - analysed))


def _cohort_size(powers: Powers, target: float, least: int) -> int:
    n = max(lasting(powers.of_cohort, target, max(least, _FIRST_GUESS)), least)
    return confirmed(replace(powers, exactly=True).of_cohort, target, n, _GROWTH)


def _in_ratio(powers: Powers, target: float, controls_per_case: float) -> tuple[int, int]:
    def controls_for(cases: Ints) -> Ints:
        return np.ceil(np.round(cases * controls_per_case, 8)).astype(np.intp)

    exact = replace(powers, exactly=True)
    power = remembered(lambda cases: exact.of_groups(controls_for(cases), cases))
    if power_with(power, int(MAX_ROWS / (1 + controls_per_case))) < target:
        raise beyond_the_limit()
    searched = (lambda sizes: power(on_grid(sizes))) if powers.is_slow else power
    cases = confirmed(power, target, lasting(searched, target, _FIRST_GUESS), _GROWTH)
    return int(controls_for(np.array(cases))), cases


def _by_class(powers: Powers, target: float) -> tuple[int, int]:
    if len(powers.columns) == 1:
        (column,) = powers.columns
        size = lasting(powers.of_class[column], target, _FIRST_GUESS)
        return (0, size) if column == CASES else (size, 0)
    controls, of_controls = _lasting_powers(powers.of_class[CONTROLS], target)
    cases, of_cases = _lasting_powers(powers.of_class[CASES], target)
    partner = of_controls.searchsorted(target / np.maximum(of_cases, target / 2))
    has_partner = partner < len(controls)
    controls = controls[partner[has_partner]]
    cases = cases[has_partner]
    best = np.lexsort([controls + cases, _analysed(powers, controls, cases)])[0]
    return int(controls[best]), int(cases[best])


def _lasting_powers(power: Power, target: float) -> tuple[Ints, Floats]:
    """One class's sizes that are worth trying, and the least power from each on."""
    even = lasting(power, math.sqrt(target), _FIRST_GUESS)
    last = min(_MOST_FOR_CHEAP_CLASS * even, max(2 * even, 20_000))
    sizes = sizes_from(lasting(power, target, max(even, _FIRST_GUESS)), int(1.2 * last) + 20)
    least = np.minimum.accumulate(power(sizes)[::-1])[::-1]
    return sizes[sizes <= last], least[sizes <= last]
