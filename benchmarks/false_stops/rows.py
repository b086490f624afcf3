"""How often the checks "copies", "repeats" and "counts" stop honest tables, and faulty ones.

Usage: python benchmarks/false_stops/rows.py [FOLDER]. The folder may hold real scores, as
NAME_probs.npy with NAME_labels.npy, and real features, as NAME.npz with X and y.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.special import expit
from sklearn import datasets

from rejectbounds._core.checks.copies import copies
from rejectbounds._core.checks.counts import counts
from rejectbounds._core.checks.repeats import repeats

SIZES = {12: 100, 30: 100, 100: 60, 400: 40, 2000: 15, 20_000: 2}  # and trials at each
rng = np.random.default_rng(0)

SCALES = {
    "continuous": lambda z: z,
    "3 decimals": lambda z: expit(z).round(3),
    "2 decimals": lambda z: expit(z).round(2),
    "points": lambda z: (3 * z).round(),
    "skewed, 1 decimal": lambda z: np.exp(z).round(1),
    "saturated": lambda z: expit(12 * z).astype(np.float32).astype(float),
    "leaves of a tree": lambda z: np.sin((8 * z).round()),
    "ranks": lambda z: z.argsort().argsort() * 1.0,
    "percentiles": lambda z: z.argsort().argsort() * 100 // len(z) * 1.0,
}


def sample(n):
    y = rng.random(n) < rng.choice([0, 0.03, 0.3, 0.5])
    return y, rng.normal(size=n) + rng.choice([0, 1.5, 6]) * (y - 0.5)


def text(prefix, codes):
    return np.array([f"{prefix}{it}" for it in codes], object)


def with_effect(codes, z):
    """Each value moves the score, with a tenth of the variance."""
    return codes, z + rng.normal(size=codes.max() + 1)[codes] / 3


def common_and_rare(n):
    return np.minimum(rng.zipf(1.3, n), 300)


# Each gives a column and the score. The rows may be sorted by the outcome or the score.
HONEST = {
    "site": lambda n, z: with_effect(rng.integers(30, size=n), z),
    "site, in blocks": lambda n, z: with_effect(np.sort(rng.integers(30, size=n)), z),
    "category": lambda n, z: with_effect(common_and_rare(n), z),
    "fold": lambda n, z: (text("Fold", np.arange(n) % 20), z),
    "age": lambda n, z: ((55 + 8 * z + rng.normal(0, 4, n)).astype(int), z),
    "lab value": lambda n, z: (np.exp(4 + z / 2 + rng.normal(0, 0.05, n)).round(), z),
    "score in points": lambda n, z: ((20 * z).round(), z),
    "date": lambda n, z: ((np.datetime64("2020-01-01") + np.arange(n) // 4).astype(str), z),
    "batch of 8": lambda n, z: (text("B", np.arange(n) // 8), z),
    "batch, any name": lambda n, z: (text("B", rng.permutation(n)[np.arange(n) // 5]), z),
    "matched pair": lambda n, z: (np.arange(n) % (n // 2), z),
}


def honest_column(n, make):
    y, z = sample(n)
    order = [np.arange(n), np.argsort(y, kind="stable"), np.argsort(z)][rng.integers(3)]
    if make is HONEST["site, in blocks"]:  # sites that part the scores would be true clusters
        order = np.argsort(y, kind="stable") if rng.random() < 0.5 else np.arange(n)
    column, z = make(n, z[order])
    return repeats({"x": column}, y[order], score=z)


def patients(n, sizes, shuffle=False, same_outcome=True, noise=0.3):
    who = np.repeat(np.arange(n), sizes(n))[:n]
    who = rng.permutation(who) if shuffle else who
    y = (rng.random(n) < 0.4)[who if same_outcome else np.arange(n)]
    z = rng.normal(size=n)[who] + noise * rng.normal(size=n)
    return repeats({"x": who}, y, score=z)


def uneven(n):
    return rng.geometric(0.35, n)


def scaled(n, scale):
    y, z = sample(n)
    return scale(z), y


def pasted(n, scale, rows):
    score, y = scaled(n, scale)
    return copies(score[rows], y[rows])


def with_integers(n, scale, name):
    score, y = scaled(n, scale)
    return counts({"sex": rng.integers(2, size=n), name: rng.integers(1, 90, n)}, y, score)


def tabulated(n, name, steps):
    y = rng.random(n) < 0.4
    score = (steps * (rng.normal(size=n) + y)).round()
    cells, count = np.unique(np.column_stack([score, y]), axis=0, return_counts=True)
    return counts({name: count}, cells[:, 1], cells[:, 0])


def show(title, trial):
    shares = [f"{sum(bool(trial(n)) for _ in range(k))}/{k}" for n, k in SIZES.items()]
    print(f"{title:44}" + "".join(f"{it:>9}" for it in shares))


def real_tables(folder):
    for name in ("iris", "wine", "breast_cancer", "digits", "diabetes"):
        options = {"scaled": False} if name == "diabetes" else {}
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True, **options)
        yield name, X, y > 140 if name == "diabetes" else y
    for path in sorted(folder.glob("*.npz")) if folder else ():
        yield path.stem, np.load(path)["X"], np.load(path)["y"]
    for path in sorted(folder.glob("*_probs.npy")) if folder else ():
        top = np.load(path).max(axis=1).astype(float)
        X = np.column_stack([top, *(top.round(digits) for digits in (1, 2, 3, 4))])
        yield path.stem, X, np.load(str(path).replace("_probs", "_labels"))


def show_real(name, X, y):
    """Each column in turn is the score, with all the others beside it."""
    columns = {f"x{i}": values for i, values in enumerate(X.T)}
    found = [repeats(columns, y)]
    for used, score in columns.items():
        others = {key: values for key, values in columns.items() if key != used}
        found += [copies(score, y), counts(others, y, score), repeats(others, y, score=score)]
    stops = [it.check for it in found if it]
    print(f"{name:44}{len(stops)}/{len(found)}", *sorted(set(stops)))


def main():
    print(f"{'Honest tables stopped, by rows':44}" + "".join(f"{n:>9,}" for n in SIZES))
    for name, scale in SCALES.items():
        show(f"copies: {name}", lambda n, it=scale: copies(*scaled(n, it)))
    for name, make in HONEST.items():
        show(f"repeats: {name}", lambda n, it=make: honest_column(n, it))
    for name, scale in SCALES.items():
        show(f"counts: {name}", lambda n, it=scale: with_integers(n, it, "age"))
    show("counts: points, a column 'count'", lambda n: with_integers(n, SCALES["points"], "count"))
    print("\nReal tables stopped")
    for table in real_tables(Path(sys.argv[1]) if sys.argv[1:] else None):
        show_real(*table)
    print("\nFaulty tables stopped")
    for name in ("continuous", "3 decimals", "2 decimals", "points"):
        scale = SCALES[name]
        show(f"copies: twice, {name}", lambda n, it=scale: pasted(n, it, np.arange(2 * n) % n))
    same = SCALES["continuous"]
    show("copies: a third again", lambda n: pasted(n, same, np.arange(n + n // 3) % n))
    show(
        "copies: 1 to 3 times", lambda n: pasted(n, same, np.repeat(range(n), np.arange(n) % 3 + 1))
    )
    show("repeats: 4 visits", lambda n: patients(n, lambda _: 4))
    show("repeats: uneven, shuffled", lambda n: patients(n, uneven, shuffle=True))
    show("repeats: outcome varies", lambda n: patients(n, uneven, same_outcome=False))
    show("repeats: outcome varies, noisy", lambda n: patients(n, lambda _: 4, False, False, 0.7))
    for name in ("count", "x"):
        for steps in (1, 10):
            title = f"counts: column {name!r}, {steps} steps a deviation"
            show(title, lambda n, it=(name, steps): tabulated(n, *it))


if __name__ == "__main__":
    main()
