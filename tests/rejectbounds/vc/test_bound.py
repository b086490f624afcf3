import math

import mpmath
import numpy as np
import pytest
from scipy.stats import hypergeom

import rejectbounds as rb

RISKS = {"train_error": 0.05, "reject_risk": -0.01, "reject_cost": 0.2}


@mpmath.workdps(40)
def exact_terms(n, n_r, d_p, d_r, d_in_logarithm):
    eta, ln = mpmath.mpf("0.025"), mpmath.log
    eps_p = 4 * (d_p * (ln(mpmath.mpf(2 * n) / d_p) + 1) - ln(eta / 4)) / n
    eps_r = 4 * (d_r * (ln(mpmath.mpf(2 * n_r) / d_in_logarithm) + 1) - ln(eta / 12)) / n_r
    # Solved from the relative deviation (R - R_emp)² = εR, not taken from equation 12.
    c_p = max(mpmath.polyroots([1, -eps_p, -eps_p * 0.05], maxsteps=200))
    c_r = max(mpmath.polyroots([1, -eps_r, -eps_r * 0.79], maxsteps=200))
    return [float(x) for x in (eps_p, eps_r, c_p, c_r, 0.04 + c_p + c_r)]


@pytest.mark.parametrize(
    ("n", "n_r", "d_p", "d_r"), [(569, None, 31, 2), (10**5, 300, 31, 10), (10**12, None, 99, 1)]
)
def test_against_high_precision(n, n_r, d_p, d_r):
    b = rb.vapnik_bound(n, d_p, d_r, n_validation=n_r, **RISKS)
    ours = [b.epsilon_p, b.epsilon_r, b.c_p, b.c_r, b.risk_bound]
    assert ours == pytest.approx(exact_terms(n, n_r or n, d_p, d_r, d_r), rel=1e-12, abs=0)
    as_printed = exact_terms(n, n_r or n, d_p, d_r, d_p)
    assert ours != pytest.approx(as_printed, rel=1e-6, abs=0)
    assert rb.epsilon_r_as_printed(n_r or n, d_p, d_r) == pytest.approx(as_printed[1], rel=1e-12)
    assert b.scheme == ("two_sample" if n_r else "one_sample")


def test_reference_values():
    assert rb.vapnik_bound(10_000, 31, 1, **RISKS).risk_bound == pytest.approx(0.2477815936)
    small = rb.vapnik_bound(569, 31, 2, **RISKS)
    assert small.risk_bound == pytest.approx(1.548114565)
    assert small.vacuous


@pytest.mark.parametrize("method", ["vapnik", "hypergeometric"])
@pytest.mark.parametrize(("n", "d_p", "d_r"), [(1, 1, 1), (10, 10**6, 1), (999, 1, 1000)])
def test_fewer_rows_than_dimensions_is_vacuous(n, d_p, d_r, method):
    bound = rb.vapnik_bound(n, d_p, d_r, method=method, **RISKS)
    assert bound.vacuous
    assert min(bound.epsilon_p, bound.epsilon_r) > 0


@pytest.mark.parametrize(
    ("n", "d", "k"), [(1000, 10, 50), (3000, 31, 150), (100, 2, 7), (50, 3, 0), (40, 2, 40)]
)
def test_hypergeometric_bound_against_its_definition(n, d, k):
    ghost, total = 4 * n, 5 * n
    level = math.log(0.05 / 4) - d * math.log(math.e * total / d)
    marked = np.arange(k, min(total, k + ghost, 3 * n + k * 4) + 1)
    log_tail = np.logaddexp.reduce(hypergeom.logpmf(np.arange(k + 1)[:, None], total, marked, n))
    first = next(iter(marked[log_tail <= level]), k + ghost + 1)
    risks = {"train_error": k / n, "reject_risk": 0, "reject_cost": 0.2, "confidence": 0.9}
    bound = rb.vapnik_bound(n, d, 1, method="hypergeometric", **risks)
    assert k / n + bound.c_p == pytest.approx(max(1, first - 1 - k) / ghost)
    assert bound.c_p < rb.vapnik_bound(n, d, 1, **risks).c_p


@pytest.mark.parametrize(("features", "sizes"), [(2, [1, 1, 1]), (4, [2, 2]), (3, [1, 3])])
def test_dimension_against_exact_sauer_sums(features, sizes):
    parameters = (sum(sizes) - 1) * (features + 1)
    pairs = sum(a * b for i, a in enumerate(sizes) for b in sizes[:i])
    patterns = {n: sum(math.comb(n * pairs, i) for i in range(parameters + 1)) for n in range(400)}
    expected = max(n for n, most in patterns.items() if most >= 2**n)
    assert rb.classifier_vc_dimension(features, len(sizes), sizes) == expected


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"n": 0}, "n must.*got 0"),
        ({"n": 10.5}, "n must.*10.5"),
        ({"d_p": float("nan")}, "d_p.*nan"),
        ({"confidence": 95}, "confidence.*95"),
        ({"reject_cost": -1}, "reject_cost.*-1"),
        ({"reject_risk": -0.05}, "reject_risk=-0.05 cannot occur.*train_error=0.05"),
        ({"reject_risk": 0.2}, "cannot occur"),
        ({"reject_risk": -0.7, "n": 10**6, "n_validation": 10**6}, "negative"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        rb.vapnik_bound(**{"n": 1000, "d_p": 3, "d_r": 1, **RISKS, **change})
