"""`diagnostic.plan`: check the request, and find the size or the power."""

from collections.abc import Mapping

import numpy as np

from reject_geometry._common.checks import (
    checked_confidence,
    count,
    number_between,
    one_of,
    open_fraction,
)
from reject_geometry._common.progress import progress

from ..._claims._cutoff_claim import CutoffClaim
from ..._claims._cutoff_request import requested
from ..._core.labels import Label
from ..._core.wording import joined, percent
from ..._diagnostic.certify import _checked_cutoffs
from ..._rejectors.cutoffs import DIRECTIONS
from ..._stats.power import MAX_ROWS
from .assumed import CASES, CONTROLS, assumed_rule
from .plan import DiagnosticPlan
from .protocol import expected_of
from .sizes import Sizes, divided, needed, of_cohort
from .study import Powers, Study, column_of

_EXPECTED = {CASES: "expected_sensitivity", CONTROLS: "expected_specificity"}
NO_SEGMENTS = (
    "a diagnostic test has no plan for segments. Plan each of k segments by itself, with the k-th "
    "roots of the confidence and of the power"
)
POWER = 0.9
_MOST_POWER = 0.999999  # the sums leave out tails of about 1e-9


@progress("Planning")
def plan(
    *,
    min_sensitivity: float | None = None,
    min_specificity: float | None = None,
    min_npv: float | None = None,
    min_ppv: float | None = None,
    max_reject: float | None = None,
    expected_sensitivity: float | None = None,
    expected_specificity: float | None = None,
    expected_npv: float | None = None,
    expected_ppv: float | None = None,
    expected_indeterminate: float | tuple[float, float] | None = None,
    prevalence: float | None = None,
    case_control: bool = False,
    controls_per_case: float | None = None,
    fixed: bool = False,
    cutoffs: tuple[float, float] | None = None,
    indeterminate: str = "included",
    direction: str = "rising",
    dropout: float = 0.0,
    power: float | None = None,
    confidence: float = 0.95,
    n: int | None = None,
    n_cases: int | None = None,
    n_controls: int | None = None,
    width: float | None = None,
    grouped: bool = False,
    segment_share: Mapping[Label, float] | None = None,
) -> DiagnosticPlan:
    """The patients that `diagnostic.certify` needs, or its power with a number of them.

    The expected values describe one rule that is taken to exist. The power is the chance that
    this rule passes every test, so that the study certifies it or a narrower grey zone.

    Parameters
    ----------
    min_sensitivity, min_specificity, min_npv, min_ppv, max_reject : float, optional
        The claims, as in `diagnostic.certify`.
    expected_sensitivity, expected_specificity : float, optional
        Those of the assumed rule, in the sense that ``indeterminate`` selects.
    expected_npv, expected_ppv : float, optional
        In place of one or both of them, at ``prevalence``.
    expected_indeterminate : float or (cases, controls), optional
        The share of its results that are indeterminate; by default none.
    prevalence : float, optional
        The study is then a cohort with this prevalence, unless it is ``case_control``.
    case_control : bool
        Whether cases and controls are sampled apart, for claims that hold at ``prevalence``.
    controls_per_case : float, optional
        For classes that are sampled apart. By default what needs the fewest patients for
        sensitivity and specificity, and 1 for other claims.
    fixed : bool
        Whether the cut-offs are fixed before the study, and not chosen on its patients.
    cutoffs : (low, high), optional
        Those cut-offs, for the protocol. They imply ``fixed``.
    indeterminate : {"included", "excluded"}
        As in `diagnostic.certify`.
    direction : {"rising", "falling"}
        How the marker goes with the disease, which the protocol states in advance.
    dropout : float
        The share of the enrolled who are lost, regardless of marker and diagnosis.
    power : float, optional
        The wanted chance of success, by default 0.9. With ``width``, the wanted chance of so
        narrow an interval; by default the interval is that narrow at the expected value.
    confidence : float
        That of the certificate, or of the interval.
    n : int, optional
        Ask for the power with so many enrolled.
    n_cases, n_controls : int, optional
        Ask for the power with so many in the analysis.
    width : float, optional
        In place of claims: the whole width of the two-sided exact interval for the expected
        sensitivity, specificity or both, at cut-offs that are fixed in advance.
    grouped : bool
        Whether patients have several rows, of which the analysis draws one. The expected values
        are then for a random row of a random patient.
    segment_share : mapping, optional
        Refused, with advice on how to plan each segment by itself.

    Returns
    -------
    DiagnosticPlan
        With ``n_cases``, ``n_controls``, ``n``, ``power`` and ``protocol``.

    Raises
    ------
    ValueError
        If an assumption is missing, an argument would have no effect, the assumed rule does not
        beat a claim, or the study would take more than 2,000,000 patients.

    References
    ----------
    Chu and Cole, "Sample size calculation using exact methods in diagnostic test studies".

    Examples
    --------
    >>> plan(min_sensitivity=0.95, expected_sensitivity=0.98).n_cases
    361
    """
    if segment_share is not None:
        raise ValueError(NO_SEGMENTS)
    asked = {
        "min_sensitivity": min_sensitivity,
        "min_specificity": min_specificity,
        "min_npv": min_npv,
        "min_ppv": min_ppv,
        "max_reject": max_reject,
    }
    expected = {
        "expected_sensitivity": expected_sensitivity,
        "expected_specificity": expected_specificity,
        "expected_npv": expected_npv,
        "expected_ppv": expected_ppv,
    }
    prevalence = None if prevalence is None else open_fraction("prevalence", prevalence)
    fixed = bool(fixed) or cutoffs is not None or width is not None
    case_control = bool(case_control)
    if width is not None:
        width = open_fraction("width", width)
        asked = _measured(asked, expected)
    claims = requested(asked, indeterminate, prevalence if case_control else None, fixed)
    assumed = assumed_rule(expected, expected_indeterminate, prevalence, claims[0].excluded)
    confidence = checked_confidence(confidence)
    dropout = number_between("dropout", dropout, 0, 0.99, ends=True)
    study = Study(claims, assumed, fixed, case_control, confidence, dropout, width, bool(grouped))
    _check_assumptions(study, has_indeterminate=expected_indeterminate is not None)
    one_of("direction", direction, DIRECTIONS)
    cutoffs = None if cutoffs is None else _checked_cutoffs(cutoffs)

    given = {"n": n, "n_cases": n_cases, "n_controls": n_controls}
    sizes_given = {
        name: count(name, it, 1, MAX_ROWS) for name, it in given.items() if it is not None
    }
    if sizes_given and width is not None:
        raise ValueError(f"width asks for a size, so it does not go with {joined(sizes_given)}")
    if sizes_given and power is not None:
        raise ValueError(f"power does not go with {joined(sizes_given)}, whose power is reported")
    target = None if sizes_given or width else POWER
    if power is not None:
        target = number_between("power", open_fraction("power", power), 0, _MOST_POWER, ends=True)
    if sizes_given.keys() - {"n"} and controls_per_case is not None:
        raise ValueError("controls_per_case does not go with n_cases or n_controls")
    ratio = _checked_ratio(study, controls_per_case)
    sizes = _as_given(study, sizes_given, ratio) if sizes_given else needed(study, target, ratio)
    return DiagnosticPlan(
        n=sizes.enrolled,
        n_cases=sizes.cases,
        n_controls=sizes.controls,
        power=_power_with(study, sizes),
        target_power=target,
        direction=direction,
        cutoffs=cutoffs,
        _study=study,
    )


