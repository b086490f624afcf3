"""Settings for the tests and the docstring examples alike."""

import gc
import os

# Set before numpy loads: the suite runs one process a core, and small products gain nothing.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("MPLBACKEND", "Agg")

from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The notebooks take longest. Run last, they would leave the other processes idle."""
    items.sort(key=lambda item: item.path.name != "test_notebooks.py")


def pytest_collection_finish():
    """What is loaded by now stays, so the garbage collector need not walk it again and again."""
    gc.freeze()
