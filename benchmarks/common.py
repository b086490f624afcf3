"""What the benchmarks share. Import it first: it limits numpy to one thread."""

import os
import time

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"


def seconds(call, repeats=1):
    """The least wall time of some calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def print_table(header, rows):
    """As Markdown, each row as soon as it is ready."""
    print_row(header)
    print_row(["---"] * len(header))
    for row in rows:
        print_row(row)
    print()


def print_row(cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
