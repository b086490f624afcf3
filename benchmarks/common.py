"""What the benchmarks share. Importing it limits the numerical libraries to one thread."""

import os
import time
import warnings

from threadpoolctl import threadpool_limits

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for those loaded later
threadpool_limits(1)
warnings.filterwarnings("ignore", "The rule almost never finds")  # worlds with one prediction


def seconds(call, repeats=1, clock=time.perf_counter):
    """The least time of some calls, by default on the wall clock."""
    times = []
    for _ in range(repeats):
        start = clock()
        call()
        times.append(clock() - start)
    return min(times)


def print_table(header, rows):
    """As Markdown, each row as soon as it is ready."""
    _print_row(header)
    _print_row(["---"] * len(header))
    for row in rows:
        _print_row(row)
    print()


def _print_row(cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
