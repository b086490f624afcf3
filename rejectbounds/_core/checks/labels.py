"""A label that a test certified on cases alone has never seen."""

from ..labels import USUAL_PAIRS, Label
from .finding import Finding


def unknown_controls(label: Label, positive: Label) -> Finding | None:
    """Taken for controls, misspelt cases would leave the sensitivity unnoticed."""
    if (_key(label), _key(positive)) in USUAL_PAIRS:
        return None
    return Finding(
        "labels",
        f"the test was certified on cases alone, so the label {label!r} may be another spelling "
        f"of {positive!r}",
        f"Write every case as {positive!r}, and leave out the other patients, whom no claim counts",
    )


def _key(label: Label) -> str:
    return label.lower() if isinstance(label, str) else str(int(label))
