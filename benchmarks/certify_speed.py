"""The first call of `certify` beside MAPIE's, and its growth to 10 million rows. Needs mapie.

python benchmarks/certify_speed.py [peer]

With `peer`, only the comparison on 100,000 rows. Times are processor time.
"""

import json
import subprocess
import sys
import time
import tracemalloc
from functools import partial

import numpy as np
import peers
from common import print_table, seconds

import rejectbounds as rb

GOALS = {"max_error": 0.05, "reject_cost": 0.2, "max_reject": 0.2}
PROCESSES = 5


def first_call(name, n):
    """Its seconds, the least of later calls, and their peak bytes."""
    u, chance = np.random.default_rng(0).random((2, int(n)))
    score, wrong, y_pred = 1 - u, chance < 0.4 * u**2, np.zeros(len(u), int)
    call = partial(peers.mapie, score, wrong, GOALS["max_error"])
    if name != "MAPIE":
        call = partial(rb.certify, wrong.astype(int), score, y_pred=y_pred, **{name: GOALS[name]})
    first, later = seconds(call, 1, time.process_time), seconds(call, 2, time.process_time)
    tracemalloc.start()
    call()
    print(json.dumps([first, later, tracemalloc.get_traced_memory()[1]]))


def in_new_processes(name, n):
    command = [sys.executable, __file__, name, str(n)]
    return np.min([json.loads(subprocess.check_output(command)) for _ in range(PROCESSES)], axis=0)


def beside_peer():
    times = {name: in_new_processes(name, 10**5)[:2] for name in ("MAPIE", *GOALS)}
    for name, (first, later) in times.items():
        of_first, of_later = (f"{it:.1f}" for it in times["MAPIE"] / (first, later))
        yield name, f"{first * 1e3:.1f} ms", of_first, f"{later * 1e3:.1f} ms", of_later


def growth(name):
    (million, _, _), (ten, _, peak) = (in_new_processes(name, 10**p) for p in (6, 7))
    return name, f"{million:.2f} s", f"{ten:.2f} s", f"{ten / million:.1f}", f"{peak / 1e9:.2f} GB"


if __name__ == "__main__":
    if sys.argv[2:]:
        first_call(*sys.argv[1:])
        sys.exit()
    print_table(("", "First call", "Times faster", "Later calls", "Times faster"), beside_peer())
    if sys.argv[1:] != ["peer"]:
        print_table(("", "1 million", "10 million", "Ratio", "Memory"), map(growth, GOALS))
