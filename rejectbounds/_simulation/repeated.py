"""Section 3's experiment: split one sample at κ again and again."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reject_geometry._common.checks import checked_confidence, count, fraction, open_fraction
from reject_geometry._common.display import Shown

from .._core.checks import Finding, Overrule, overruled, reviewing
from .._core.dealer import Lottery, SplitSeed, share_of_rows
from .._core.kinds import Prototypes, ScoreKind
from .._models.independence import check_rows
from .._models.strengths import predicted_and_accepted
from .._rejectors.rejector import Rejector
from .._rejectors.risk import decisions
from .._vc.bound import VapnikBound
from .._vc.split import optimal_split
from .model import checked_estimator, estimator_name, rejector_dimension, vc_dimension
from .published import TwoSamples
from .trials import Job, Runner
from .world import Drawn, Population

MAX_REPEATS = 10_000


@dataclass(frozen=True)
class SplitFit(Shown):
    """What one split gave.

    Attributes
    ----------
    estimator : classifier
        Fitted on the training rows.
    rejector : Rejector
        That of least risk on the other rows, with its thresholds lowered by a rounding margin.
    bound : VapnikBound
        The two-sample bound (18) of the pair.
    """

    estimator: Any
    rejector: Rejector
    bound: VapnikBound

    def decide(self, X: Any) -> np.ma.MaskedArray:
        """Predict, or reject.

        Parameters
        ----------
        X : array-like
            The rows, as the estimator takes them.

        Returns
        -------
        MaskedArray
            The predictions, masked where the row is rejected.
        """
        rule = self.rejector
        return decisions(*predicted_and_accepted(self.estimator, rule, X, rule.family))


@dataclass(frozen=True)
class RepeatedSplits(Shown):
    """What `repeated_splits` returns. The bounds of all ``fits`` hold at once.

    Attributes
    ----------
    fits : tuple of SplitFit
        One for each split.
    kappa : float
        The share of rows that train.
    n_train, n_validation : int
        The rows in each part.
    confidence : float
        With which all the bounds hold.
    fresh_seed : int or None
        The seed of the splits, if it was drawn afresh. Given as ``rng``, it repeats the call.
    assumptions : tuple of str
        What the splits rest on, beside each bound's own assumption.
    overruled : tuple of Finding
        What would have stopped the call, had it not been overruled.
    """

    fits: tuple[SplitFit, ...]
    kappa: float
    n_train: int
    n_validation: int
    confidence: float
    fresh_seed: int | None = None
    assumptions: tuple[str, ...] = ()
    overruled: tuple[Finding, ...] = ()

    @property
    def best(self) -> SplitFit:
        """The fit with the least bound, which holds in spite of this choice."""
        return min(self.fits, key=lambda fit: fit.bound.risk_bound)

    @property
    def mean_bound(self) -> float:
        """A bound on the mean true risk of the fits, so on answering by one drawn at random."""
        return float(np.mean([fit.bound.risk_bound for fit in self.fits]))


def repeated_splits(
    X: Any,
    y: ArrayLike,
    *,
    reject_cost: float = 0.2,
    kappa: float | None = None,
    repeats: int = 20,
    estimator: Any = None,
    d_p: int | None = None,
    family: str = "threshold",
    confidence: float = 0.95,
    rng: SplitSeed = "auto",
    n_jobs: int | None = None,
    progress: bool | None = None,
    overrule: Overrule = (),
) -> RepeatedSplits:
    """Train on a random share ``kappa`` of the rows and fit the rejector on the rest, repeatedly.

    The fits show how much depends on the luck of one split.

    Parameters
    ----------
    X : array-like
        The rows, as the estimator takes them.
    y : array-like
        Their classes.
    reject_cost : float
        The cost of a reject, where an error costs 1.
    kappa : float, optional
        The share of rows that train; by default the paper's κ₀.
    repeats : int
        The number of splits.
    estimator : classifier, optional
        Any of scikit-learn's; by default a GMLVQ.
    d_p : int, optional
        Its VC dimension, which is known for a GMLVQ and for linear models.
    family : {"threshold", "class_threshold", "two_threshold", "prototype_threshold"}
        The form of the rule. The last needs a GMLVQ.
    confidence : float
        With which all the bounds hold at once.
    rng : "auto", int, Generator or None
        Draws the splits, as in `certify`.
    n_jobs, progress : optional
        As in `audit`.
    overrule : str or sequence of str
        The checks on the rows whose findings you know to be wrong.

    Returns
    -------
    RepeatedSplits
        A fit and a bound for each split.

    Raises
    ------
    ValueError
        For a faulty argument, or if ``d_p`` is neither known nor given.

    References
    ----------
    Sundararajan and Pal, "Adding a Reject Option to a Trained Classifier", Section 3.

    Examples
    --------
    >>> from rejectbounds.worlds import two_gaussians
    >>> result = repeated_splits(*two_gaussians().sample(20_000), repeats=5)
    >>> result.n_train, result.best.bound.risk_bound <= result.mean_bound < 0.25
    (11731, True)
    """
    data = Population(X, y)
    estimator = checked_estimator(estimator)
    if (d_p := vc_dimension(estimator, data, d_p)) is None:
        raise ValueError(f"d_p must be given for {estimator_name(estimator)}, got None")
    d_r = rejector_dimension(family, estimator, data)
    procedure = TwoSamples(data, estimator, family, fraction("reject_cost", reject_cost))
    repeats = count("repeats", repeats, 1, MAX_REPEATS)
    confidence = checked_confidence(confidence)
    if kappa is None:
        kappa = optimal_split(len(data), d_p, d_r, confidence=confidence).kappa
    kappa = open_fraction("kappa", kappa)
    of_each = 1 - (1 - confidence) / repeats
    with reviewing(overrule):
        check_rows(data._all.X, data._all.y, given=(X, y))
        findings = overruled()
    lottery = Lottery(rng, data._all.X, data._all.y)
    run = partial(_one_split, procedure, data._all, kappa, d_p, of_each)
    fits: dict[int, SplitFit] = {}
    runner = Runner.of(lottery.seed, n_jobs, None, progress)  # each split adds the rows' hash
    runner.run({0: Job(run, repeats, fits.__setitem__)}, {})
    n_train = share_of_rows(kappa, len(data))
    in_order = tuple(fits[i] for i in range(repeats))
    return RepeatedSplits(
        in_order,
        kappa,
        n_train,
        len(data) - n_train,
        confidence,
        lottery.fresh_seed,
        lottery.assumptions,
        findings,
    )


def _one_split(
    procedure: TwoSamples,
    rows: Drawn,
    kappa: float,
    d_p: int,
    confidence: float,
    rng: np.random.Generator,
) -> SplitFit:
    model, _, fit = procedure.fit(rows, kappa, rng, Lottery(rng, rows.X, rows.y).dealer())
    found = fit.rejector
    classes = tuple(model.world.classes[list(found.classes)].tolist())
    owners = found.score_kind.owners
    kind = ScoreKind() if owners is None else Prototypes(owners=owners)
    rejector = Rejector(found.family, found.thresholds, classes, kind)
    return SplitFit(model.estimator, rejector, fit.bound(d_p, confidence))
