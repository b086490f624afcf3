"""The geometry paper's experiments on the breast cancer data, and the manual's pictures.

python benchmarks/paper_experiments.py [FOLDER]
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from common import print_table
from scipy.stats import spearmanr
from sklearn.datasets import load_breast_cancer
from sklearn.preprocessing import scale

import reject_geometry as rg
import rejectbounds as rb

THETA = 0.85  # that of the paper's Figure 2b; its Table 1 states none
THETA_WITHOUT_OMEGA = 0.45  # accepts about as many rows


def profile_rows(model, X):
    for use_omega in (True, False):
        theta = THETA if use_omega else THETA_WITHOUT_OMEGA
        profile = rg.feature_profile(model, X, theta, use_omega=use_omega)
        cells = []
        for shares in (profile.noise, profile.crossover):
            rejects = shares.borderline + shares.outlier
            cells += (
                f"{shares.borderline.mean():.1%} / {shares.outlier.mean():.1%}",
                f"{spearmanr(rejects, profile.relevance)[0]:.2f}",
            )
        yield "with Ω" if use_omega else "without Ω", profile.n_accepted, *cells


def draw(model, X, names, folder):
    _, (left, right) = plt.subplots(1, 2, figsize=(10.5, 3.9), layout="constrained")
    rows, labels = rb.worlds.several_classes().sample(250)
    rb.plots.regions(rg.regions(rg.GMLVQ().fit(rows, labels).model_, 0.5, rows, labels), ax=left)
    rng = np.random.default_rng(0)
    score = rng.random(2000)
    scored = {
        "y_true": rng.random(2000) < 0.4 * (1 - score) ** 3,
        "scores": score,
        "y_pred": np.zeros(2000, bool),
    }
    curve, certificate = rb.risk_coverage_curve(**scored), rb.certify(**scored, max_error=0.05)
    rb.plots.risk_coverage(curve, certificate, ax=right)
    plt.savefig(folder / "overview.png", dpi=110)
    rb.plots.feature_profile(rg.feature_profile(model, X, THETA), feature_names=names)
    plt.savefig(folder / "feature-profile.png", dpi=100)


def main(folder=None):
    data = load_breast_cancer()
    X = scale(data.data)
    model = rg.GMLVQ(random_state=0).fit(X, data.target).model_
    print(model.explain(X, THETA).counts, rg.perturbation_table(model, X, THETA), "", sep="\n")
    header = "Rows accepted", "Noise", "Rank correlation", "Crossover", "Rank correlation"
    print_table(("", *header), profile_rows(model, X))
    if folder is not None:
        draw(model, X, data.feature_names, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
