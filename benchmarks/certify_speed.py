"""The first call of `certify` beside MAPIE's, and its growth to 10 million rows. Needs mapie.

python benchmarks/certify_speed.py
"""

import json
import subprocess
import sys
import tracemalloc
from functools import partial

import numpy as np
import peers
from common import print_table, seconds

import rejectbounds as rb

GOALS = {"max_error": 0.05, "reject_cost": 0.2, "max_reject": 0.2}
PROCESSES = 7


def first_call(name, n):
    """Seconds, and then the peak bytes of a second call."""
    u, chance = np.random.default_rng(0).random((2, int(n)))
    score, wrong, y_pred = 1 - u, chance < 0.4 * u**2, np.zeros(len(u), int)
    call = partial(peers.mapie, score, wrong, GOALS["max_error"])
    if name != "MAPIE":
        call = partial(rb.certify, wrong.astype(int), score, y_pred=y_pred, **{name: GOALS[name]})
    took = seconds(call)
    tracemalloc.start()
    call()
    print(json.dumps([took, tracemalloc.get_traced_memory()[1]]))


def in_new_processes(name, n):
    command = [sys.executable, __file__, name, str(n)]
    return np.min([json.loads(subprocess.check_output(command)) for _ in range(PROCESSES)], axis=0)


def rows():
    peer = in_new_processes("MAPIE", 10**5)[0]
    yield "MAPIE", f"{peer * 1e3:.0f} ms", *[""] * 5
    for name in GOALS:
        (first, _), (million, _), (ten, peak) = (in_new_processes(name, 10**p) for p in (5, 6, 7))
        growth = f"{million:.2f} s", f"{ten:.2f} s", f"{ten / million:.1f}", f"{peak / 1e9:.2f} GB"
        yield name, f"{first * 1e3:.0f} ms", f"{peer / first:.1f}", *growth


if __name__ == "__main__":
    if sys.argv[1:]:
        first_call(*sys.argv[1:])
    else:
        header = "", "100,000 rows", "Times faster", "1 million", "10 million", "Ratio", "Memory"
        print_table(header, rows())
