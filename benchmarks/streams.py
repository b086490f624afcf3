"""Labels that the sequential test needs, and the delay of the alarm beside MAPIE's monitor.

python benchmarks/streams.py [speed]

With `speed`, only the time of an update.
"""

import math
import sys
import time
import timeit

import numpy as np
from common import print_table
from mapie.exchangeability_testing import RiskMonitoring
from scipy.special import rel_entr

import rejectbounds as rb
from rejectbounds._stats.sequential import confirming_errors, refuting_errors

DELTA = 0.05
REPEATS = 400
MAPIE_REPEATS = 5
# The cap, the rate in the quiet time and after it, and the quiet labels.
CHANGES = [(0.02, 0.01, 0.05, quiet) for quiet in (0, 1000, 10_000)]
OTHER_CHANGES = [(0.1, 0.05, 0.15, 1000), (0.005, 0.002, 0.03, 1000), (0.3, 0.25, 0.5, 1000)]


def limit(rate, cap):
    return -math.log(DELTA) / (rel_entr(rate, cap) + rel_entr(1 - rate, 1 - cap))


def mean_labels(rate, cap):
    """Until either verdict, from the exact law of the errors."""
    labels = np.arange(1, int(40 * limit(rate, cap)))
    confirming = confirming_errors(labels, cap, DELTA)
    refuting = refuting_errors(labels, cap, DELTA)
    going_on = np.zeros(refuting.max() + 1)
    going_on[0] = 1
    total = 0
    for most, fewest in zip(confirming, refuting, strict=True):
        total += going_on.sum()
        going_on = going_on * (1 - rate) + np.roll(going_on, 1) * rate
        going_on[: most + 1] = 0
        going_on[fewest:] = 0
    return total


def labels_row(cap, rate):
    mean = mean_labels(rate, cap)
    return cap, rate, f"{mean:,.0f}", f"{limit(rate, cap):,.0f}", f"{mean / limit(rate, cap):.2f}"


def certificate_for(cap):
    return rb.certify(scores=np.ones(5000), correct=np.ones(5000, bool), max_error=cap)


def stream(before, after, quiet, n_after, seed):
    rates = np.repeat([before, after], [quiet, n_after])
    return np.random.default_rng(seed).random(len(rates)) < rates


def our_delays(cap, before, after, quiet):
    """Of the runs with no alarm before the change, and how far off its estimate was."""
    certificate = certificate_for(cap)
    runs = []
    for seed in range(REPEATS):
        wrong = stream(before, after, quiet, int(25 * limit(after, cap)), seed)
        monitor = rb.Monitor(certificate).update(scores=np.ones(len(wrong)), correct=~wrong)
        runs.append((monitor.alarm_at - quiet, abs(monitor.change_at - quiet)))
    return np.array([run for run in runs if run[0] > 0]).T


def mapie_delay(cap, before, after, quiet, seed):
    """A run with no alarm counts as one at its end, in MAPIE's favour."""
    wrong = stream(before, after, quiet, 3000 + quiet // 2, seed).astype(int)
    # It halves its level, for a threshold that it need not estimate here.
    monitor = RiskMonitoring("accuracy", test_level=2 * DELTA, threshold=cap, warn=False)
    monitor.update(wrong, np.zeros_like(wrong))
    is_above = monitor.online_risk_lower_bound_sequence_history > cap
    return (is_above.argmax() + 1 if is_above.any() else len(wrong)) - quiet


def delay_row(cap, before, after, quiet):
    delays, misplaced = our_delays(cap, before, after, quiet)
    error = delays.std() / math.sqrt(len(delays))
    ours = f"{delays.mean():,.0f} ± {error:.0f}", f"{np.median(misplaced):.0f}"
    row = cap, f"{before} to {after}", f"{quiet:,}", f"{limit(after, cap):,.0f}", *ours
    if (cap, before, after, quiet) not in CHANGES:
        return *row, "", ""
    theirs = np.mean([mapie_delay(cap, before, after, quiet, it) for it in range(MAPIE_REPEATS)])
    return *row, f"{theirs:,.0f}", f"{delays.mean() / theirs:.2f}"


def seconds(call, repeats, calls=1):
    """The least of some means of processor time. A mean counts the work that only some calls do."""
    return min(timeit.repeat(call, timer=time.process_time, repeat=repeats, number=calls)) / calls


def speed_row(n_before):
    certificate = certificate_for(0.02)
    monitor = rb.Monitor(certificate)
    monitor.update(scores=np.ones(n_before), correct=~stream(0.01, 0, n_before, 0, 0))
    batches = iter([~stream(0.01, 0, 100_000, 0, seed) for seed in (1, 2, 3)])
    calls = (
        lambda: monitor.update(scores=[1.0], correct=[True]),
        lambda: monitor.update(scores=[1.0], correct=[True]).alarm,
        lambda: certificate.accepts([1.0]),
    )
    in_turns = [[seconds(call, 1, 200) for call in calls] for _ in range(10)]
    one, looking, deciding = np.min(in_turns, axis=0)
    many = seconds(lambda: monitor.update(scores=np.ones(100_000), correct=next(batches)), 3)
    ratios = f"{one / deciding:.1f}", f"{looking / deciding:.1f}"
    return f"{n_before:,}", f"{1000 * one:.2f} ms", *ratios, f"{1000 * many:.0f} ms"


def print_delays():
    worlds = [(0.02, 0.002), (0.02, 0.01), (0.02, 0.014), (0.1, 0.03), (0.3, 0.15)]
    print_table(
        ["Cap", "True error", "Mean labels", "Limit", "Ratio"], (labels_row(*it) for it in worlds)
    )
    header = ["Cap", "Error", "Quiet labels", "Limit", "Mean delay", "Start missed by"]
    print_table([*header, "MAPIE", "Ratio"], (delay_row(*it) for it in CHANGES + OTHER_CHANGES))


if __name__ == "__main__":
    if sys.argv[1:] != ["speed"]:
        print_delays()
    header = ["Rows read before", "One row", "Times deciding it", "With a look at the alarm"]
    print_table([*header, "100,000 rows"], map(speed_row, [1000, 10**6]))
