"""Rows, or labels, that were picked by the rule's own scores."""

import math
from dataclasses import dataclass

import numpy as np

from reject_geometry._common.arrays import Floats, Mask

from .. import special
from ..wording import percent
from .finding import Finding

_SHARE_LEVEL = 1e-3
_NEAR, _FAR = 10, 100  # ranks among the distinct scores, from the threshold up
_LABELS_BY_CHANCE = 1e-6  # over a whole stream
_GIVE_ALL_ROWS = (
    "A claim counts the rows without an answer too: give all rows, and not only the answered ones"
)


def least_share(count: int, n: int) -> float:
    """What new rows should at least show: half the lower limit, which leaves room for a shift."""
    return float(special.betaincinv(count, n - count + 1, _SHARE_LEVEL)) / 2 if count else 0.0


def none_unanswered(n: int, least_unanswered: float) -> Finding | None:
    """For ``n`` rows that all got an answer, of which that share should have got none."""
    if (1 - least_unanswered) ** n > _SHARE_LEVEL:
        return None
    cause = (
        f"the rule answers all {n:,} rows, though it left over "
        f"{percent(math.floor(200 * least_unanswered) / 100)} of the certified ones unanswered"
    )
    return Finding("selection", cause, _GIVE_ALL_ROWS, {"n": n})


def cut_off_at(threshold: float, score: Floats) -> Finding | None:
    """For scores that all reach the threshold: whether they end there, and do not thin out.

    Evenly dense scores have the 10th lowest a tenth as far from it as the 100th. Where their
    density falls to nothing at the threshold, it is a third as far or more.
    """
    distances = np.unique(score) - threshold
    if len(distances) < _FAR or not 0 < distances[_NEAR - 1] < distances[_FAR - 1] / 5:
        return None
    cause = f"none of the {len(score):,} scores is below the threshold, but they crowd up to it"
    return Finding("selection", cause, _GIVE_ALL_ROWS, {"n": len(score)})


@dataclass(frozen=True)
class LabelledScores:
    """Of neighbouring rows with one label between them, how often it went to the higher score.

    If labels are drawn without regard to scores that is a fair coin, even while both the scores
    and the share of labels drift.
    """

    higher: int = 0
    lower: int = 0
    unpaired: tuple[float, bool] | None = None

    def after(self, score: Floats, has_label: Mask) -> "LabelledScores":
        if self.unpaired is not None:
            score = np.concatenate([self.unpaired[:1], score])
            has_label = np.concatenate([self.unpaired[1:], has_label])
        unpaired = (float(score[-1]), bool(has_label[-1])) if len(score) % 2 else None
        if has_label.all():
            return LabelledScores(self.higher, self.lower, unpaired)
        first, second = slice(0, -1, 2), slice(1, None, 2)
        is_split = (has_label[first] != has_label[second]) & (score[first] != score[second])
        is_higher = (score[first] > score[second]) == has_label[first]
        higher, lower = int((is_split & is_higher).sum()), int((is_split & ~is_higher).sum())
        return LabelledScores(self.higher + higher, self.lower + lower, unpaired)

    @property
    def finding(self) -> Finding | None:
        """By the likelihood ratio of any other coin to a fair one, and Ville's inequality."""
        n = self.higher + self.lower
        log_ratio = math.lgamma(self.higher + 1) + math.lgamma(self.lower + 1) - math.lgamma(n + 2)
        if log_ratio + n * math.log(2) < -math.log(_LABELS_BY_CHANCE):
            return None
        way = "higher" if self.higher > self.lower else "lower"
        return Finding(
            "selection",
            f"the rows with a label have {way} scores than those that lack one",
            "Such labels can raise a false alarm or hide a true one: draw the rows to label at "
            "random from all that need one",
            {"higher": self.higher, "lower": self.lower},
        )
