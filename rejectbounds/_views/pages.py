"""The view of a result whose report says all there is to say."""

from reject_geometry._common.blocks import View

from .._report.blocks import Page


def of_page(page: Page, headline: str, *opened: str, proviso: str = "") -> View:
    """Without the figures. The sections that are not ``opened`` are folded."""
    return View(
        headline,
        page.promise,
        [block for heading in opened for block in page.sections.get(heading, ())],
        page.assumptions,
        proviso,
        page.failed,
        page.hints,
        {heading: blocks for heading, blocks in page.sections.items() if heading not in opened},
    )
