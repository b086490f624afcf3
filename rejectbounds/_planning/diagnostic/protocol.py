"""A plan in the words of a study protocol."""

from dataclasses import dataclass

from ..._claims._cutoff_claim import CutoffClaim
from ..._core.wording import joined, percent
from ..._rejectors.cutoffs import Cutoffs
from ..._stats.power import EVERY_SIZE_UP_TO
from .assumed import CASES, CONTROLS
from .sizes import Sizes, of_cohort
from .study import Study

_PATIENTS = {CASES: "patients with the disease", CONTROLS: "patients without the disease"}
_WRONG = {CASES: "negative", CONTROLS: "positive"}
_BERGER = 'Berger, "Multiparameter hypothesis testing and acceptance sampling"'
_CHU = 'Chu and Cole, "Sample size calculation using exact methods in diagnostic test studies"'


@dataclass(frozen=True)
class Wording:
    study: Study
    sizes: Sizes
    power: float
    is_estimate: bool
    of_pilot: tuple[str, ...]  # sentences that the statement must not be quoted without

    def paragraph(
        self, direction: str, cutoffs: tuple[float, float] | None, target: float | None
    ) -> str:
        sentences = [self._sampling(), *self._grouping(), self._cutoffs(direction, cutoffs)]
        if self.study.width is None:
            sentences += [self._hypotheses(), self._tests()]
        sentences += [
            self.assumption(),
            self._success(),
            *self._method(target),
            *self._enrolment(),
            *self.of_pilot,
        ]
        return " ".join(sentences)

    def statement(self) -> str:
        return " ".join([self._success(), *self._setting(), *self.of_pilot])

    def _setting(self) -> list[str]:
        study = self.study
        rule = study.rule
        sentences = []
        if study.is_cohort and rule.prevalence is not None:
            sentences.append(
                f"This is for a cohort with a prevalence of {_share(rule.prevalence)}."
            )
        if any(rule.inside):
            sentences.append(
                f"The assumed test leaves {_share(rule.inside[CASES])} of patients with the "
                f"disease and {_share(rule.inside[CONTROLS])} of those without indeterminate."
            )
        if study.grouped:
            sentences.append("Each patient counts alike, by one of their rows drawn at random.")
        return sentences

    def _success(self) -> str:
        study = self.study
        chance = _chance(self.power)
        if study.width is not None:
            measures = joined(f"the {_measure(claim)}" for claim in study.claims)
            return (
                f"With {self._patients()}, the chance is {chance} that the two-sided exact "
                f"{percent(study.confidence)} confidence interval (Clopper and Pearson) for "
                f"{measures} is at most {100 * study.width:.10g} percentage points wide."
            )
        power = "estimated power" if self.is_estimate else "power"
        if not (study.fixed and study.is_power_exact):  # a worse rule may still be certified
            chance = f"at least {chance}"
        return (
            f"With {self._patients()}, the {power} is "
            f"{chance} to show, with {percent(study.confidence)} confidence, that "
            f"{joined(claim.sentence() for claim in study.claims)}."
        )

    def assumption(self) -> str:
        study = self.study
        assumed = study.rule
        clauses = []
        for column in (CASES, CONTROLS):
            if (wrong := assumed.wrong[column]) is not None:
                clauses.append(f"{_share(wrong)} of {_PATIENTS[column]} test {_WRONG[column]}")
        if any(assumed.inside):
            clauses.append(
                f"the result is indeterminate for {_share(assumed.inside[CASES])} of patients with "
                f"the disease and {_share(assumed.inside[CONTROLS])} of those without"
            )
        elif not study.has_one_cutoff and (not study.is_by_class or study.claims[0].excluded):
            clauses.append("no result is indeterminate")
        source = "From a pilot sample we estimate" if self.is_estimate else "We assume"
        some = "some cut-off" if study.has_one_cutoff else "some pair of cut-offs"
        where = "these cut-offs" if study.fixed else some
        setting = ""
        if assumed.prevalence is not None:
            setting = f"that the prevalence is {_share(assumed.prevalence)}, and "
        values = joined(f"{_measure(it)} {_share(expected_of(study, it))}" for it in study.tested)
        return f"{source} {setting}that at {where} {joined(clauses)} ({values})."

    def _patients(self) -> str:
        if self.study.is_cohort:
            return f"{self.sizes.enrolled:,} patients enrolled"
        counts = {CASES: self.sizes.cases, CONTROLS: self.sizes.controls}
        return joined(f"{n:,} {_PATIENTS[column]}" for column, n in counts.items() if n)

    def _sampling(self) -> str:
        if self.study.is_cohort:
            return (
                "Patients will be enrolled consecutively or at random from the population of "
                "intended use, and each will have the marker and the reference diagnosis."
            )
        counts = {CASES: self.sizes.cases, CONTROLS: self.sizes.controls}
        groups = joined(_PATIENTS[column] for column, n in counts.items() if n).capitalize()
        return (
            f"{groups}, by the reference diagnosis, will be sampled consecutively or at random "
            "from such patients in the population of intended use."
        )

    def _grouping(self) -> list[str]:
        if not self.study.grouped:
            return []
        return [
            "One row of each patient will be drawn at random for the analysis, so each patient "
            "counts alike, and all sizes count patients."
        ]

    def _cutoffs(self, direction: str, cutoffs: tuple[float, float] | None) -> str:
        values = "higher" if direction == "rising" else "lower"
        stated = f"It is stated in advance that {values} values of the marker point to the disease."
        if self.study.fixed:
            rule = f": {Cutoffs(*cutoffs, direction).in_words(None)}" if cutoffs else ""
            return f"{stated} The cut-offs are fixed before any patient is seen{rule}."
        chosen = "The cut-off"
        if not self.study.has_one_cutoff:
            chosen = "Two cut-offs, with the fewest indeterminate results between them,"
        return f"{stated} {chosen} will be chosen on the study's patients, in a single analysis."

    def _hypotheses(self) -> str:
        nulls = [
            f"that the {_measure(claim)}{claim.at_prevalence} is "
            f"{'above' if claim.as_measure(0) == 0 else 'below'} {percent(claim.value)}"
            for claim in self.study.claims
        ]
        if len(nulls) == 1:
            return f"The null hypothesis is {nulls[0]}."
        return f"The null hypotheses are {joined(nulls)}; the study succeeds if all are rejected."

    def _tests(self) -> str:
        study = self.study
        measures: dict[str, list[str]] = {}
        for claim in study.tested:
            measures.setdefault(claim.method(study.fixed), []).append(f"the {claim.measure}")
        methods = "; ".join(f"{joined(names)} by {method}" for method, names in measures.items())
        overall = percent(round(1 - study.confidence, 12))
        if len(study.claims) == 1:
            level = f"The one-sided level is {overall}."
        elif study.fixed:
            level = (
                f"Each test has the one-sided level {overall}, which needs no correction since "
                f"all must succeed ({_BERGER})."
            )
        else:
            correction = "Šidák" if study.is_by_class else "Bonferroni"
            level = (
                f"Each test has the one-sided level {_share(study.levels[0])}, for {overall} "
                f"overall ({correction}'s correction)."
            )
        allowance = "" if study.fixed else " This allows for the choice of cut-offs."
        return f"We will test {methods}.{allowance} {level}"

    def _method(self, target: float | None) -> list[str]:
        study = self.study
        if study.width is not None and target is None:
            return [
                "The size is the least that gives this width if the expected value is observed."
            ]
        sizes = self.sizes
        largest = sizes.enrolled if study.is_cohort else 0
        if not study.is_cohort and study.claims[0].excluded:
            largest = max(sizes.cases, sizes.controls)
        kind = "an exact" if largest <= EVERY_SIZE_UP_TO else "an approximate"
        method = f"{kind} sum of binomial probabilities"
        if study.is_cohort:
            lost = " and of dropouts" if study.dropout else ""
            method += f" over the random number of patients with the disease{lost}"
        sentences = [
            f"The power is {'' if study.is_power_exact else 'a lower bound from '}{method}."
        ]
        if not study.fixed:
            outcome = "leaves no more of the study's patients indeterminate"
            if study.has_one_cutoff:
                rules_out = any(claim.rules_out for claim in study.claims)
                outcome = (
                    f"calls at least as many patients {'negative' if rules_out else 'positive'}"
                )
            sentences.append(
                "It counts only the studies in which the assumed rule itself would pass, so that "
                f"the chosen rule {outcome}."
            )
        if target is not None:
            sentences.append(
                "Since exact power does not rise steadily with the number of patients, the size "
                f"is one from which it stays at {percent(target)} or more ({_CHU})."
            )
        return sentences

    def _enrolment(self) -> list[str]:
        study = self.study
        lost = f"{percent(study.dropout)} dropout, unrelated to the marker and the diagnosis"
        if study.is_cohort:
            expected = of_cohort(study, self.sizes.enrolled)
            after = f"After {lost}, about" if study.dropout else "About"
            return [
                f"{after} {expected.cases:,} patients with the disease and "
                f"{expected.controls:,} without are expected in the analysis."
            ]
        if not study.dropout:
            return []
        return [
            f"To allow for {lost}, {self.sizes.enrolled:,} patients will be enrolled, and more if "
            "the analysis would otherwise fall short of these numbers."
        ]


def expected_of(study: Study, claim: CutoffClaim) -> float:
    """The claim's measure at the assumed rule."""
    rate = claim.rate(study.table_for(claim))
    if rate is None:
        raise ValueError(f"the assumed test gives no result that counts for the {claim.measure}")
    return claim.as_measure(rate)


def _measure(claim: CutoffClaim) -> str:
    among = " among patients who get an answer" if claim.one_class and claim.excluded else ""
    return claim.measure + among


def _share(share: float) -> str:
    """Shortened, but never to 100%."""
    if share > 0.99:
        return percent(1 - float(f"{round(1 - share, 12):.2g}"))
    return percent(float(f"{round(share, 12):.4g}"))


def _chance(power: float) -> str:
    """Rounded down, and never to a certainty."""
    return f"{min(int(power * 1000 + 1e-9), 999) / 10:g}%"
