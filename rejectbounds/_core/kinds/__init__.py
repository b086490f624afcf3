"""Score kinds: what a model put out, the check of new scores, and a rule in the user's words."""

from .confidence import Confidence
from .kind import ScoreKind
from .logit import OneLogit
from .marker import Marker
from .probability import OneProbability
from .prototypes import Prototypes
from .strengths import Strengths

__all__ = [
    "KINDS",
    "Confidence",
    "Marker",
    "OneLogit",
    "OneProbability",
    "Prototypes",
    "ScoreKind",
    "Strengths",
]

KINDS = {
    kind().name: kind
    for kind in (ScoreKind, Confidence, Marker, OneLogit, OneProbability, Prototypes, Strengths)
}
