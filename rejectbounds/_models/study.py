"""Both papers on one data set: train, split, bound, certify and explain."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.preprocessing import StandardScaler

import reject_geometry as rg
from reject_geometry._common.arrays import Floats, Ints, Mask, as_labels
from reject_geometry._common.checks import open_fraction
from reject_geometry._common.progress import progress

from .._certify.certificate import Certificate
from .._certify.diagnostic import certify as certify_test
from .._core.checks import Overrule, overruled, reviewing, stop
from .._core.checks.features import leak
from .._core.columns import Named, check_same_rows
from .._core.dealer import Lottery, SplitSeed, share_of_rows
from .._core.labels import Label, classes_in
from .._core.partition import group_codes
from .._rejectors.families import FAMILIES, family_named
from .._rejectors.rejector import Rejector, fit_rejector
from .._vc.bound import vapnik_bound
from .._vc.dimension import classifier_vc_dimension
from .._vc.split import optimal_split, required_samples
from . import diagnosis
from .encoding import Encoding
from .independence import certified, check_rows
from .model_rule import (
    NO_LIMITS,
    USUAL_THETA,
    Limits,
    ModelRule,
    Theta,
    accepts_all,
    accepts_none,
    rule_of,
)
from .row_results import NOVEL
from .scaled_model import ScaledModel
from .strengths import family_for
from .study_inputs import FeatureTable, for_novelty, novelty_test
from .study_parts import Part
from .study_result import FamilyResult, Study

MIN_ROWS = 8
MARKER = "signed RelSim"  # above 0 where the positive class is predicted
USUAL_KAPPA = 0.7  # where the formulas give none


@progress("Study")
def study(
    X: ArrayLike,
    y: ArrayLike,
    *,
    reject_cost: float = 0.2,
    max_error: float | None = None,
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
    min_sensitivity: float | None = None,
    min_specificity: float | None = None,
    min_npv: float | None = None,
    min_ppv: float | None = None,
    max_reject: float | None = None,
    positive: Label | None = None,
    prevalence: float | None = None,
    indeterminate: str = "included",
    family: str = "threshold",
    false_alarm: float = 0.05,
    reject_novel: bool = False,
    overrule: Overrule = (),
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
        γ, for the rejectors and for the certificate.
    max_error : float, optional
        Certify this cap on the error among accepted rows, instead of the cost.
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
    min_sensitivity, min_specificity, min_npv, min_ppv : float, optional
        Certify a diagnostic test on the positive class's signed RelSim, instead of the cost.
    max_reject, positive, prevalence, indeterminate
        For that test, as in `diagnostic.certify`.
    family : {"threshold", "class_threshold", "two_threshold", "prototype_threshold"}
        That of the certificate and of the model.
    false_alarm : float
        The most often that a row like the training rows may be flagged as novel.
    reject_novel : bool
        Reject such rows too. The certificate then covers the combined rule, and a third of the
        validation rows set the novelty test's cut instead.
    overrule : str or sequence of str
        The checks on the rows whose findings you know to be wrong. The certificate records them.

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
    check_same_rows(X=X, y=y, groups=groups)
    table = FeatureTable.of(X, feature_names)
    given = X, y
    y = as_labels("y", y)
    classes = _checked_classes(y, len(table))
    positions = np.searchsorted(classes, y)
    codes = None if groups is None else _checked_groups(groups, len(y))
    with reviewing(overrule):
        columns = dict(zip(table.names, table.columns, strict=True))
        table = table.without_identifiers(groups, is_frame=hasattr(X, "columns"))
        check_rows(table.cells, y, codes, columns, given)
        for name, cells in zip(table.names, table.columns, strict=True):
            stop(leak(name, cells, positions))
        findings = overruled()
    asked: dict[str, Any] = {
        "max_error": max_error,
        "min_sensitivity": min_sensitivity,
        "min_specificity": min_specificity,
        "min_npv": min_npv,
        "min_ppv": min_ppv,
        "max_reject": max_reject,
        "positive": positive,
        "prevalence": prevalence,
        "indeterminate": indeterminate,
    }
    goal: dict[str, Any] = _goal(asked, reject_cost, classes) | {"confidence": confidence}
    false_alarm = open_fraction("false_alarm", false_alarm)
    _check_rule(family, reject_novel, theta, is_test=diagnosis.asks_for_test(asked))
    d_p = classifier_vc_dimension(table.dimension(slice(None)), len(classes), prototypes_per_class)
    # Not stratified: the guarantees need each part to be plain independent draws.
    lottery = Lottery(rng, table.cells, positions, groups=codes)
    dealer = lottery.dealer()
    test_share = open_fraction("test_share", test_share)
    test_rows = dealer.deal(share_of_rows(test_share, len(dealer.undealt), spare=3))
    # The test rows say how many classes to size the split for, since no promise rests on them.
    shape = table.dimension(test_rows), max(len(classes_in(y[test_rows])), 2), prototypes_per_class
    kappa, kappa_source = _kappa(kappa, len(dealer.undealt), shape, confidence)
    training_rows = dealer.deal(share_of_rows(kappa, len(dealer.undealt)))
    # A novelty test that rejects is part of the rule, so the certifying rows cannot set its cut.
    cut_rows = dealer.deal(len(dealer.undealt) // 3) if reject_novel else None
    validation_rows = dealer.deal()

    encoding = Encoding.fit(table.names, table.columns, positions, training_rows)
    X = encoding.encoded(table.columns)
    center, scale = _scaler(X, y, training_rows)
    standard = (X - center) / scale
    drawn = np.ones(len(y), bool) if codes is None else lottery.one_of_each_group(codes)
    random = lottery.generator
    classifier = rg.GMLVQ(prototypes_per_class, random_state=int(random.integers(2**31)))
    classifier.fit(standard[training_rows], y[training_rows])
    family = family_for(classifier, family)
    whole = Part(standard, y, codes, drawn, classifier, classes, np.zeros(len(y), bool))
    unusual = for_novelty(encoding, standard, encoding.unseen(table.columns))
    held_out = validation_rows if cut_rows is None else cut_rows
    held_out = held_out[drawn[held_out]]
    novelty = novelty_test(
        standard[training_rows], y[training_rows], unusual[held_out], false_alarm, random
    )
    novel = np.zeros(len(y), bool) if novelty is None else novelty.flags(unusual)
    # The published bounds need independent rows. They hold for every classifier of its kind, and
    # so for one that was trained on the groups' other rows too.
    training = whole.take(training_rows).independent()
    validation = whole.take(validation_rows).independent()
    test = whole.take(test_rows).independent()
    sizes = {"training": len(training.y), "validation": len(validation.y), "test": len(test.y)}

    settings: dict[str, Any] = {
        "train_error": training.error(),
        "reject_cost": reject_cost,
        "confidence": confidence,
        "method": method,
    }
    families = {
        name: _family_result(name, sizes["training"], d_p, validation, test, settings)
        for name in dict.fromkeys([*FAMILIES, family])
    }
    single = families["threshold"]
    certificate: Certificate
    rejectors = {"fitted": families[family].rejector}
    test_counts = None
    markers = None
    if diagnosis.asks_for_test(asked):
        marker = validation.marker(goal["positive"])
        named = Named(marker, (MARKER,))
        certificate = certified(
            certify_test,
            lottery,
            y_true=validation.y,
            marker=named,
            groups=validation.groups,
            **goal,
        )
        certificate_test, test_counts = test.tested(certificate, reject_cost)
        markers = validation.y, marker
    else:
        served = replace(whole, barred=novel, rejects_novel=True) if reject_novel else whole
        certificate = served.take(validation_rows).certified(family, lottery, goal)
        served_test = served.take(test_rows).independent()
        certificate_test = served_test.risks(certificate._thresholds, reject_cost)
        rejectors = {"certificate": certificate._thresholds} | rejectors
    certificate = replace(certificate, overruled=findings)

    # Accepting all or none leaves nothing to show, so the kinds are then at another threshold.
    serves_all = theta is None and _accepts_all(certificate)
    if serves_all and family == "two_threshold":
        rejectors = {"fitted": single.rejector}
    chosen, limits, theta_source = _rule(theta, rejectors, classifier.model_)
    model = ScaledModel(
        classifier.model_,
        table.names,
        chosen,
        center,
        scale,
        certificate if not certificate.is_diagnostic and theta is None else None,
        certificate if certificate.is_diagnostic else None,
        encoding=encoding,
        novelty=novelty,
        rejects_novel=reject_novel,
        limits=NO_LIMITS if serves_all else limits,
    )
    explained = whole.take(test_rows)
    shown = ModelRule(classifier.model_, chosen, limits).explain(explained.X, rule)
    projection = rg.projection(classifier.model_, explained.X, chosen, explained.y, rule=rule)
    return Study(
        n=len(y),
        n_train=len(training_rows),
        n_validation=len(y) - len(training_rows) - len(test_rows),
        n_test=len(test_rows),
        kappa=kappa,
        kappa_source=kappa_source,
        d_p=d_p,
        reject_cost=single.bound.reject_cost,
        families=families,
        certificate=certificate,
        certificate_test=certificate_test,
        rows_needed=required_samples(
            slack, d_p, single.bound.d_r, reject_risk=single.bound.reject_risk, **settings
        ),
        theta=chosen,
        theta_source=theta_source,
        kinds=_kinds(shown, novel[test_rows] if reject_novel else None),
        model=model,
        by_threshold=rg.kinds_by_threshold(classifier.model_, explained.X, explained.y, rule=rule),
        projection=projection,
        n_groups=None if codes is None else sizes,
        test_counts=test_counts,
        validation_markers=markers,
        n_novel=int(novel[test_rows].sum()),
        notes=(*table.notes, *encoding.notes(table.columns)),
    )


def _accepts_all(certificate: Certificate) -> bool:
    return not certificate.is_diagnostic and accepts_all(certificate._thresholds)


def _kinds(explanation: rg.Explanation, barred: Mask | None) -> dict[str, int]:
    counts = explanation.counts
    if barred is None:
        return counts
    n_novel = int(np.count_nonzero(barred & (explanation.kind == "accepted")))
    return counts | {"accepted": counts["accepted"] - n_novel, NOVEL: n_novel}


def _goal(asked: dict[str, Any], reject_cost: float, classes: NDArray[Any]) -> dict[str, Any]:
    """What the study's one certificate is to claim."""
    if diagnosis.asks_for_test(asked):
        return diagnosis.arguments_of_test(asked, classes, apart=("max_error",))
    diagnosis.refuse_without_test(asked, *diagnosis.SETTINGS)
    if asked["max_error"] is None:
        return {"reject_cost": reject_cost}
    return {"max_error": asked["max_error"]}


