"""Both papers on one data set: train, split, bound, certify and explain."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import reject_geometry as rg
from reject_geometry._common.arrays import Mask
from reject_geometry._common.checks import open_fraction
from reject_geometry._common.progress import progress

from .._certify.certificate import Certificate
from .._core.checks import Overrule, reviewing
from .._core.dealer import Lottery, SplitSeed
from .._core.labels import Label
from .._rejectors.families import FAMILIES, family_named
from .._rejectors.rejector import Rejector, fit_rejector
from .._vc.bound import vapnik_bound
from .._vc.dimension import classifier_vc_dimension
from .._vc.split import required_samples
from .goal import Goal, check_claim_names
from .model_rule import NO_LIMITS, USUAL_THETA, ModelRule, accepts_all, accepts_none, rule_of
from .row_results import NOVEL
from .scaled_model import ScaledModel
from .strengths import family_for, marker_of
from .study_inputs import Data
from .study_parts import CLAIMS_WITH_NOVEL
from .study_parts import MARKER as MARKER
from .study_result import FamilyResult, Study
from .study_split import Split, best_kappa, deal_test_rows
from .study_training import Trained, train


@progress("Study")
def study(
    X: ArrayLike,
    y: ArrayLike,
    *,
    reject_cost: float = 0.2,
    test_share: float = 0.25,
    kappa: float | None = None,
    prototypes_per_class: int = 1,
    theta: float | Sequence[float] | None = None,
    rule: str = "pair",
    slack: float = 0.05,
    confidence: float = 0.95,
    method: str = "vapnik",
    feature_names: Sequence[str] | None = None,
    rng: SplitSeed = "auto",
    groups: ArrayLike | None = None,
    positive: Label | None = None,
    prevalence: float | None = None,
    indeterminate: str = "included",
    family: str = "threshold",
    false_alarm: float = 0.05,
    reject_novel: bool = False,
    overrule: Overrule = (),
    **claims: Any,
) -> Study:
    """Train a GMLVQ, fit and bound a rejector of each family, certify one, and explain its rejects.

    The rows are split at random into test, training and validation rows. The encoding, the
    scaler and the GMLVQ see only the training rows, and the rejectors only the validation rows.

    Parameters
    ----------
    X, y : array-like
        The features and the classes. Text is encoded as categories, and gaps are filled. A
        frame's indexes and identifiers are not used.
    reject_cost : float
        γ, for the rejectors; and for the certificate, unless you give a claim.
    test_share : float
        The share of the rows that is held out to test.
    kappa : float, optional
        The share of the other rows that train; by default the paper's κ₀.
    prototypes_per_class : int
        As in `GMLVQ`.
    theta, rule
        As in `PrototypeModel.explain`; by default the certificate's threshold.
    slack : float
        The C_p + C_r for which the rows needed are reported.
    confidence, method
        As in `vapnik_bound`.
    feature_names : sequence of str, optional
        By default a frame's columns.
    rng : "auto", int, Generator or None
        Draws the split, as in `certify`.
    groups : array-like, optional
        Each row's patient. Each goes whole into one part, shares count patients, and every promise
        is for a random row of a new patient.
    positive, prevalence, indeterminate
        For a diagnostic test, as in `diagnostic.certify`.
    family : {"threshold", "class_threshold", "two_threshold", "prototype_threshold"}
        That of the certificate and of the model.
    false_alarm : float
        The most often that a row like the training rows may be flagged as novel.
    reject_novel : bool
        Reject such rows too. The certificate then covers the combined rule, and a third of the
        validation rows set the novelty test's cut instead. It goes with the cost or ``max_error``.
    overrule : str or sequence of str
        The checks on the rows whose findings you know to be wrong. The certificate records them.
    **claims : float
        What to certify instead of the cost: ``max_error`` or ``max_reject``, as in `certify`.
        With ``min_sensitivity``, ``min_specificity``, ``min_npv`` or ``min_ppv``, it is a
        diagnostic test on the positive class's signed RelSim, as in `diagnostic.certify`.

    Returns
    -------
    Study
        With the model, ready for `save`.

    Raises
    ------
    FindingError
        If rows are copies, a column or the index shows several rows of one patient, or a feature
        is the target itself.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> result = study(*load_breast_cancer(return_X_y=True))
    >>> result.families["threshold"].bound.vacuous, result.certificate.bound < 0.2
    (True, True)
    """
    check_claim_names(claims)
    of_test = {"positive": positive, "prevalence": prevalence, "indeterminate": indeterminate}
    asked = claims | of_test | {"family": family}
    with reviewing(overrule):
        data = Data.checked(X, y, groups, feature_names)
        goal = Goal.of(asked, data.classes, confidence, default={"reject_cost": reject_cost})
        _check_rule(goal, reject_novel, theta)
        false_alarm = open_fraction("false_alarm", false_alarm)
        d_p = classifier_vc_dimension(
            data.table.dimension(slice(None)), len(data.classes), prototypes_per_class
        )

        # Set the test rows aside, and choose the share of the others that train.
        lottery = Lottery(rng, data.table.cells, data.positions, groups=data.groups)
        dealer = lottery.dealer()
        test_rows = deal_test_rows(dealer, test_share)
        kappa, kappa_source = (
            best_kappa(data, test_rows, len(dealer.undealt), prototypes_per_class, confidence)
            if kappa is None
            else (open_fraction("kappa", kappa), "given")
        )

        # Train and certify.
        split = Split.dealt(dealer, test_rows, kappa, reject_novel)
        trained = train(data, split, lottery, prototypes_per_class, false_alarm)
        goal = goal.with_family(family_for(trained.classifier, goal.family))
        certificate = trained.validation.certified(goal, lottery, reject_novel)

    # Bound the best rejector of each family, as the paper does.
    of_bounds: dict[str, Any] = {
        "train_error": trained.training.independent().error(),
        "reject_cost": reject_cost,
        "confidence": confidence,
        "method": method,
    }
    names = dict.fromkeys([*FAMILIES, goal.family])
    families = {name: _family_result(name, trained, d_p, of_bounds) for name in names}
    single = families["threshold"].bound

    # Explain the test rows.
    test = trained.test
    shown, source = _rule_to_show(theta, certificate, families, goal.family, trained)
    return Study(
        n=len(data.y),
        n_train=len(split.training),
        n_validation=len(data.y) - len(split.training) - len(split.test),
        n_test=len(split.test),
        kappa=kappa,
        kappa_source=kappa_source,
        d_p=d_p,
        reject_cost=single.reject_cost,
        families=families,
        certificate=certificate,
        certificate_test=test.independent().risks(certificate.rejector, reject_cost, reject_novel),
        rows_needed=required_samples(
            slack, d_p, single.d_r, reject_risk=single.reject_risk, **of_bounds
        ),
        theta=shown.theta,
        theta_source=source,
        kinds=_kinds(shown.explain(test.X, rule), test.novel if reject_novel else None),
        model=_model(data, trained, certificate, shown, theta is not None, reject_novel),
        by_threshold=rg.kinds_by_threshold(shown.model, test.X, test.y, rule=rule),
        projection=rg.projection(shown.model, test.X, shown.theta, test.y, rule=rule),
        n_groups=None if groups is None else _n_groups(trained),
        n_novel=int(test.novel.sum()),
        notes=(*data.table.notes, *trained.encoding.notes(data.table.columns)),
        **_of_diagnostic_test(certificate, trained),
    )


def _check_rule(goal: Goal, reject_novel: bool, theta: Any) -> None:
    family_named(goal.family)
    unproved = [name for name in goal.claim_names if name not in CLAIMS_WITH_NOVEL]
    if reject_novel and unproved:
        raise ValueError(f"reject_novel has no proof together with {unproved[0]}: give one of them")
    if theta is not None and np.ndim(theta) == 0:
        open_fraction("theta", theta)


def _family_result(
    family: str, trained: Trained, d_p: int, of_bounds: dict[str, Any]
) -> FamilyResult:
    """The published bounds need independent rows, and so get one of each group.

    They hold for every classifier of its kind, and so for one trained on the other rows too.
    """
    gamma = of_bounds["reject_cost"]
    validation = trained.validation.independent()
    output = validation.output(family)
    rejector = fit_rejector(validation.y, **output, reject_cost=gamma, family=family)
    bound = vapnik_bound(
        len(trained.training.independent().y),
        d_p,
        rejector.vc_dimension,
        n_validation=len(validation.y),
        reject_risk=validation.risks(rejector, gamma).reject_risk,
        **of_bounds,
    )
    return FamilyResult(rejector, bound, trained.test.independent().risks(rejector, gamma))


def _rule_to_show(
    theta: Any,
    certificate: Certificate,
    families: dict[str, FamilyResult],
    family: str,
    trained: Trained,
) -> tuple[ModelRule, str]:
    """The first rule that neither accepts nor rejects every row, and where it is from."""
    model = trained.classifier.model_
    if theta is not None:
        given = float(theta) if np.ndim(theta) == 0 else tuple(theta)
        return ModelRule(model, given, None), "given"
    if family == "two_threshold" and _accepts_all(certificate):
        family = "threshold"  # the model's limits must accept all, which leaves it only a θ to show
    rules = {"certificate": certificate.rejector, "fitted": families[family].rejector}
    for source, rule in rules.items():
        if isinstance(rule, Rejector) and not (accepts_all(rule) or accepts_none(rule)):
            return ModelRule(model, *rule_of(rule, model)), source
    return ModelRule(model, USUAL_THETA, None), "usual"


def _model(
    data: Data,
    trained: Trained,
    certificate: Certificate,
    shown: ModelRule,
    is_theta_given: bool,
    reject_novel: bool,
) -> ScaledModel:
    """It serves the certified rule, unless the user's own θ takes the place of that."""
    is_served = certificate.is_diagnostic or not is_theta_given
    return ScaledModel(
        shown.model,
        data.table.names,
        shown.theta,
        trained.center,
        trained.scale,
        certificate if is_served else None,
        encoding=trained.encoding,
        novelty=trained.novelty,
        rejects_novel=reject_novel,
        limits=NO_LIMITS if is_served and _accepts_all(certificate) else shown.limits,
    )


def _accepts_all(certificate: Certificate) -> bool:
    return not certificate.is_diagnostic and accepts_all(certificate._thresholds)


def _kinds(explanation: rg.Explanation, barred: Mask | None) -> dict[str, int]:
    counts = explanation.counts
    if barred is None:
        return counts
    n_novel = int(np.count_nonzero(barred & (explanation.kind == "accepted")))
    return counts | {"accepted": counts["accepted"] - n_novel, NOVEL: n_novel}


def _n_groups(trained: Trained) -> dict[str, int]:
    parts = {"training": trained.training, "validation": trained.validation, "test": trained.test}
    return {name: int(part.drawn.sum()) for name, part in parts.items()}


def _of_diagnostic_test(certificate: Certificate, trained: Trained) -> dict[str, Any]:
    """The fields of a `Study` that only such a test has."""
    if not certificate.is_diagnostic:
        return {}
    validation = trained.validation.independent()
    marker = marker_of(validation.output("threshold"), certificate.positive)
    return {
        "test_counts": trained.test.independent().counts(certificate),
        "validation_markers": (validation.y, marker),
    }
