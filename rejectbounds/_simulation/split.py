"""`simulate_split`: the true risk at each κ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from reject_geometry._common.checks import checked_confidence, count, each, fraction, open_fraction

from .._certify.certificate import Certificate
from .._certify.certify import certify
from .._claims.reject_cost import RejectCost
from .._core.checks import CHECKS, reviewing
from .._core.dealer import Seed
from .._io.atomic import StrPath
from .._models.ladder import ladder
from .._rejectors.families import family_named
from .._rejectors.rejector import Rejector
from .._vc.split import optimal_split, tightest_split
from .journal import recorded_settings
from .model import Model, Scored, checked_estimator, vc_dimension
from .presets import checked_world
from .published import Fit, TwoSamples
from .split_result import Judged, SplitSimulation, standard_error
from .trials import MAX_TRIALS, Job, Runner
from .truth import counted_losses
from .upgrade import pilots_kappa
from .world import MAX_ROWS, MIN_ROWS, Drawn, Population, World

KAPPAS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
USUAL_SHARE = 0.8  # of a data set's rows; the others measure the risk
MOST_SHARE = 0.95
USUAL_ROWS = 1000
PILOTS = 5


@dataclass(frozen=True)
class _Setting(TwoSamples):
    n: int
    d_p: int | None
    confidence: float

    def samples(self, rng: np.random.Generator) -> tuple[Drawn, Drawn]:
        """The rows to split, and other rows to measure the risk on."""
        if isinstance(self.world, Population):
            # Not with replacement: copies of training rows would hide overfitting.
            used, unused = np.split(rng.permutation(len(self.world)), [self.n])
            return self.world._all.take(used), self.world._all.take(unused)
        return self.world._draw(self.n, rng), self.world._reference(rng)

    def trial(self, kappas: Sequence[float], rng: np.random.Generator) -> list[list[float]]:
        """The true risk, the published bound and the certified one, at each κ.

        Then, for ``kappa="auto"``: the true risk, the κ that it chose, and the certified bound;
        and last the true risk of the certified rule.
        """
        sample, fresh = self.samples(rng)
        results = []
        for kappa in kappas:
            model, fit, certificate = self._certified(sample, kappa, self.confidence, rng)
            bound = fit.bound(self.d_p, self.confidence).risk_bound
            results.append(
                [self._risk(model.scored(fresh), fit.rejector), bound, certificate.bound]
            )

        delta = 1 - self.confidence
        rungs = [
            self._certified(sample, n_train / self.n, 1 - share * delta, rng)
            for n_train, share in ladder(self.n, self._goal, self.confidence)
        ]
        model, fit, certificate = min(rungs, key=lambda rung: rung[2].bound)
        unseen = model.scored(fresh)
        auto = [self._risk(unseen, fit.rejector), fit.n_train / self.n, certificate.bound]
        return [*results, auto, [self._risk(unseen, certificate._thresholds)]]

    def _certified(
        self, sample: Drawn, kappa: float, confidence: float, rng: np.random.Generator
    ) -> tuple[Model, Fit, Certificate]:
        model, held_out, fit = self.fit(sample, kappa, rng)
        arguments = self._goal | held_out.arguments(self.family)
        arguments["confidence"] = confidence
        return model, fit, certify(**arguments, rng=rng)

    def _risk(self, unseen: Scored, rejector: Rejector) -> float:
        costs = counted_losses(RejectCost(self.reject_cost))
        return float(costs(unseen.error, unseen.accepted(rejector)).mean())

    @property
    def _goal(self) -> dict[str, Any]:
        return dict(reject_cost=self.reject_cost, family=self.family, confidence=self.confidence)

    def by_formula(self, rng: np.random.Generator) -> dict[str, float]:
        """κ₀, and the minimiser of (18) at the empirical risks of a few even splits."""
        if self.d_p is None:
            return {}
        fits = [self.fit(self.samples(rng)[0], 0.5, rng)[2] for _ in range(PILOTS)]
        shape = self.n, self.d_p, fits[0].rejector.vc_dimension
        tightest = tightest_split(
            *shape,
            train_error=float(np.mean([fit.train_error for fit in fits])),
            reject_risk=float(np.mean([fit.reject_risk for fit in fits])),
            reject_cost=self.reject_cost,
            confidence=self.confidence,
        )
        kappa_0 = optimal_split(*shape, confidence=self.confidence).kappa
        exact = {"kappa_0": kappa_0, "bound": tightest.kappa}
        return {name: min(max(round(kappa, 2), 0.01), 0.99) for name, kappa in exact.items()}


def simulate_split(
    world: World | str = "two_gaussians",
    n: int | None = None,
    *,
    kappas: Sequence[float] = KAPPAS,
    trials: int = 50,
    estimator: Any = None,
    d_p: int | None = None,
    family: str = "threshold",
    reject_cost: float = 0.2,
    confidence: float = 0.95,
    rng: Seed = 0,
    n_jobs: int | None = None,
    path: StrPath | None = None,
    progress: bool | None = None,
) -> SplitSimulation:
    """Estimate the true risk and the certified bound at each split of ``n`` rows.

    Each trial draws ``n`` rows and, for every κ, trains on that share, fits the least-risk
    rejector on the rest, and measures its risk on other rows. It certifies on the rest too, and
    does the same with the split that ``kappa="auto"`` chooses.

    Parameters
    ----------
    world : World or str
        From a `Population` the rows are drawn without replacement, and the standard errors are
        for that data set as it is.
    n : int, optional
        The rows of a trial; by default 1,000, or 80% of a `Population`.
    kappas : sequence of float
        The shares to try, beside those of the formulas.
    trials : int
        At least 2.
    estimator : classifier, optional
        Any of scikit-learn's; by default a GMLVQ.
    d_p : int, optional
        Its VC dimension, as in `audit`. Without one, the formulas are left out.
    family : {"threshold", "class_threshold", "two_threshold", "prototype_threshold"}
        The form of the rule. The last needs a GMLVQ.
    reject_cost, confidence : float
        As in `certify`.
    rng, n_jobs, path, progress : optional
        As in `audit`.

    Returns
    -------
    SplitSimulation
        An estimate, and no guarantee.

    Raises
    ------
    ValueError
        For a faulty argument, or a ``path`` that holds other settings or is damaged.

    References
    ----------
    Sundararajan and Pal, "Adding a Reject Option to a Trained Classifier", Section 3.

    Examples
    --------
    >>> result = simulate_split("two_gaussians", 300, kappas=[0.1, 0.5], trials=5)
    >>> list(result.choices)
    ['simulation', 'certificate', 'kappa_0', 'bound']
    """
    world = checked_world(world)
    model = checked_estimator(estimator)
    family_named(family)
    setting = _Setting(
        world,
        model,
        family,
        fraction("reject_cost", reject_cost),
        _checked_size(n, world),
        vc_dimension(model, world, d_p),
        checked_confidence(confidence),
    )
    given = each("kappas", kappas, partial(open_fraction, "kappas"))
    trials = count("trials", trials, 2, MAX_TRIALS)
    runner = Runner.of(rng, n_jobs, path, progress)
    with reviewing(CHECKS):
        by_formula = setting.by_formula(np.random.default_rng(runner.seed))
    if by_formula:
        certain = {*given, by_formula["kappa_0"]}
        by_formula["bound"] = pilots_kappa(recorded_settings(path), by_formula["bound"], certain)
    tried = sorted({*given, *by_formula.values()})
    results = np.empty((trials, len(tried), 3))
    of_auto = np.full((trials, 4), np.nan)

    def collect(trial: int, result: list[list[float]]) -> None:
        results[trial] = result[: len(tried)]
        if auto := result[len(tried) :]:  # trials that an earlier release wrote have none
            of_auto[trial] = np.concatenate(auto)

    settings = {
        "study": "split",
        "world": world._digest(),
        "n": setting.n,
        "estimator": None if estimator is None else model,
        "d_p": setting.d_p,
        **setting._goal,
        "kappas": tried,
    }
    runner.run({0: Job(partial(setting.trial, tried), trials, collect)}, settings)

    risk, bound, certified = results.mean(axis=0).T
    positions = {name: tried.index(kappa) for name, kappa in by_formula.items()}
    positions = {"certificate": int(certified.argmin())} | positions
    positions = {"simulation": int(risk.argmin())} | positions
    judged = Judged(np.array(tried), results[..., 0], results[..., 2])
    auto_risk, auto_kappa, auto_bound, certified_risk = of_auto.T
    has_auto = np.isfinite(auto_risk).sum() >= 2
    return SplitSimulation(
        kappas=np.array(tried),
        risk=risk,
        risk_error=standard_error(results[..., 0]),
        bound=None if setting.d_p is None else bound,
        certified_bound=certified,
        kappa_interval=judged.interval(judged.risks),
        certified_interval=judged.interval(judged.bounds),
        choices={name: judged.fixed(position) for name, position in positions.items()},
        auto=judged.choice(np.nanmedian(auto_kappa), auto_risk, auto_bound) if has_auto else None,
        auto_violations=int((certified_risk > auto_bound).sum()),
        world=world.name,
        n=setting.n,
        trials=trials,
        **setting._goal,
    )


def _checked_size(n: int | None, world: World) -> int:
    if not isinstance(world, Population):
        return count("n", USUAL_ROWS if n is None else n, MIN_ROWS, MAX_ROWS)
    n = round(USUAL_SHARE * len(world)) if n is None else n
    most = MOST_SHARE * len(world)
    if count("n", n, MIN_ROWS) > most:
        raise ValueError(
            f"n must be at most {math.floor(most):,}, to leave some of the {len(world):,} rows "
            f"for measuring the risk, got {n}"
        )
    return int(n)
