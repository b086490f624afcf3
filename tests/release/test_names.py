"""Every released name is still there, and takes the calls that it took."""

import importlib
import inspect
import json
from inspect import Parameter
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import reject_geometry as rg
import rejectbounds as rb

RECORDED = json.loads((Path(__file__).parent / "names.json").read_text())
POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def check_signature(function, released):
    """A released parameter is [name, kind], followed by its default if it had one."""
    parameters = inspect.signature(function).parameters
    positional = [name for name, found in parameters.items() if found.kind in POSITIONAL]
    for position, (name, kind, *default) in enumerate(released):
        assert name in parameters, f"{function} lost {name}"
        assert parameters[name].kind.name in (kind, "POSITIONAL_OR_KEYWORD"), name
        if kind.startswith("POSITIONAL"):
            assert positional.index(name) == position, f"{function} moved {name}"
        if default and name not in ("rng", "random_state"):  # see the changelog
            found = parameters[name].default
            found = list(found) if isinstance(found, tuple) else found
            assert found == default[0], f"{function} changed the default of {name}"
    for name in parameters.keys() - {entry[0] for entry in released}:
        added = parameters[name]
        is_optional = added.default is not Parameter.empty or added.kind in VARIADIC
        assert is_optional, f"{function} now requires {name}"


def check_class(cls, released):
    declared = {name for base in cls.__mro__ for name in inspect.get_annotations(base)}
    for name in released["attributes"]:
        assert name in declared or name in dir(cls), f"{cls} lost {name}"
        assert not inspect.isfunction(getattr(cls, name, None)), f"{name} became a method"
    for name, parameters in released["methods"].items():
        check_signature(getattr(cls, name), parameters)
    for name in released["inherited"]:  # their signatures are scikit-learn's
        assert callable(getattr(cls, name))


@pytest.mark.parametrize("path", RECORDED)
def test_a_released_name_is_kept(path):
    module_name, _, name = path.rpartition(".")
    module = importlib.import_module(module_name)
    found = getattr(module, name)
    released = RECORDED[path]
    assert name in module.__all__
    if "parameters" in released:
        check_signature(found, released["parameters"])
    if "methods" in released:
        check_class(found, released)
    if "members" in released:
        assert set(released["members"]) <= set(found)
    if "symbol" in released:
        assert str(found) == released["symbol"]


@pytest.mark.parametrize(
    ("package", "name"), [(rb, "plots"), (rb, "worlds"), (rb, "symbolic"), (rg, "symbolic")]
)
def test_a_submodule_is_an_attribute_of_its_package(package, name):
    assert name in dir(package)
    assert getattr(package, name) is importlib.import_module(f"{package.__name__}.{name}")


def test_instances_keep_the_attributes_that_their_classes_do_not_declare():
    y = np.arange(200) % 2
    X = np.random.default_rng(0).normal(size=(200, 2)) + 3 * y[:, None]
    classifier = rb.RejectClassifier(LogisticRegression(), reject_cost=0.2).fit(X, y)
    released = [
        (classifier, "certificate_ classes_ estimator_ n_features_in_ validation_rows_"),
        (
            rg.GMLVQ(random_state=0).fit(X, y),
            "classes_ model_ n_features_in_ n_iter_ omega_ prototype_labels_ prototypes_ "
            "regularization_ relevance_matrix_",
        ),
        (rg.PrototypeModel(X[:2], y[:2]), "labels omega prototypes"),
        (rb.worlds.Population(X, y), "classes n_features name"),
        (rb.worlds.two_gaussians(), "classes n_features name"),
    ]
    for instance, names in released:
        assert [name for name in names.split() if not hasattr(instance, name)] == []
