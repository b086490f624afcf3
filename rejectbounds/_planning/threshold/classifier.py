"""How a classifier's study is sampled and analysed, however its power is found."""

from dataclasses import dataclass
from typing import Any

from ..._core.labels import Label
from ..._core.wording import percent
from ..study import Sizes, Study
from .aim import Aim


@dataclass(frozen=True)
class ClassifierStudy(Study):
    claims: Aim
    segments: tuple[Label, ...]

    def check(self) -> None:
        self.claims.check_parts(self.segments)

    @property
    def settings(self) -> dict[str, Any]:
        """The keywords of the analysis that do not follow from the claims or the design."""
        return {}

    @property
    def certify_arguments(self) -> dict[str, Any]:
        design = self.design
        arguments = self.claims.request.keywords | {"confidence": design.confidence} | self.settings
        if design.grouped and not design.fixed:
            arguments["group_method"] = "one_row"
        if design.sequential:
            arguments["sequential"] = True
        return arguments

    def facts(self) -> dict[str, Any]:
        return {"claims": self.claims.keywords, "certify_arguments": self.certify_arguments}

    def aim(self) -> str:
        return self.to_show(self.claims.clauses(self.segments))

    def sampling(self, sizes: Sizes) -> str:
        what = "The classifier and its score"
        if self.design.fixed:
            what = "The classifier, its score and the reject rule"
        return (
            f"{what} will be fixed before the validation {self.enrols} are seen. The {self.enrols} "
            "will be drawn independently from the population of intended use."
        )

    def analysis(self) -> list[str]:
        call = ", ".join(f"{name}={value!r}" for name, value in self.certify_arguments.items())
        if self.design.sequential:
            return [
                "Accepted cases will be labelled in their order of arrival, until a sequential "
                f"test gives its verdict (rejectbounds.validate with {call}).",
                "That verdict is valid however often the results are looked at.",
            ]
        if self.design.fixed:
            where = " in every segment" if self.segments else ""
            return [
                "The rule will be tested on them in a single analysis (rejectbounds.validate with "
                f"{call}).",
                "Each claim has a one-sided exact binomial test at the level "
                f"{percent(round(1 - self.design.confidence, 12))}, which needs no correction "
                f"since all must pass{where}.",
            ]
        rule = "A reject rule" if "family" in self.settings else "A reject threshold"
        sentences = [
            f"{rule} will be chosen and certified on them in a single analysis "
            f"(rejectbounds.certify with {call}), which allows for that choice."
        ]
        if self.segments:
            sentences.append(
                "Each segment gets its own, with Šidák's correction, and the study succeeds if "
                "every segment is certified."
            )
        return sentences
