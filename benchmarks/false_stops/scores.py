"""How often the check "scores" stops honest batches, and how often it catches other kinds."""

import itertools
import warnings

import numpy as np
from scipy.special import expit

import rejectbounds as rb

warnings.simplefilter("ignore")
RNG = np.random.default_rng(0)
BATCHES = (1, 2, 10, 50, 1000)

# From the logit of class 1, what `certify` and `accepts` are given.
KINDS = {
    "one probability": lambda z: (expit(z), None),
    "rounded probability": lambda z: (expit(z).round(1), None),
    "saturated probability": lambda z: (expit(8 * z).astype(np.float32), None),
    "both probabilities": lambda z: (np.column_stack([expit(-z), expit(z)]), None),
    "logits": lambda z: (np.column_stack([-z, z]), None),
    "top probability": lambda z: (expit(abs(z)), 1 * (z > 0)),
    "log-probability": lambda z: (np.log(expit(abs(z))), 1 * (z > 0)),
    "percentage": lambda z: (100 * expit(abs(z)), 1 * (z > 0)),
    "votes of five": lambda z: (np.round(5 * expit(abs(z))), 1 * (z > 0)),
    "distance to the border": lambda z: (abs(z) / 4, 1 * (z > 0)),
}
MISTAKES = [
    ("one probability", lambda z: (expit(abs(z)), None)),
    ("one probability", lambda z: (1.0 * (z > 0), None)),
    ("log-probability", KINDS["top probability"]),
    ("top probability", KINDS["log-probability"]),
    ("percentage", KINDS["top probability"]),
    ("logits", KINDS["top probability"]),
]


def drawn(n, prevalence, separation):
    y = 1 * (RNG.random(n) < prevalence)
    return y, 2 * (RNG.normal(size=n) + separation * (2 * y - 1))


def certified(kind, n, prevalence, separation):
    y, z = drawn(n, prevalence, separation)
    scores, y_pred = KINDS[kind](z)
    return rb.certify(y, scores, y_pred=y_pred, classes=[0, 1], max_reject=0.3, overrule="copies")


def is_stopped(certificate, served):
    try:
        certificate.accepts(*served)
    except ValueError:
        return True
    return False


print("Honest batches that were stopped: of one class, of the other, or mixed")
for kind, scored in KINDS.items():
    stops = []
    for n, prevalence, separation in itertools.product((100, 3000), (0.1, 0.5), (0.5, 1.5, 3)):
        for _ in range(5):
            certificate = certified(kind, n, prevalence, separation)
            for size, share, _ in itertools.product(BATCHES, (0, prevalence, 1), range(4)):
                stops.append(is_stopped(certificate, scored(drawn(size, share, separation)[1])))
    print(f"  {kind:24} {sum(stops)} of {len(stops):,}")

print("Batches of another kind that were stopped, by their size", BATCHES)
for kind, mistaken in MISTAKES:
    certificates = [certified(kind, 1000, 0.5, 1) for _ in range(40)]
    caught = [
        np.mean([is_stopped(it, mistaken(drawn(size, 0.5, 1)[1])) for it in certificates])
        for size in BATCHES
    ]
    print(f"  {kind:24}", *(f"{share:5.0%}" for share in caught))