def _measured(
    asked: Mapping[str, float | None], expected: Mapping[str, float | None]
) -> dict[str, float | None]:
    """Claims that say which shares get an interval. Their values are not used."""
    if claimed := [name for name, value in asked.items() if value is not None]:
        raise ValueError(
            f"width does not go with {joined(claimed)}: plan each, and take the larger"
        )
    given = {name for name, value in expected.items() if value is not None}
    if not given or not given <= set(_EXPECTED.values()):
        raise ValueError("width is planned for expected_sensitivity, expected_specificity or both")
    return {name.replace("expected", "min"): 0.5 for name in given}


def _check_assumptions(study: Study, has_indeterminate: bool) -> None:
    is_excluded = study.claims[0].excluded
    if is_excluded and not study.columns:
        raise ValueError("indeterminate='excluded' needs min_sensitivity or min_specificity")
    is_unread = study.has_one_cutoff and study.rule.wrong == study.assumed.wrong
    if is_unread and any(study.assumed.inside) and not is_excluded:
        raise ValueError(
            "expected_indeterminate has no effect here: these claims give one cut-off, and so no "
            "indeterminate results"
        )
    for claim in study.tested:
        what = "width" if study.width else claim.name
        if not claim.one_class and study.assumed.prevalence is None:
            raise ValueError(f"{what} needs the prevalence of the disease")
        missing = [
            _EXPECTED[it] for it in _columns_read(study, claim) if study.assumed.wrong[it] is None
        ]
        if missing:
            raise ValueError(f"{what} needs {joined(missing)}")
        reads_grey_zone = claim.rules_out is None or (claim.one_class and claim.excluded)
        if reads_grey_zone and not (has_indeterminate or study.has_one_cutoff):
            raise ValueError(f"{what} needs expected_indeterminate here, which may be 0")
        value = expected_of(study, claim)
        if study.width is None and round(claim.as_measure(value) - claim.cap, 12) >= 0:
            raise ValueError(
                f"no number of patients can be expected to prove {claim.name}={claim.value:g}: the "
                f"assumed {claim.measure} is {percent(float(f'{value:.6g}'))}, and must be better"
            )


