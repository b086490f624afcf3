import subprocess
import sys

import pytest
import sympy as sp

import rejectbounds as rb
from rejectbounds import symbolic as sym

SIZES = [(10_000, 31, 1, 0.95), (100_000, 31, 10, 0.9), (569, 4, 2, 0.99)]


def setting(n, d_p, d_r, confidence):
    return {sym.n: n, sym.d_p: d_p, sym.d_r: d_r, sym.eta: (1 - confidence) / 2}


@pytest.mark.parametrize("n, d_p, d_r, confidence", SIZES)
def test_the_terms_of_the_bound(n, d_p, d_r, confidence):
    risks = {"train_error": 0.05, "reject_risk": -0.01, "reject_cost": 0.2}
    bound = rb.vapnik_bound(n, d_p, d_r, confidence=confidence, **risks)
    for derived, risk, twins in (
        (sym.epsilon_p(), 0.05, (bound.epsilon_p, bound.c_p)),
        (sym.epsilon_r(), -0.01 + 1 - 0.2, (bound.epsilon_r, bound.c_r)),
    ):
        epsilon = float(derived.subs(setting(n, d_p, d_r, confidence)))
        deviation = float(sym.deviation().subs({sym.epsilon: epsilon, sym.empirical_risk: risk}))
        assert (epsilon, deviation) == pytest.approx(twins, rel=1e-12)


def test_the_deviation_is_equation_12():
    printed = sym.epsilon / 2 * (1 + sp.sqrt(1 + 4 * sym.empirical_risk / sym.epsilon))
    assert sp.simplify(sym.deviation() - printed) == 0


@pytest.mark.parametrize("n, d_p, d_r, confidence", SIZES)
def test_the_split_condition_has_its_root_at_kappa_zero(n, d_p, d_r, confidence):
    condition = sym.split_condition().subs(setting(n, d_p, d_r, confidence))
    root = sp.nsolve(condition, sym.kappa, (0.1, 0.95), solver="bisect")
    assert float(root) == pytest.approx(rb.optimal_split(n, d_p, d_r, confidence=confidence).kappa)


@pytest.mark.parametrize("a, b, c", [(0, 1, 0.2), (1, 9, 1), (2.5, 7, -1)])
def test_chows_costs(a, b, c):
    values, costs = (
        {sym.a: a, sym.b: b, sym.c: c},
        {"gain": a, "error_cost": b, "cost_of_reject": c},
    )
    assert float(sym.chow_threshold().subs(values)) == pytest.approx(rb.chow_threshold(**costs))
    assert float(sym.chow_reject_cost().subs(values)) == pytest.approx(rb.chow_reject_cost(**costs))


@pytest.mark.parametrize("hits", range(9))
def test_chows_rule_says_when_rejecting_pays(hits):
    truth = [1] * hits + [0] * (8 - hits)
    pays = rb.risks(truth, [1] * 8, [False] * 8, reject_cost=0.25).reject_risk <= 0
    assert bool(sym.chow_rule().subs({sym.p: hits / 8, sym.gamma: 0.25})) == pays


def test_the_bounds_do_not_load_the_geometry():
    code = "import sys, rejectbounds.symbolic; sys.exit('reject_geometry._model' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
