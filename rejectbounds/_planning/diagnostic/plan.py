"""A planned study of a diagnostic test."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reject_geometry._common.arrays import Floats, Ints
from reject_geometry._common.checks import count
from reject_geometry._common.display import Shown

from ..._core.checks import Finding, overruled_in_words
from ..._core.dealer import fresh_seed_in_words
from ..._core.labels import Label
from ..._stats.power import MAX_ROWS
from .protocol import Wording, expected_of
from .sizes import Sizes, divided
from .study import Powers, Study


@dataclass(frozen=True)
class DiagnosticPlan(Shown):
    """Numbers of patients with their power. Print it for the protocol's paragraph.

    Attributes
    ----------
    n : int
        The patients to enrol, dropout included.
    n_cases, n_controls : int
        Those with and without the disease that the analysis needs. In a cohort they are the
        expected numbers, unless they were worked out for the class's sensitivity or specificity.
    power : float
        The chance of success if the assumed rule exists. With a ``width``, the chance that the
        intervals are that narrow.
    target_power : float or None
        The ``power`` that the size was chosen for, if it was.
    direction : {"rising", "falling"}
        How the marker goes with the disease, as the protocol states it.
    cutoffs : tuple of float or None
        Those that were fixed in advance, if the plan was told them.
    is_estimate : bool
        Whether the assumptions were estimated from a pilot.
    pilot_cutoffs : tuple of float or None
        The rule that was chosen on a pilot to estimate them.
    positive : label or None
        The pilot's class with the disease.
    fresh_seed : int or None
        The seed that drew a row from each of the pilot's groups, if a fresh one was needed.
    overruled : tuple of Finding
        What the checks found in the pilot, and the user overruled.
    """

    n: int
    n_cases: int
    n_controls: int
    power: float
    target_power: float | None
    direction: str
    cutoffs: tuple[float, float] | None
    _study: Study = field(repr=False)
    is_estimate: bool = False
    pilot_cutoffs: tuple[float, float] | None = None
    positive: Label | None = None
    fresh_seed: int | None = None
    overruled: tuple[Finding, ...] = ()

    @property
    def design(self) -> str:
        """``"cohort"`` if the number of cases is left to chance, and else ``"case-control"``."""
        return "cohort" if self._study.is_cohort else "case-control"

    @property
    def fixed(self) -> bool:
        """Whether the cut-offs are fixed before the study."""
        return self._study.fixed

    @property
    def prevalence(self) -> float | None:
        """That of the cohort, or the one at which a case-control study's claims hold."""
        return self._study.assumed.prevalence

    @property
    def dropout(self) -> float:
        """The share of the enrolled who are lost."""
        return self._study.dropout

    @property
    def grouped(self) -> bool:
        """Whether patients have several rows, so that the analysis needs ``groups``."""
        return self._study.grouped

    @property
    def width(self) -> float | None:
        """That of the confidence intervals, if it was planned for."""
        return self._study.width

    @property
    def is_lower_bound(self) -> bool:
        """Whether ``power`` only bounds the chance that the assumed rule passes."""
        return not self._study.is_power_exact

    @property
    def expected(self) -> dict[str, float]:
        """What the assumed rule achieves, by the name of each measure that is planned for."""
        return {it.measure: expected_of(self._study, it) for it in self._study.tested}

    @property
    def levels(self) -> dict[str, float]:
        """The one-sided level of each claim's test. A plan for a width has no tests."""
        study = self._study
        names = [claim.name for claim in study.claims]
        return {} if study.width else dict(zip(names, study.levels, strict=True))

    @property
    def certify_arguments(self) -> dict[str, Any]:
        """The keywords with which `diagnostic.certify` runs the procedure that was planned.

        Add ``cutoffs`` if they are fixed and the plan was not told them. A plan for a width has
        no claims, and so no keywords.
        """
        study = self._study
        if study.width:
            return {}
        arguments: dict[str, Any] = {claim.name: claim.value for claim in study.claims}
        if study.claims[0].excluded:
            arguments["indeterminate"] = "excluded"
        if study.claims[0].prevalence is not None:
            arguments["prevalence"] = study.claims[0].prevalence
        if self.cutoffs is not None:
            arguments["cutoffs"] = self.cutoffs
        return arguments | {"direction": self.direction, "confidence": study.confidence}

    def power_at(self, sizes: ArrayLike) -> Floats:
        """The power with other numbers enrolled.

        Parameters
        ----------
        sizes : array-like of int
            Numbers like ``n``. Cases and controls keep the plan's proportion.

        Returns
        -------
        ndarray
            Of the same shape.
        """
        wanted = [count("sizes", n, 0, 2 * MAX_ROWS) for n in np.ravel(sizes).tolist()]
        return self._power_at(np.array(wanted, np.intp), exactly=True).reshape(np.shape(sizes))

    def _power_at(self, sizes: Ints, *, exactly: bool) -> Floats:
        powers = Powers(self._study, exactly)
        if self._study.is_cohort:
            return powers.of_cohort(sizes)
        share_of_cases = self.n_cases / (self.n_cases + self.n_controls)
        return powers.of_groups(*divided(self._study, sizes, share_of_cases))

    @property
    def _wording(self) -> Wording:
        sizes = Sizes(self.n_controls, self.n_cases, self.n)
        disease = [f"The class with the disease is {self.positive!r}."] if self.is_estimate else []
        of_pilot = (*disease, *overruled_in_words(self.overruled))
        return Wording(self._study, sizes, self.power, self.is_estimate, of_pilot)

    @property
    def statement(self) -> str:
        """The plan as a plain sentence."""
        return self._wording.statement()

    @property
    def assumption(self) -> str:
        """What the power rests on, as a plain sentence."""
        return self._wording.assumption()

    @property
    def protocol(self) -> str:
        """A paragraph for a study protocol."""
        return self._wording.paragraph(self.direction, self.cutoffs, self.target_power)

    def __str__(self) -> str:
        return "\n".join([self.protocol, *fresh_seed_in_words(self.fresh_seed)])
