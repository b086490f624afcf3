"""The rejector families. Each module here that has a ``FAMILY`` is one, found by its file."""

import importlib
import pkgutil

from reject_geometry._common.checks import one_of

from ._family import Family

_found: list[Family] = [
    importlib.import_module(f"{__name__}.{module.name}").FAMILY
    for module in pkgutil.iter_modules(__path__)
    if not module.name.startswith("_")
]
# Simplest first, which is how ties between families are settled.
KNOWN = {family.name: family for family in sorted(_found, key=lambda f: f.vc_dimension(2))}
# Those that suit any classifier, which "auto", the audit and a study all try.
FAMILIES = {name: family for name, family in KNOWN.items() if not family.by_prototype}


def family_named(name: str) -> Family:
    return KNOWN[one_of("family", name, KNOWN)]
