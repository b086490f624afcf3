"""Every public function, class and method passes numpydoc's validation."""

import dataclasses
import inspect
from functools import cached_property
from importlib import import_module

import pytest
from numpydoc.docscrape import get_doc_object
from numpydoc.validate import Validator, validate

PACKAGES = ("reject_geometry", "rejectbounds")
# https://numpydoc.readthedocs.io/en/latest/validation.html#built-in-validation-checks
CHECKS = {
    *("GL06", "GL07", "GL08"),  # a docstring, with known sections in their order
    "SS01",  # a sentence first, which a dataclass's own stand-in lacks
    *("PR01", "PR02", "PR07", "PR10"),  # every parameter and no other, each with a description
    *("RT01", "YD01"),  # what comes back
}


def is_ours(thing):
    return (getattr(thing, "__module__", None) or "").startswith(PACKAGES)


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


class FieldsAsAttributes(Validator):
    """A result is not made by its user, so a dataclass may describe its fields as attributes."""

    def __init__(self, obj_name):
        super().__init__(get_doc_object(obj_name))

    @property
    def signature_parameters(self):
        names = [name for name in super().signature_parameters if not name.startswith("_")]
        if not dataclasses.is_dataclass(self.obj):
            return tuple(names)
        described = [entry.name.split(", ") for entry in self.doc["Attributes"] if entry.desc]
        attributes = set().union(*described) - self.doc_all_parameters.keys()
        return tuple(name for name in names if name not in attributes)


def faults(thing):
    errors = validate(thing, FieldsAsAttributes)["errors"]
    return {code: message for code, message in errors if code in CHECKS}


PUBLIC = {
    name: thing
    for module in (*PACKAGES, "reject_geometry.symbolic")
    for name, thing in public_things(import_module(module))
}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_docstring_is_complete(name):
    assert faults(PUBLIC[name]) == {}


def test_every_kind_of_public_name_is_found():
    names = "certify Certificate.accepts plots.regions worlds.World symbolic.deviation"
    assert {f"rejectbounds.{name}" for name in names.split()} <= PUBLIC.keys()
    assert "reject_geometry.GMLVQ.fit" in PUBLIC


@pytest.mark.parametrize(
    ("docstring", "expected"),
    [
        ("A pair.\n\nAttributes\n----------\na, b : int\n    The terms.", []),
        ("A pair.\n\nAttributes\n----------\na : int\n    A term.", ["PR01"]),
        ("A pair.\n\nAttributes\n----------\na, b : int", ["PR01"]),
        (None, ["SS01", "PR01"]),
    ],
)
def test_a_field_that_is_not_described_is_found(docstring, expected):
    @dataclasses.dataclass
    class Pair:
        __doc__ = docstring
        a: int
        b: int

    assert list(faults(Pair)) == expected
