"""The claims. Each module here that has a ``CLAIM`` is one, found by its file."""

import importlib
import pkgutil

from ._cutoff_claim import CutoffClaim
from ._threshold_claim import ThresholdClaim

_modules = [
    importlib.import_module(f"{__name__}.{module.name}")
    for module in pkgutil.iter_modules(__path__)
    if not module.name.startswith("_")
]
_found: list[type[ThresholdClaim]] = [
    module.CLAIM for module in _modules if hasattr(module, "CLAIM")
]
# In the order in which they are solved.
CLAIMS = {claim.name: claim for claim in sorted(_found, key=lambda claim: claim.picks_threshold)}
_of_cutoffs: list[type[CutoffClaim]] = [
    claim for module in _modules for claim in getattr(module, "CLAIMS", ())
]
CUTOFF_CLAIMS = {it.name: it for it in sorted(_of_cutoffs, key=lambda claim: claim.position)}
