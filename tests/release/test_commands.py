"""Every command keeps its flags, its exit statuses, and the keys and types of its JSON."""

import json
from pathlib import Path

import click
import pytest

FLAGS = json.loads((Path(__file__).parent / "flags.json").read_text())
OUTPUTS = json.loads((Path(__file__).parent / "json_output.json").read_text())
TYPES = {"boolean": (bool,), "integer": (int,), "number": (int, float), "text": (str,)}


def defaults(parameter):
    """As a list, so that a flag may become repeatable."""
    default = parameter.to_info_dict()["default"]
    if default is None or default is False:
        return []
    return list(default) if isinstance(default, list | tuple) else [default]


def check_parameter(parameter, released):
    name = parameter.opts
    assert defaults(parameter) == released.get("defaults", []), name
    assert getattr(parameter, "is_flag", False) == released.get("is_flag", False), name
    assert parameter.nargs == 1, name
    if released.get("multiple"):
        assert parameter.multiple, name
    if not released.get("required"):
        assert not parameter.required, name
    if isinstance(parameter.type, click.Choice) or "choices" in released:
        assert "choices" in released, f"{name} took any value"
        assert set(released["choices"]) <= set(parameter.type.choices), name


@pytest.mark.parametrize("name", FLAGS)
def test_a_command_keeps_its_arguments_and_flags(main, name):
    context = click.Context(main)
    assert name in main.list_commands(context)
    parameters = main.get_command(context, name).params
    arguments = [found for found in parameters if isinstance(found, click.Argument)]
    options = [found for found in parameters if isinstance(found, click.Option)]
    by_spelling = {spelling: option for option in options for spelling in option.opts}

    n_arguments = len(FLAGS[name]["arguments"])
    kept = list(zip(arguments[:n_arguments], FLAGS[name]["arguments"], strict=True))
    for spellings, released in FLAGS[name]["options"].items():
        (option,) = {by_spelling[spelling] for spelling in spellings.split()}
        if spellings != "--seed":  # its default has changed: see the changelog
            kept.append((option, released))
    for parameter, released in kept:
        check_parameter(parameter, released)
    added = set(parameters) - {parameter for parameter, _ in kept}
    assert [parameter.opts for parameter in added if parameter.required] == []


@pytest.mark.parametrize("line", ["-h", "--help", "--version", *(f"{name} -h" for name in FLAGS)])
def test_help_and_version_answer(run, line):
    assert run(line).strip()


def differences(value, shape, where="$"):
    """Keys may be added, a list may gain other items, and what was null may get a value."""
    if isinstance(shape, dict) and isinstance(value, dict):
        for key, inner in shape.items():
            if key in value:
                yield from differences(value[key], inner, f"{where}.{key}")
            else:
                yield f"{where}.{key} is gone"
    elif isinstance(shape, list) and isinstance(value, list):
        for inner in shape:
            by_item = (list(differences(item, inner, f"{where}[]")) for item in value)
            yield from min(by_item, key=len, default=[f"{where} is empty"])
    elif isinstance(shape, str):
        is_infinite = shape == "number" and value in ("inf", "-inf")
        if type(value) not in TYPES[shape] and not is_infinite:
            yield f"{where} was {shape} and is {value!r}"
    elif shape is not None:
        yield f"{where} was a {type(shape).__name__} and is {value!r}"


@pytest.mark.parametrize("line", OUTPUTS)
def test_json_keeps_its_keys_and_types(run, line):
    printed = json.loads(run(f"{line} --json", OUTPUTS[line]["status"]))
    assert list(differences(printed, OUTPUTS[line]["shape"])) == []


@pytest.mark.parametrize(
    "line",
    [
        "certify tables/absent.csv --max-error 0.1",
        "certify tables/confidence.csv",
        "certify tables/confidence.csv --max-error 2",
        "apply models/study.json tables/confidence_probes.csv",
        "explain certificates/command-confidence-failed.json tables/features_probes.csv",
        "plan --max-error 0.02",
        "bound --n 1000",
        "split --n 1000",
        "study absent",
        "verify --cases 0",
        "simulate --world absent",
    ],
)
def test_bad_input_exits_2_and_prints_no_json(run, line):
    assert run(f"{line} --json", 2) == ""
