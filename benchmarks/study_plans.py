"""How often a study of the size from `plan_study` succeeds, and how that size compares to the need.

python benchmarks/study_plans.py [PILOTS]

The studies are real fits of `RejectClassifier` on fresh rows. The need is the size at which 90% of
them succeed. The planner's margins were set on other worlds and seeds.
"""

import sys
import time
import warnings

import numpy as np
from common import print_table
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rejectbounds as rb
from reject_geometry import GMLVQ
from rejectbounds._planning.quantal import size_by_trials
from rejectbounds.worlds import multimodal, named, several_classes, two_gaussians

PILOT_ROWS, POWER = 400, 0.9
STUDIES = 10  # for each plan
TRIALS = 150  # in the search for the need
CASES = {
    "two classes, GMLVQ": (
        two_gaussians(6, separation=2.8),
        make_pipeline(StandardScaler(), GMLVQ()),
        {"max_error": 0.05, "max_reject": 0.35},
    ),
    "25% ill, LDA": (
        two_gaussians(8, separation=2.2, prior=0.25),
        LinearDiscriminantAnalysis(),
        {"min_sensitivity": 0.9, "min_specificity": 0.9, "max_reject": 0.35, "positive": 1},
    ),
    "outliers, naive Bayes": (
        named("outliers"),
        GaussianNB(),
        {"max_error": 0.12, "max_reject": 0.3},
    ),
    "multimodal, 9 neighbours": (
        multimodal(),
        KNeighborsClassifier(9),
        {"max_error": 0.06, "max_reject": 0.4},
    ),
    "four classes, logistic": (several_classes(4), LogisticRegression(), {"max_error": 0.03}),
    "weak signal, logistic": (
        two_gaussians(3, separation=2),
        LogisticRegression(),
        {"reject_cost": 0.2, "max_risk": 0.15},
    ),
}


def measured(world, learner, claims, pilots, rng):
    """For each pilot: its plan over the need, its studies' success, and if its range is right."""
    arguments = {name: value for name, value in claims.items() if name != "max_risk"}
    model = rb.RejectClassifier(learner, **arguments, random_state=0)

    def succeeds(n):
        certificate = model.fit(*world.sample(max(n, 60), rng)).certificate_
        return certificate.all_certified and certificate.bound <= claims.get("max_risk", 1)

    need = size_by_trials(succeeds, POWER, TRIALS)
    results = []
    for _ in range(pilots):
        start = time.process_time()
        plan = rb.plan_study(*world.sample(PILOT_ROWS, rng), learner, power=POWER, **claims)
        seconds = time.process_time() - start
        success = np.mean([succeeds(plan.n) for _ in range(STUDIES)]) if plan.n else np.nan
        low, high = plan.n_range or (np.inf, None)
        is_covered = low <= need <= (high or np.inf)
        results.append([(plan.n or np.inf) / need, success, is_covered, seconds])
    return need, np.array(results)


def summary(results):
    ratio, success, is_covered, seconds = results.T
    planned = success[np.isfinite(success)]
    return [
        f"{len(planned)} of {len(results)}",
        f"{planned.mean():.0%} ± {100 * planned.std(ddof=1) / np.sqrt(len(planned)):.0f}",
        f"{np.median(ratio):.2f}",
        f"{is_covered.mean():.0%}",
        f"{np.median(seconds):.1f}",
    ]


def rows(pilots):
    everything = []
    for seed, (name, (world, learner, claims)) in enumerate(CASES.items(), start=100):
        need, results = measured(world, learner, claims, pilots, np.random.default_rng(seed))
        everything.append(results)
        asked = ", ".join(f"{key}={value}" for key, value in claims.items() if key != "positive")
        yield [name, asked, f"{need:,}", *summary(results)]
    yield ["all", "", "", *summary(np.concatenate(everything))]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    header = ["World, learner", "Claims", "Need", "Pilots with a size", "Studies that succeed"]
    header += ["Median plan ÷ need", "Range holds the need", "CPU seconds a plan"]
    print_table(header, rows(int(sys.argv[1]) if len(sys.argv) > 1 else 15))
