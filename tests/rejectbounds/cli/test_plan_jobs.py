"""The jobs of `plan`: its help, and the flags that each refuses."""

import re

import pytest

from rejectbounds._cli.plan import command

RATES = "--coverage 0.8 --expected-error 0.01"
TEST = "--min-sensitivity 0.9 --expected-sensitivity 0.98"


def test_the_help_describes_each_flag_once_under_a_job(run):
    text = run("plan --help").stdout
    sections = dict(re.findall(r"^(\S.*):\n((?:  .*\n)+)", text, re.M))
    described = re.findall(r"^  (?:-\w, |--\w+, )?(--[\w-]+)", text.partition("rates:\n")[2], re.M)
    flags = [max(param.opts, key=len) for param in command.params]
    assert set(described) == {*flags, "--help"}
    assert len(sections) == 9
    assert text.count("Assumed: the error rate") == 1
    assert "--expected-error" in sections["What a classifier's rows can prove (--n)"]
    assert "--expected-error" not in sections["A classifier's plan from a pilot (--pilot)"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (f"--max-error 0.1 {RATES} --sheet a", "--sheet goes only with --pilot"),
        (f"--max-error 0.1 {RATES} --overrule order", "--overrule goes only with --pilot"),
        (f"--max-error 0.1 {RATES} --family threshold", "--family goes only with --pilot or"),
        (f"--max-error 0.1 {RATES} --n 500", "--max-error does not go with what a classifier's"),
        (f"{RATES} --n 500 --dropout 0.1", "--dropout does not go"),
        ("--pilot p.csv --max-error 0.1 --tied", "--tied does not go with a classifier's plan"),
        ("--pilot p.csv --max-error 0.1 --seed 1", "It is for a diagnostic test's plan from a"),
        (f"--pilot p.csv {TEST}", "--expected-sensitivity does not go"),
        ("--pilot p.csv --marker m --min-npv 0.9 --seed 1", "--seed needs --group"),
        (f"{TEST} --segment-share a=1", "--segment-share does not go with a diagnostic test's"),
        ("--slack 0.1 --d-p 3 --report r.html", "--report does not go"),
    ],
)
def test_a_flag_of_another_job_is_refused(run, flags, message):
    assert message in run(f"plan {flags}", status=2).stderr
