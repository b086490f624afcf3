"""The cases' and the controls' markers, turned so that they rise with the disease."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reject_geometry._common.arrays import Floats, Ints, Mask

from .._core import rounding

_TWO_WAYS = 1.001  # the margin of a cut-off differs a little from that of a value near it


@dataclass(frozen=True)
class End:
    """One end of the marker, turned so that the rows above a cut get its result.

    At the positive end the controls are the errors, and at the negative end the cases.
    """

    errors: Floats  # both rising
    hits: Floats

    def most_errors(self, cuts: Floats) -> Ints:
        """Those that rounding could put above or on each cut."""
        return may_reach(self.errors, cuts)

    def fewest_hits(self, cuts: Floats) -> Ints:
        """Those that stay above each cut however they are rounded."""
        return surely_above(self.hits, cuts)

    def above_errors(self, allowed: Ints) -> Floats:
        """The least cuts that leave at most so many errors."""
        ranks = allowed[(allowed >= 0) & (allowed < len(self.errors))]
        highest_left = self.errors[-1 - ranks]
        return rounding.moved(highest_left, 1.01 * rounding.margin(highest_left))


def may_reach(ascending: Floats, cuts: Floats) -> Ints:
    limits = rounding.moved(cuts, -_TWO_WAYS * rounding.margin(cuts))
    return len(ascending) - ascending.searchsorted(limits)


def surely_above(ascending: Floats, cuts: Floats) -> Ints:
    limits = rounding.moved(cuts, _TWO_WAYS * rounding.margin(cuts))
    return len(ascending) - ascending.searchsorted(limits, "right")


@dataclass(frozen=True)
class Cohort:
    cases: Floats  # both rising
    controls: Floats

    @classmethod
    def of(cls, values: Floats, is_case: Mask) -> "Cohort":
        return cls(np.sort(values.compress(is_case)), np.sort(values.compress(~is_case)))

    @cached_property
    def everyone(self) -> Floats:
        return np.sort(np.concatenate([self.cases, self.controls]), kind="stable")  # a merge

    @cached_property
    def mirrored(self) -> "Cohort":
        """For a marker that falls with the disease."""
        return Cohort(-self.cases[::-1], -self.controls[::-1])

    def end(self, rules_out: bool) -> End:
        if rules_out:
            return End(errors=self.mirrored.cases, hits=self.mirrored.controls)
        return End(errors=self.controls, hits=self.cases)

    def area_under_curve(self) -> float:
        """The share of pairs in which the case is higher than the control; a tie counts half."""
        if len(self.cases) > len(self.controls):  # the fewer are the quicker to look up
            return 1 - Cohort(self.controls, self.cases).area_under_curve()
        below = self.controls.searchsorted(self.cases).sum()
        not_above = self.controls.searchsorted(self.cases, "right").sum()
        return float((below + not_above) / (2 * len(self.cases) * len(self.controls)))

    @property
    def hash(self) -> str:
        """The SHA-256 of the markers and diagnoses, in any order of the rows."""
        digest = hashlib.sha256(str(len(self.cases)).encode())
        for values in (self.cases, self.controls):
            digest.update((values + 0.0).astype("<f8", copy=False).data)
        return digest.hexdigest()
