"""Which rows of a study test, train and certify."""

from dataclasses import dataclass

from reject_geometry._common.arrays import Ints
from reject_geometry._common.checks import open_fraction

from .._core.dealer import Dealer, share_of_rows
from .._core.labels import classes_in
from .._rejectors.families import FAMILIES
from .._vc.dimension import classifier_vc_dimension
from .._vc.split import optimal_split
from .study_inputs import Data

USUAL_KAPPA = 0.7  # where the formulas give none


@dataclass(frozen=True)
class Split:
    """Positions of rows. Not stratified: the guarantees need plain independent draws."""

    test: Ints
    training: Ints
    novelty: Ints  # they set the novelty test's cut
    validation: Ints

    @classmethod
    def dealt(cls, dealer: Dealer, test: Ints, kappa: float, reject_novel: bool) -> "Split":
        """Of the rows that the dealer has left after the test rows."""
        training = dealer.deal(share_of_rows(kappa, len(dealer.undealt)))
        if not reject_novel:
            validation = dealer.deal()
            return cls(test, training, validation, validation)
        # A novelty test that rejects is part of the rule, so certifying rows cannot set its cut.
        novelty = dealer.deal(len(dealer.undealt) // 3)
        return cls(test, training, novelty, dealer.deal())


def deal_test_rows(dealer: Dealer, share: float) -> Ints:
    share = open_fraction("test_share", share)
    return dealer.deal(share_of_rows(share, len(dealer.undealt), spare=3))


def best_kappa(
    data: Data, test: Ints, n: int, prototypes_per_class: int, confidence: float
) -> tuple[float, str]:
    """The paper's share of ``n`` rows to train on, and where it is from.

    The test rows say how many features and classes to allow for, since no promise rests on them.
    """
    n_classes = max(len(classes_in(data.y[test])), 2)
    d_p = classifier_vc_dimension(data.table.dimension(test), n_classes, prototypes_per_class)
    d_r = max(family.vc_dimension(n_classes) for family in FAMILIES.values())
    if n < d_p + d_r:
        return USUAL_KAPPA, "usual"
    return optimal_split(n, d_p, d_r, confidence=confidence).kappa, "kappa_0"
