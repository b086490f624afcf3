"""Each public result at a glance. `_common.display` finds a view here by its name."""

import lazy_loader

# Showing a model in a service must not load what the checks and experiments need.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
