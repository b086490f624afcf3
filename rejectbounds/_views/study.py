"""A whole study."""

from dataclasses import replace

from reject_geometry._common.blocks import View

from .._models.study_result import FamilyResult, Study
from .._report import certificate, diagnostic
from .._report import study as of_study
from .certificates import verdict
from .pages import of_page
from .published import vapnik_bound_view
from .rejectors import risks_view

_OTHER_RULE = "The study's model does not decide by the certified rule, so it has no promise."


def study_view(study: Study) -> View:
    result = study.certificate
    proviso = diagnostic.PROVISO if result.is_diagnostic else certificate.proviso(result)
    view = of_page(
        of_study.page(study, "The data", None),
        f"{verdict(result)}, in a study of {study.n:,} rows",
        "The certificate",
        "The test",
        proviso=proviso if result else "",
    )
    blocks, hints = list(view.blocks), list(view.hints)
    if result:
        blocks.append("Figures on the test rows are estimates, and not promised.")
    if result and study.model.certificate is None and study.model.test is None:
        hints.append(_OTHER_RULE)
    return replace(view, blocks=blocks, hints=hints, failed=not (result and result.all_certified))


def family_result_view(result: FamilyResult) -> View:
    view = vapnik_bound_view(result.bound)
    blocks = [
        f"The rule of the family {result.rejector.family!r}: {result.rejector.rule}",
        f"On the test rows, not promised: {risks_view(result.test).lead}",
        *view.blocks,
    ]
    return replace(view, blocks=blocks)