def _checked_groups(groups: ArrayLike, n_rows: int) -> Ints:
    codes = group_codes(groups, n_rows)
    if (n_groups := codes.max() + 1) < MIN_ROWS:
        raise ValueError(f"a study needs at least {MIN_ROWS} groups, got {n_groups}")
    return codes


def _checked_classes(y: NDArray[Any], n_rows: int) -> NDArray[Any]:
    if not MIN_ROWS <= len(y) == n_rows:
        raise ValueError(
            f"X and y must have the same number of rows, at least {MIN_ROWS}, "
            f"got {n_rows} and {len(y)}"
        )
    classes = classes_in(y)
    if not 2 <= len(classes) <= len(y) / 2:
        raise ValueError(
            "the labels must hold at least two classes, and no more than one for two rows, "
            f"got {len(classes):,} in {len(y):,} rows"
        )
    return np.array(classes)


def _kappa(
    given: float | None, n: int, shape: tuple[int, int, int], confidence: float
) -> tuple[float, str]:
    """``shape`` counts the features, the classes and the prototypes of each."""
    if given is not None:
        return open_fraction("kappa", given), "given"
    d_p = classifier_vc_dimension(*shape)
    d_r = max(family.vc_dimension(shape[1]) for family in FAMILIES.values())
    if n < d_p + d_r:
        return USUAL_KAPPA, "usual"
    return optimal_split(n, d_p, d_r, confidence=confidence).kappa, "kappa_0"