def _columns_read(study: Study, claim: CutoffClaim) -> list[int]:
    """The classes whose share of wrong results the claim's power depends on."""
    if claim.one_class:
        return [column_of(claim)]
    if claim.rules_out is None and (study.fixed or not study.case_control):
        return []
    return [CASES, CONTROLS]


def _checked_ratio(study: Study, controls_per_case: float | None) -> float | None:
    if controls_per_case is None:
        return None if study.is_cohort or study.is_by_class else 1.0
    if study.is_cohort:
        raise ValueError("controls_per_case needs case_control: a cohort's prevalence settles it")
    return number_between("controls_per_case", controls_per_case, 0.001, 1000, ends=True)


def _as_given(study: Study, given: Mapping[str, int], ratio: float | None) -> Sizes:
    if "n" not in given:
        if study.is_cohort:
            raise ValueError(
                "a cohort's number of cases is left to chance: give n, or plan it as case_control"
            )
        names = {CASES: "n_cases", CONTROLS: "n_controls"}
        columns = study.columns if study.is_by_class else names
        if missing := [names[it] for it in columns if names[it] not in given]:
            raise ValueError(f"these claims need {joined(missing)} too")
        analysed = sum(given.values())
        return Sizes(given.get("n_controls", 0), given.get("n_cases", 0), study.enrolled(analysed))
    if len(given) > 1:
        raise ValueError("give n, or n_cases and n_controls, but not both")
    if study.is_cohort:
        return of_cohort(study, given["n"])
    if ratio is None and len(study.columns) == 2:
        raise ValueError("n needs prevalence or controls_per_case, to say how many are cases")
    share_of_cases = float(study.columns == [CASES]) if ratio is None else 1 / (1 + ratio)
    controls, cases = divided(study, np.array(given["n"]), share_of_cases)
    if not controls + cases:
        raise ValueError(f"n={given['n']} leaves no patient after the dropout")
    return Sizes(int(controls), int(cases), given["n"])


def _power_with(study: Study, sizes: Sizes) -> float:
    powers = Powers(study, exactly=True)
    if study.is_cohort:
        return float(powers.of_cohort(np.array([sizes.enrolled]))[0])
    return float(powers.of_groups(np.array([sizes.controls]), np.array([sizes.cases]))[0])
