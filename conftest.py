"""Settings for the tests and the docstring examples alike."""

import os

# Set before numpy loads: the suite runs one process a core, and small products gain nothing.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("MPLBACKEND", "Agg")

from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")
