"""What a model's certificate is to claim, and the sample that its scores make for that."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from numpy.typing import NDArray

from reject_geometry._common.checks import checked_confidence

from .._certify.candidates import candidates
from .._certify.certificate import Certificate
from .._certify.certify import warn_of_missed_classes
from .._certify.keywords import Keywords, asks_for_test, of_one_solver, solver_for
from .._certify.procedure import make_certificate
from .._claims import CUTOFF_CLAIMS
from .._claims._request import check_names, keywords
from .._core.budget import Budget
from .._core.columns import Named
from .._core.dealer import Lottery, SplitSeed
from .._core.diagnoses import diagnoses, marker_sample
from .._core.outcomes import sample_of
from .._core.sample import Sample
from .strengths import Output, is_by_prototype, marker_of


def check_claim_names(names: Iterable[str]) -> None:
    check_names(names, [*keywords(), *CUTOFF_CLAIMS])


@dataclass(frozen=True)
class Goal:
    """The claims and settings of one solver. A test's marker is its positive class's strength."""

    keywords: dict[str, Any]
    confidence: float

    @classmethod
    def of(
        cls, asked: Keywords, classes: NDArray[Any], confidence: float, default: Keywords
    ) -> "Goal":
        """Checked before anything is trained. ``default`` is claimed if nothing else is."""
        given = of_one_solver(asked)
        if asks_for_test(given):
            if len(classes) != 2:
                raise ValueError(f"a diagnostic test needs two classes, got {len(classes):,}")
            _, positive, _ = diagnoses(classes, given.get("positive"), len(classes))
            given |= {"positive": positive, "direction": "rising"}
        elif given.keys().isdisjoint(keywords()):
            given |= default
        return cls(given, checked_confidence(confidence))

    @property
    def is_test(self) -> bool:
        return asks_for_test(self.keywords)

    @property
    def claim_names(self) -> list[str]:
        return [name for name in self.keywords if name in (*keywords(), *CUTOFF_CLAIMS)]

    @property
    def family(self) -> str:
        return self.keywords.get("family", "threshold")

    def with_family(self, family: str) -> "Goal":
        return self if self.is_test else replace(self, keywords=self.keywords | {"family": family})

    def samples(
        self,
        y_true: NDArray[Any],
        output: Output,
        columns: Mapping[str, Any],
        marker_name: str | None = None,
    ) -> dict[str, Sample]:
        """The rows under each score to try. ``columns`` may hold their segments and groups."""
        if self.is_test:
            positive = self.keywords["positive"]
            marker = marker_of(output, positive)
            named = marker if marker_name is None else Named(marker, (marker_name,))
            scored = {"": marker_sample(y_true, named, positive)}
        else:
            read = partial(
                sample_of,
                y_true,
                y_pred=output["y_pred"],
                classes=output["classes"],
                costs=self.keywords.get("costs"),
                by_prototype=is_by_prototype(self.family),
            )
            scored = candidates(read, output["scores"], self.keywords.get("rank_by"))
        segments, groups = columns.get("segments"), columns.get("groups")
        return {
            name: sample.with_segments_and_groups(segments, groups)
            for name, sample in scored.items()
        }

    def certify(
        self, samples: dict[str, Sample], rng: SplitSeed | Lottery, budget: Budget | None = None
    ) -> Certificate:
        """The samples are not reviewed: the checks on a model's rows look at their features."""
        solver = solver_for(self.keywords, next(iter(samples.values())))
        return make_certificate(samples, solver, self.confidence, rng, budget)

    def warn(self, certificate: Certificate) -> None:
        """Of the certificate that is kept."""
        if not self.is_test:
            warn_of_missed_classes(certificate)