def _scaler(X: Floats, y: NDArray[Any], training: Ints) -> tuple[Floats, Floats]:
    if len(seen := classes_in(y[training])) < 2:
        raise ValueError(
            f"the {len(training):,} rows drawn for training are all of class {seen[0]!r}: "
            "the study needs more rows of the other classes"
        )
    scaler = StandardScaler().fit(X[training])
    return scaler.mean_, scaler.scale_


def _family_result(
    family: str, n_train: int, d_p: int, validation: Part, test: Part, settings: dict[str, Any]
) -> FamilyResult:
    gamma = settings["reject_cost"]
    rejector = fit_rejector(**validation.arguments(family), reject_cost=gamma, family=family)
    bound = vapnik_bound(
        n_train,
        d_p,
        rejector.vc_dimension,
        n_validation=len(validation.y),
        reject_risk=validation.risks(rejector, gamma).reject_risk,
        **settings,
    )
    return FamilyResult(rejector, bound, test.risks(rejector, gamma))


def _check_rule(family: str, reject_novel: bool, theta: Any, is_test: bool) -> None:
    is_plain = family_named(family).name == "threshold"
    if is_test and (reject_novel or not is_plain):
        name = "reject_novel" if reject_novel else f"family={family!r}"
        raise ValueError(f"{name} has no proof together with a diagnostic test's claims")
    if theta is not None and np.ndim(theta) == 0:
        open_fraction("theta", theta)


def _rule(
    given: Any, rejectors: dict[str, Rejector], model: rg.PrototypeModel
) -> tuple[Theta, Limits | None, str]:
    """The first rule that neither accepts nor rejects every row, and where it is from."""
    if given is not None:
        return (float(given) if np.ndim(given) == 0 else tuple(given)), None, "given"
    for source, rejector in rejectors.items():
        if not (accepts_all(rejector) or accepts_none(rejector)):
            return *rule_of(rejector, model), source
    return USUAL_THETA, None, "usual"
