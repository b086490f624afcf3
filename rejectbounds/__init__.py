"""Risk guarantees for classifiers that may refuse to answer."""

import lazy_loader as _lazy_loader

from reject_geometry._common import __version__ as __version__

# The public names stand in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
