"""What `verify` returns: plain numbers, strings and tuples, ready for JSON."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    """One formula against one independent route.

    Attributes
    ----------
    name : what was compared, and on which prototypes.
    cases : the pairs of prototypes, or the models, that were tried.
    inside, outside : the points tried on each side of the surface; 0 for the optimiser's check.
    worst_disagreement : the relative error of a pole offset, or the relative distance from the
        surface of the worst mislabelled point. At most 1, which is also what NaN counts as.
    worst_case : where that was.
    passed : whether ``worst_disagreement`` is within ``tolerance``.
    """

    name: str
    cases: int
    inside: int
    outside: int
    worst_disagreement: float
    worst_case: str
    tolerance: float
    passed: bool


@dataclass(frozen=True)
class Counterexample:
    """A reject that Lemma 1's inequality ``left < right``, as printed, gives the wrong kind.

    ``printed`` is the kind that the inequality gives, ``actual`` the one that the axioms give.
    """

    w_plus: tuple[float, ...]
    w_minus: tuple[float, ...]
    theta: float
    point: tuple[float, ...]
    relsim: float
    left: float
    right: float
    printed: str
    actual: str


@dataclass(frozen=True)
class Verification:
    """Whether all ``checks`` have ``passed``. ``printed_lemma`` has no bearing on that."""

    passed: bool
    checks: tuple[Check, ...]
    printed_lemma: Counterexample
