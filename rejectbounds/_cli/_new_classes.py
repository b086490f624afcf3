"""Classes that no certified row had, for `--allow-new-classes`.

One threshold on a confidence never looks at the class, so its promise covers the rare ones too.
"""

from dataclasses import replace

from .._certify.certificate import Certificate
from .._io.tables import Table, columns
from .._io.tables.gaps import is_filled, only_rows
from .._io.tables.labels import Labels, read_label_column

ADVICE = ". If it is a rare class of the same classifier, use --allow-new-classes"


def advice_on_new_classes(certificate: Certificate) -> str:
    return ADVICE if _fits_any_class(certificate) else ""


def with_new_classes(
    certificate: Certificate, table: Table, prediction: str | None, truth: int | None
) -> Certificate:
    """The same rule and claims, for the classes in a log's predictions and labels as well."""
    if not _fits_any_class(certificate):
        raise ValueError(
            "--allow-new-classes needs a certificate with one threshold on the confidence in a "
            "predicted class, and without costs"
        )
    labels = Labels(table, certificate.rejector.classes)
    for column in (columns.choose(table, prediction, "--prediction", "prediction"), truth):
        if column is not None and (is_given := is_filled(table, [column])).any():
            labels.read(read_label_column(only_rows(table, is_given), column))
    classes = tuple(labels.values(range(len(labels.names))).tolist())
    return certificate._with_rules(lambda rule: replace(rule, classes=classes))


def _fits_any_class(certificate: Certificate) -> bool:
    rejector = certificate.rejector
    is_one_threshold = rejector.family == "threshold" and rejector.score_kind.name == "confidence"
    return is_one_threshold and certificate.judged_by == "labels" and certificate.costs is None
