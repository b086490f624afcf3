"""How often the checks on a model's rows stop honest tables, and how often they catch mistakes."""

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.dummy import DummyClassifier

import rejectbounds as rb

RUNS = 20
SIZES = (30, 300, 3000)
SHAPES = {
    "continuous": lambda rng, n: rng.normal(size=(n, 4)),
    "rounded": lambda rng, n: rng.normal(size=(n, 2)).round(1),
    "binary": lambda rng, n: rng.integers(2, size=(n, 8)),
    "counts": lambda rng, n: rng.poisson([1, 5, 40], size=(n, 3)),
    "saturated": lambda rng, n: rng.normal(size=(n, 2)).clip(0, 0.5),
    "sorted": lambda rng, n: np.sort(rng.integers(18, 90, size=(n, 1)), axis=0),
    "constant": lambda rng, n: np.zeros((n, 1)),
}
MISTAKES = {
    "pasted twice": lambda rng, n: np.tile(np.arange(n // 2), 2),
    "a quarter given twice": lambda rng, n: np.r_[: n - n // 5, : n // 5],
}


def stops(call, *arguments):
    try:
        call(*arguments)
    except rb.FindingError:
        return True
    return False


def fit(X, y):
    rb.RejectClassifier(DummyClassifier(), reject_cost=0.9).fit(pd.DataFrame(X), y)


def report(name, kind, results):
    print(f"| {name} | {kind} | {sum(results)} of {len(results)} |")


def main():
    rng = np.random.default_rng(0)
    print("| Table | Is | Stopped |\n|---|---|---|")
    for name, draw in SHAPES.items():
        tables = [(draw(rng, n), rng.permutation(n) % 2) for n in SIZES for _ in range(RUNS)]
        report(name, "honest", [stops(fit, *table) for table in tables])
    loads = (
        datasets.load_iris,
        datasets.load_wine,
        datasets.load_breast_cancer,
        datasets.load_digits,
    )
    report("scikit-learn's", "honest", [stops(fit, *load(return_X_y=True)) for load in loads])
    for name, rows_of in MISTAKES.items():
        for n in SIZES:
            rows = rows_of(rng, n)
            tables = [(rng.normal(size=(n, 4))[rows], rows % 2) for _ in range(RUNS)]
            report(f"{name}, {n:,} rows", "a mistake", [stops(fit, *table) for table in tables])

    def with_gaps(n, share):
        y = rng.integers(2, size=n)
        X = rng.normal(3 * y[:, None], size=(n, 3))
        X[rng.random(n) < share, 0] = np.nan
        return X, y

    for share in (0, 0.05, 0.4):
        model = rb.study(*with_gaps(400, share)).model
        for later, kind in ((share, "honest"), (1, "a mistake")):
            batches = [with_gaps(n, later)[0] for n in SIZES for _ in range(RUNS)]
            name = f"gaps in {share:.0%} of the study's rows and {later:.0%} of new ones"
            report(name, kind, [stops(model.explain, batch) for batch in batches])


if __name__ == "__main__":
    main()
