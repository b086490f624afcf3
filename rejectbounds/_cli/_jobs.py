"""One table of a command's jobs and sections gives its help and its refusals."""

import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import click

from .._core.wording import joined

_JOB = "rejectbounds.job"  # a key in click's context
_MOST_KEYS = 3  # that fit in a job's heading


@dataclass(frozen=True, eq=False)
class Job:
    """Flags are named by their longest spelling."""

    title: str  # as in "--tied does not go with a plan from a pilot"
    flags: Sequence[str]  # all that have an effect
    asked_by: Sequence[str] = ()  # flags of which it needs one
    # Flags that need another, or one of several.
    only_with: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    advice: str = ""  # for a user who gave a flag of another job


class JobsCommand(click.Command):
    """Use it as ``click.command(cls=JobsCommand, jobs=[...])``. Unlisted flags serve every job.

    A flag that would have no effect is an error, lest the user believe that it had one.
    ``sections`` gives headings in the help to the flags that serve every job.
    """

    def __init__(
        self,
        *args: Any,
        jobs: Sequence[Job] = (),
        sections: Mapping[str, Sequence[str]] | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(*args, **settings)
        self.jobs = jobs
        self.sections = sections or {}
        named = set[str]().union(*(job.flags for job in jobs), *self.sections.values())
        if unknown := named - set(map(_flag, self.params)):
            raise TypeError(
                f"the table of {self.name} names flags that it lacks: {sorted(unknown)}"
            )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """click would keep only the last value of a flag that is repeated."""
        _, _, in_order = self.make_parser(ctx).parse_args(list(args))
        for param, times in Counter(in_order).items():
            if times > 1 and not param.multiple and not getattr(param, "is_flag", False):
                ctx.fail(f"{_flag(param)} is given {times} times, but takes one value")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        typed = [
            _flag(param)
            for param in self.params
            if ctx.get_parameter_source(param.name or "") is click.core.ParameterSource.COMMANDLINE
        ]
        if self.jobs:
            ctx.meta[_JOB] = self._meant(typed)
            self._check(ctx.meta[_JOB], typed)
        return super().invoke(ctx)

    def _check(self, job: Job, typed: list[str]) -> None:
        for flag in typed:
            if flag not in job.flags and self._takers(flag):
                advice = f": {job.advice}" if job.advice else ""
                raise ValueError(self._refusal(flag, job, typed) + advice)
            needed = job.only_with.get(flag, flag)
            needed = [needed] if isinstance(needed, str) else needed
            if not set(needed) & set(typed):
                raise ValueError(f"{flag} needs {' or '.join(needed)} for {job.title}")

    def _meant(self, typed: list[str]) -> Job:
        """A job that was asked for comes first, and then the one that takes most of the flags."""
        possible = [job for job in self.jobs if set(job.asked_by) & set(typed)]
        possible = possible or [job for job in self.jobs if not job.asked_by]
        return max(possible, key=lambda job: len(set(job.flags) & set(typed)))

    def _takers(self, flag: str) -> list[Job]:
        return [job for job in self.jobs if flag in job.flags]

    def _refusal(self, flag: str, job: Job, typed: list[str]) -> str:
        takers = self._takers(flag)
        keys = [key for taker in takers for key in taker.asked_by]
        if all(taker.asked_by for taker in takers) and not set(keys) & set(typed):
            return f"{flag} goes only with {' or '.join(dict.fromkeys(keys))}"
        asking = [key for key in job.asked_by if key in typed]
        meant = f"{job.title}, which {asking[0]} asks for" if asking else job.title
        return f"{flag} does not go with {meant}. It is for {joined(it.title for it in takers)}"

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Each flag is described under the first job that takes it, and only named after that."""
        options = (it for it in self.get_params(ctx) if isinstance(it, click.Option))
        helps = ((_flag(option), option.get_help_record(ctx)) for option in options)
        left = {flag: record for flag, record in helps if record is not None}
        for job in self.jobs:
            key = f" ({', '.join(job.asked_by)})" if 0 < len(job.asked_by) <= _MOST_KEYS else ""
            with formatter.section(f"{job.title[0].upper()}{job.title[1:]}{key}"):
                earlier = [flag for flag in job.flags if flag not in left]
                if records := [left.pop(flag) for flag in job.flags if flag in left]:
                    formatter.write_dl(records)
                if earlier:
                    _write_unbroken(formatter, f"As above: {', '.join(earlier)}.")
        for title, flags in self.sections.items():
            with formatter.section(title):
                formatter.write_dl([left.pop(flag) for flag in flags])
        with formatter.section("Help" if self.sections else "For every job"):
            formatter.write_dl(list(left.values()))


def current_job() -> Job:
    """The one that the command line asks for."""
    return click.get_current_context().meta[_JOB]


def _flag(param: click.Parameter) -> str:
    return max(param.opts, key=len)


def _write_unbroken(formatter: click.HelpFormatter, text: str) -> None:
    """click's own wrapping would break a flag at its hyphens."""
    lines = textwrap.fill(text, formatter.width - formatter.current_indent, break_on_hyphens=False)
    formatter.write(textwrap.indent(lines, " " * formatter.current_indent) + "\n")
