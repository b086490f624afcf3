"""A study that is to estimate a sensitivity or a specificity to a given precision."""

from ..._core import special
from ..._core.search import first_true
from ..._core.wording import joined, percent
from ..._stats.power import MAX_ROWS
from ..design import whole
from ..study import Sizes
from .goals import IntervalWidth, column_of
from .rule import CASES, CONTROLS
from .sizes import with_groups
from .study import DiagnosticStudy, measure_of


class WidthStudy(DiagnosticStudy[IntervalWidth]):
    outcome = "so narrow an interval"

    @property
    def levels(self) -> list[float]:
        return [1 - self.design.confidence] * len(self.goals)

    def check(self) -> None:
        for goal in self.goals:
            self.check_assumed(goal, [column_of(goal)], reads_grey_zone=goal.excluded)

    def at_expected_values(self) -> Sizes:
        table = self.rule.by_class
        sizes = [0, 0]
        for goal, level in zip(self.goals, self.levels, strict=True):
            answered = _size_for_width(goal.value, goal.rate(table), level)
            sizes[column_of(goal)] = whole(answered / goal.counted(table))
        if (ratio := self.controls_per_case) is not None:
            sizes[CASES] = max(sizes[CASES], whole(sizes[CONTROLS] / ratio))
            sizes[CONTROLS] = whole(sizes[CASES] * ratio)
        return with_groups(self.powers(), sizes[CONTROLS], sizes[CASES], target=None)

    def aim(self) -> str:
        measures = joined(f"the {measure_of(goal)}" for goal in self.goals)
        return (
            f"that the two-sided exact {percent(self.design.confidence)} confidence interval "
            f"(Clopper and Pearson) for {measures} is at most {100 * self.goals[0].value:.10g} "
            "percentage points wide"
        )

    def method(self, sizes: Sizes, target: float | None) -> list[str]:
        if target is not None:
            return super().method(sizes, target)
        return ["The size is the least that gives this width if the expected value is observed."]


def _size_for_width(width: float, rate: float, level: float) -> int:
    """The least size with that width at the expected count, which need not be whole."""

    def is_narrow(n: int) -> bool:
        count = min(rate, 1 - rate) * n
        upper = special.betainccinv(count + 1, n - count, level / 2)
        lower = special.betaincinv(count, n - count + 1, level / 2) if count else 0
        return bool(upper - lower <= width)

    if not is_narrow(MAX_ROWS):
        raise ValueError(f"a width of {width:g} takes more than {MAX_ROWS:,} patients")
    return first_true(is_narrow, 1, MAX_ROWS)
