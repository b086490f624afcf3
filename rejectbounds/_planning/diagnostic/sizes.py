"""The fewest patients from which a study's power stays at its target."""

import math
from dataclasses import dataclass

import numpy as np

from reject_geometry._common.arrays import Floats, Ints

from ..._stats.power import MAX_ROWS, Power, lasting_size, remembered, sizes_from
from .assumed import CASES, CONTROLS
from .study import Powers, Study, column_of, on_grid, whole_patients
from .width import size_for_width

_FIRST_GUESS = 20
_MOST_FOR_CHEAP_CLASS = 8  # times its size at an even split; by then it nearly never fails


@dataclass(frozen=True)
class Sizes:
    controls: int  # in the analysis
    cases: int
    enrolled: int


def needed(study: Study, target: float | None, controls_per_case: float | None) -> Sizes:
    """Without a target, those that give the study's width at the expected values."""
    powers = Powers(study, exactly=False)
    if target is None:
        assert study.width is not None
        controls, cases = _for_width(study, study.width, controls_per_case)
    elif study.is_cohort and not study.is_by_class:
        return of_cohort(study, _cohort_size(powers, target, 1))
    elif controls_per_case is not None:
        controls, cases = _in_ratio(powers, target, controls_per_case)
    else:
        controls, cases = _by_class(powers, target)
    if not study.is_cohort:
        return _within_limit(Sizes(controls, cases, study.enrolled(controls + cases)))
    prevalence = study.assumed.prevalence
    assert prevalence is not None
    analysed = max(controls / (1 - prevalence), cases / prevalence)
    n = _within_limit(Sizes(controls, cases, study.enrolled(analysed))).enrolled
    if target is not None:
        n = _cohort_size(powers, target, n)
    expected = of_cohort(study, n)
    return Sizes(controls or expected.controls, cases or expected.cases, n)


def of_cohort(study: Study, n: int) -> Sizes:
    """With the expected numbers, rounded down."""
    assert study.assumed.prevalence is not None
    analysed = n * (1 - study.dropout)
    cases = analysed * study.assumed.prevalence
    return Sizes(-whole_patients(cases - analysed), -whole_patients(-cases), n)


def divided(study: Study, enrolled: Ints, share_of_cases: float) -> tuple[Ints, Ints]:
    """The controls and the cases that are left after the expected dropout."""
    analysed = np.floor(np.round(enrolled * (1 - study.dropout), 8)).astype(np.intp)
    cases = np.round(analysed * share_of_cases).astype(np.intp)
    return analysed - cases, cases


def _cohort_size(powers: Powers, target: float, least: int) -> int:
    n = max(_lasting(powers.of_cohort, target, least), least)
    exact = Powers(powers.study, exactly=True).of_cohort
    while exact(np.array([n]))[0] < target:
        n = math.ceil(1.002 * n)
    return n


def _in_ratio(powers: Powers, target: float, controls_per_case: float) -> tuple[int, int]:
    def controls_for(cases: Ints) -> Ints:
        return np.ceil(np.round(cases * controls_per_case, 8)).astype(np.intp)

    exact = Powers(powers.study, exactly=True)
    most_cases = MAX_ROWS / (1 + controls_per_case)
    power = remembered(lambda cases: exact.of_groups(controls_for(cases), cases))
    if power(np.array([int(most_cases)]))[0] < target:
        raise _too_many()
    is_slow = any(claim.is_power_slow(powers.study.fixed) for claim in powers.study.tested)
    cases = _lasting((lambda sizes: power(on_grid(sizes))) if is_slow else power, target)
    while power(np.array([cases]))[0] < target:
        cases = math.ceil(1.002 * cases)
    return int(controls_for(np.array(cases))), cases


def _by_class(powers: Powers, target: float) -> tuple[int, int]:
    study = powers.study
    if len(study.columns) == 1:
        (column,) = study.columns
        size = _lasting(powers.of_class[column], target)
        return (0, size) if column == CASES else (size, 0)

    def patients(controls: Ints, cases: Ints) -> Floats:
        if not study.is_cohort:
            return (controls + cases).astype(float)
        prevalence = study.assumed.prevalence
        assert prevalence is not None
        return np.maximum(controls / (1 - prevalence), cases / prevalence)

    controls, of_controls = _lasting_powers(powers.of_class[CONTROLS], target)
    cases, of_cases = _lasting_powers(powers.of_class[CASES], target)
    partner = of_controls.searchsorted(target / np.maximum(of_cases, target / 2))
    has_partner = partner < len(controls)
    controls = controls[partner[has_partner]]
    cases = cases[has_partner]
    best = np.lexsort([controls + cases, patients(controls, cases)])[0]
    return int(controls[best]), int(cases[best])


def _lasting_powers(power: Power, target: float) -> tuple[Ints, Floats]:
    """One class's sizes that are worth trying, and the least power from each on."""
    even = _lasting(power, math.sqrt(target))
    last = min(_MOST_FOR_CHEAP_CLASS * even, max(2 * even, 20_000))
    sizes = sizes_from(_lasting(power, target, even), int(1.2 * last) + 20)
    lasting = np.minimum.accumulate(power(sizes)[::-1])[::-1]
    return sizes[sizes <= last], lasting[sizes <= last]


def _for_width(study: Study, width: float, controls_per_case: float | None) -> tuple[int, int]:
    sizes = [0, 0]
    for claim, level in zip(study.claims, study.levels, strict=True):
        against, counted = claim.counts(study.table_for(claim))
        size = size_for_width(width, against / counted, level)
        if size is None:
            raise ValueError(f"a width of {width:g} takes more than {MAX_ROWS:,} patients")
        sizes[column_of(claim)] = whole_patients(size / counted)
    if controls_per_case is None:
        return sizes[CONTROLS], sizes[CASES]
    cases = max(sizes[CASES], whole_patients(sizes[CONTROLS] / controls_per_case))
    return whole_patients(cases * controls_per_case), cases


def _lasting(power: Power, target: float, guess: int = 0) -> int:
    size = lasting_size(power, target, max(guess, _FIRST_GUESS))
    if size is None:
        raise _too_many()
    return size


def _within_limit(sizes: Sizes) -> Sizes:
    if sizes.enrolled > MAX_ROWS:
        raise _too_many()
    return sizes


def _too_many() -> ValueError:
    return ValueError(
        f"this takes more than {MAX_ROWS:,} patients: what is expected is too close to what is "
        "to be proved, or too few patients count toward it"
    )
