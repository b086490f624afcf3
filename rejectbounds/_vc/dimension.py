"""d_p from the shape of a linear or prototype classifier."""

from collections.abc import Sequence

import numpy as np

from reject_geometry._common.checks import count

from .._core.search import first_true

MAX_PARAMETERS = 10**7


def classifier_vc_dimension(
    n_features: int, n_classes: int = 2, prototypes_per_class: int | Sequence[int] = 1
) -> int:
    """The VC dimension d_p of a linear classifier or a GMLVQ.

    Parameters
    ----------
    n_features : int
        The number of features.
    n_classes : int
        The number of classes.
    prototypes_per_class : int or sequence of int
        One number, or one for each class. A linear classifier that picks the best of one affine
        function a class has the shape of one prototype a class.

    Returns
    -------
    int
        d_p: exact for two prototypes, else an upper bound from Sauer's lemma.

    Raises
    ------
    ValueError
        If an argument is out of range, or the model has over ten million parameters.

    Examples
    --------
    >>> classifier_vc_dimension(30)
    31
    >>> classifier_vc_dimension(13, n_classes=3)
    146
    """
    n_features = count("n_features", n_features)
    n_classes = count("n_classes", n_classes, low=2, high=MAX_PARAMETERS)
    given = np.atleast_1d(prototypes_per_class).tolist()
    if len(given) not in (1, n_classes):
        raise ValueError(
            f"prototypes_per_class must be one number or {n_classes}, got {prototypes_per_class!r}"
        )
    sizes = [count("prototypes_per_class", size) for size in given] * (n_classes // len(given))
    parameters = (sum(sizes) - 1) * (n_features + 1)
    pairs = (sum(sizes) ** 2 - sum(size**2 for size in sizes)) // 2
    if pairs == 1:
        return parameters
    count("(prototypes - 1) * (n_features + 1)", parameters, high=MAX_PARAMETERS)
    return first_true(lambda n: _log2_sauer(n * pairs, parameters) < n - 1e-6, parameters) - 1


def _log2_sauer(forms: int, parameters: int) -> float:
    """log₂ of Sauer's bound on the sign patterns of so many linear forms."""
    i = np.arange(1, parameters + 1)
    log2_binomials = np.cumsum(np.log2((forms - i + 1.0) / i))
    return float(np.logaddexp2.reduce(log2_binomials, initial=0))
