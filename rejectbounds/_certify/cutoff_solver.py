"""The solver for two cut-offs on a marker: it chooses them, or tests two that were fixed."""

import math
from dataclasses import dataclass, replace

import numpy as np

from reject_geometry._common.arrays import Ints

from .._claims._cutoff_request import Claims, as_learned, budgets, ends_pushed
from .._claims._result import ClaimResult
from .._core.budget import Budget
from .._core.dealer import Lottery
from .._core.sample import Sample
from .._rejectors.cohort import Cohort
from .._rejectors.cutoffs import DIRECTIONS, RESULTS, Cutoffs
from . import cutoff_hints as hints
from . import direction as directions
from .certificate import Certificate
from .grey_zone import narrowest
from .part import Part
from .procedure import Solver


@dataclass(frozen=True)
class CutoffSolver(Solver):
    """The settings are those of `diagnostic.certify`."""

    claims: Claims
    fixed: tuple[float, float] | None = None
    direction: str | None = None

    def of_groups(self, sample: Sample, budget: Budget, lottery: Lottery) -> Sample:
        """A test's table counts patients, so the other rows are dropped."""
        return sample.with_one_of_each_group(lottery).independent()

    def solve(self, sample: Sample, budget: Budget, lottery: Lottery) -> Part:
        cohort = Cohort(*sample.cases_and_controls)
        direction, budget = self._direction(cohort, budget)
        rising = cohort.mirrored if direction == "falling" else cohort
        shares = budgets(self.claims, budget, self.fixed is not None)
        limits: list[float | None] = [None] * len(self.claims)
        if self.fixed is None:
            rule = self._learned(rising, shares, direction)
        else:
            rule, limits = self._tested(cohort, budget, direction)
        counts = _table(cohort, rule)
        is_backwards = rule.in_use and hints.misleads(self.claims, rising, counts)
        if is_backwards:
            rule = replace(rule, in_use=False) if self.fixed else _no_cutoffs(rule.direction)

        results = self._results(rule.in_use, limits)
        if direction is None:
            notes: tuple[str, ...] = (directions.UNCLEAR,)
        elif is_backwards:
            notes = (hints.BACKWARDS,)
        else:
            levels = [share.level for share in shares]
            notes = hints.hints_for(self.claims, results, rising, counts, levels)
            notes = hints.of_rounding(cohort, rule) + notes
        method = ", and ".join(dict.fromkeys(result.method for result in results))
        rule = replace(rule, classes=sample.rows.classes)
        return replace(Part.of(rule, results, method, len(sample), sample), hints=notes)

    def _direction(self, cohort: Cohort, budget: Budget) -> tuple[str | None, Budget]:
        """None if it is unclear. With what is left of the budget."""
        if self.direction is not None:
            return self.direction, budget
        shares = {"direction of the marker": directions.SHARE, "": 1 - directions.SHARE}
        of_direction, rest = budget.divided(shares)
        sizes_are_given = all(it.one_class or it.prevalence is not None for it in self.claims)
        return directions.direction_of(cohort, of_direction.spend(), sizes_are_given), rest

    def _learned(self, rising: Cohort, shares: list[Budget], direction: str | None) -> Cutoffs:
        if direction is None:
            return _no_cutoffs("rising")
        pairs = zip(as_learned(self.claims), shares, strict=True)
        passing = [claim.learn(rising, share) for claim, share in pairs]
        found = narrowest(rising, passing, ends_pushed(self.claims), self.claims[0].prevalence)
        if found is None:
            return _no_cutoffs(direction)
        low, high = sorted(DIRECTIONS[direction] * cut + 0.0 for cut in found)
        return Cutoffs(low, high, direction)

    def _tested(
        self, cohort: Cohort, budget: Budget, direction: str | None
    ) -> tuple[Cutoffs, list[float | None]]:
        """The fixed cut-offs, and each claim's limit."""
        assert self.fixed is not None
        # With no clear direction the test fails below, and either one serves for its table.
        rule = Cutoffs(*self.fixed, direction or "falling", fixed=True)
        counts = _table(cohort, rule)
        (whole,) = budget.divided({"each test, since all must pass": 1})
        level = whole.spend()
        rates = [(claim, claim.limit(counts, level)) for claim in self.claims]
        passes = direction is not None and all(rate <= claim.cap for claim, rate in rates)
        return replace(rule, in_use=passes), [claim.as_measure(rate) for claim, rate in rates]

    def _results(self, certified: bool, limits: list[float | None]) -> tuple[ClaimResult, ...]:
        is_fixed = self.fixed is not None
        tested = self.claims if is_fixed else as_learned(self.claims)
        return tuple(
            ClaimResult(
                claim,
                claim.value if certified else claim.as_measure(1.0),
                certified,
                as_tested.method(is_fixed),
                limit=limit,
            )
            for claim, as_tested, limit in zip(self.claims, tested, limits, strict=True)
        )

    def assumptions(self, sample: Sample) -> tuple[str, ...]:
        return hints.assumptions(self.claims, self.fixed is not None, sample.groups is not None)

    def finished(self, certificate: Certificate, sample: Sample) -> Certificate:
        found = {it.direction for it in (certificate.segments or {}).values() if it}
        return replace(
            certificate,
            data_hash=Cohort(*sample.cases_and_controls).hash,
            _hints=certificate._hints + ((hints.OPPOSITE,) if len(found) > 1 else ()),
        )


def _no_cutoffs(direction: str) -> Cutoffs:
    return Cutoffs(-math.inf, math.inf, direction, in_use=False)


def _table(cohort: Cohort, rule: Cutoffs) -> Ints:
    """A row for each result; controls, then cases."""
    results = rule.results(cohort.controls), rule.results(cohort.cases)
    return np.column_stack([np.bincount(it, minlength=len(RESULTS)) for it in results])
