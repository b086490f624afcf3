"""Every public function, class and method has a numpydoc docstring that names each parameter."""

import dataclasses
import inspect
import re
from functools import cached_property
from importlib import import_module

import pytest

PACKAGES = ("reject_geometry", "rejectbounds")


def is_ours(thing):
    return (getattr(thing, "__module__", None) or "").startswith(
        (*PACKAGES, "reject_geometry._common")
    )


def public_things(module):
    """Pairs of a dotted name and a function, class, method or property, public modules included."""
    for name in module.__all__:
        thing = getattr(module, name)
        path = f"{module.__name__}.{name}"
        if inspect.ismodule(thing):
            yield from public_things(thing)
        elif callable(thing) and is_ours(thing):
            yield path, thing
            if inspect.isclass(thing):
                yield from public_members(path, thing)


def public_members(path, cls):
    for name, member in inspect.getmembers(cls):
        # scikit-learn adds methods such as set_fit_request, whose module is its own.
        if not name.startswith("_") and callable(getter(member)) and is_ours(getter(member)):
            yield f"{path}.{name}", member


def getter(member):
    """The function behind a property, or else the member itself."""
    if isinstance(member, property):
        return member.fget
    return member.func if isinstance(member, cached_property) else member


def sections(docstring):
    """The text under each underlined heading."""
    _, *parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", docstring, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def entries(section):
    """The names on lines such as "d_p, d_r : int" that a type or a description follows."""
    lines = re.findall(r"^([\w*, ]+?)(?: : \S|\n +\S)", section, flags=re.MULTILINE)
    return {name.strip("* ") for line in lines if line[0] != " " for name in line.split(",")}


def faults(thing):
    """What a docstring lacks. A property needs only its sentence."""
    docstring = inspect.cleandoc(getter(thing).__doc__ or "")
    if not docstring:
        return ["a docstring"]
    if getter(thing) is not thing:
        return []
    found = sections(docstring)
    signature = inspect.signature(thing)
    named = entries(found.get("Parameters", ""))
    wanted = {name for name in signature.parameters if name != "self" and name[0] != "_"}
    lacking = [f"no entry for the unknown {name}" for name in sorted(named - wanted)]
    if dataclasses.is_dataclass(thing):
        named |= entries(found.get("Attributes", ""))
    lacking += [f"an entry for {name}" for name in sorted(wanted - named)]
    returns = not inspect.isclass(thing) and signature.return_annotation not in (None, "None")
    if returns and not (found.get("Returns") or found.get("Yields")):
        lacking.append("Returns")
    return lacking


PUBLIC = {
    name: thing
    for module in (*PACKAGES, "reject_geometry.symbolic")
    for name, thing in public_things(import_module(module))
}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_docstring_is_complete(name):
    assert faults(PUBLIC[name]) == []


def test_every_kind_of_public_name_is_found():
    names = "certify Certificate.accepts plots.regions worlds.World symbolic.deviation"
    assert {f"rejectbounds.{name}" for name in names.split()} <= PUBLIC.keys()
    assert "reject_geometry.GMLVQ.fit" in PUBLIC


COMPLETE = """Add.

Parameters
----------
a, b : int
    The terms.

Returns
-------
int
    Their sum.
"""


@pytest.mark.parametrize(
    ("docstring", "expected"),
    [
        (COMPLETE, []),
        (None, ["a docstring"]),
        (COMPLETE.replace("a, b", "a"), ["an entry for b"]),
        (COMPLETE.replace("a, b", "a, b, c"), ["no entry for the unknown c"]),
        (COMPLETE.replace("Returns", "Notes"), ["Returns"]),
        ("Add a and b.\n\nArgs:\n    a: one", ["an entry for a", "an entry for b", "Returns"]),
    ],
)
def test_a_planted_fault_is_found(docstring, expected):
    def add(a: int, b: int) -> int:
        return a + b

    add.__doc__ = docstring
    assert faults(add) == expected
