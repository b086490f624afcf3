"""The claims. Each module here is imported, which makes the claims in it known by their names."""

import importlib
import pkgutil

from ._cutoff_claim import CutoffClaim
from ._threshold_claim import ThresholdClaim

CLAIMS: dict[str, type[ThresholdClaim]] = ThresholdClaim.known
CUTOFF_CLAIMS: dict[str, type[CutoffClaim]] = CutoffClaim.known

for _module in pkgutil.iter_modules(__path__):
    if not _module.name.startswith("_"):
        importlib.import_module(f"{__name__}.{_module.name}")
