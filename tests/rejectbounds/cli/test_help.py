"""Every command's help, and the flags that its jobs refuse."""

import re

import click
import pytest

from rejectbounds._cli import COMMANDS, main


@pytest.mark.parametrize("name", COMMANDS)
def test_every_flag_is_described_once_in_a_section(run, name):
    sections = dict(re.findall(r"^(\S.*):\n((?:  .*\n)+)", run(f"{name} --help").stdout, re.M))
    assert "Options" not in sections
    assert len(sections.get("Help", "").splitlines()) <= 1  # where a forgotten flag would land
    described = re.findall(r"^  (?:-\w, |--\w+, )?(--[\w-]+)", "".join(sections.values()), re.M)
    command = main.get_command(click.Context(main), name)
    options = [param for param in command.params if isinstance(param, click.Option)]
    assert set(described) == {"--help", *(max(it.opts, key=len) for it in options)}
    assert [it.name for it in options if not it.help] == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("certify t.csv --max-loss 0.1", "--max-loss goes only with --loss or --cost"),
        ("certify t.csv --cost a:b=1 --max-error 0.1", "the cap is --max-loss"),
        ("certify t.csv --max-error 0.1 --group-method one_row", "--group-method needs --group"),
        ("certify t.csv --max-error 0.1 --by a --describe-by b", "--by does not go with"),
        ("certify t.csv --min-npv 0.9 --seed 1", "--seed needs --group"),
        ("certify t.csv --min-npv 0.9 --logit a", "which --min-npv asks for"),
        ("validate t.csv --threshold 0.9 --max-error 0.1 --by a", "It is for a saved certificate"),
        ("study --min-npv 0.9 --max-error 0.1", "--max-error does not go with a diagnostic test"),
        ("study --disease-prevalence 0.1", "--disease-prevalence goes only with --min-"),
        ("study wine --no-header", "--no-header is for a table"),
        ("simulate --split --kappa 0.3", "--kappa does not go with"),
        ("simulate --overrule order", "--overrule needs --data"),
    ],
)
def test_a_flag_that_would_have_no_effect_is_refused(run, line, message):
    assert message in run(line, status=2).stderr
