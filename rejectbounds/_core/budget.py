"""δ, the chance of a false promise. Whatever spends confidence draws it from here."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from reject_geometry._common.display import Shown


@dataclass(frozen=True)
class Share(Shown):
    """One use of δ.

    Attributes
    ----------
    purpose : str
        What it was spent on.
    level : float
        The most often that this use errs.
    share : float
        The fraction of δ that it cost. A certificate's shares add up to at most 1.
    """

    purpose: str
    level: float
    share: float

    def _is_within(self, confidence: float) -> bool:
        # Šidák's levels exceed their shares of δ, but not those of −ln(1 − δ).
        return self.level <= -math.log(confidence) * self.share * (1 + 1e-9)


@dataclass(frozen=True)
class Budget:
    """A part of δ. It is divided further, or spent whole."""

    level: float
    share: float = 1.0
    purpose: tuple[str, ...] = ()
    spent: list[Share] = field(default_factory=list, compare=False)  # one list for all parts

    def divided(self, weights: dict[str, float]) -> list["Budget"]:
        """Parts in proportion to the weights, which hold together by the union bound."""
        total = math.fsum(weights.values())
        return [
            self._part(name, self.level * (weight / total), weight / total)
            for name, weight in weights.items()
        ]

    def among_independent(self, names: Sequence[str]) -> list["Budget"]:
        """Šidák's equal parts, for tests on separate rows."""
        if len(names) <= 1:
            return [self._part(name, self.level, 1) for name in names]
        level = -math.expm1(math.log1p(-self.level) / len(names))
        return [self._part(name, level, 1 / len(names)) for name in names]

    def spend(self) -> float:
        """The level to test at."""
        if math.fsum(each.share for each in self.spent) + self.share > 1 + 1e-9:
            raise AssertionError(f"{self.purpose} would spend more confidence than is left")
        self.spent.append(Share(", ".join(self.purpose), self.level, self.share))
        return self.level

    def _part(self, name: str, level: float, fraction: float) -> "Budget":
        purpose = (*self.purpose, name) if name else self.purpose
        return replace(self, level=level, share=self.share * fraction, purpose=purpose)
