"""What `verify` returns: plain numbers, strings and tuples, ready for JSON."""

from dataclasses import dataclass

from .._common.display import Shown


@dataclass(frozen=True)
class Check(Shown):
    """One formula against one independent route.

    Attributes
    ----------
    name : str
        What was compared, and on which prototypes.
    cases : int
        The pairs of prototypes, or the models, that were tried.
    inside, outside : int
        The points tried on each side of the surface; 0 where numbers are compared.
    worst_disagreement : float
        The relative error of a pole offset or of θ*, or the relative distance from the surface of
        the worst mislabelled point. At most 1, which is also what NaN counts as.
    worst_case : str
        Where that was.
    tolerance : float
        The largest disagreement that passes.
    passed : bool
        Whether ``worst_disagreement`` is within ``tolerance``.
    diagnosis : str or None
        The mistake, if the check has failed and the formula behaves like a known one.
    """

    name: str
    cases: int
    inside: int
    outside: int
    worst_disagreement: float
    worst_case: str
    tolerance: float
    passed: bool
    diagnosis: str | None = None


@dataclass(frozen=True)
class Counterexample(Shown):
    """A reject that Lemma 1's inequality ``left < right``, as printed, gives the wrong kind.

    Attributes
    ----------
    w_plus, w_minus : tuple of float
        The two prototypes.
    theta : float
        The least RelSim that is accepted.
    point : tuple of float
        The rejected point.
    relsim : float
        Its RelSim.
    left, right : float
        The two sides of the inequality at that point.
    printed, actual : str
        The kind that the inequality gives, and the one that the axioms give.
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
class Verification(Shown):
    """The outcome of `verify`.

    Attributes
    ----------
    passed : bool
        Whether all ``checks`` have passed.
    checks : tuple of Check
        One for each formula and source of prototypes.
    printed_lemma : Counterexample
        Where the printed Lemma 1 fails. It has no bearing on ``passed``.
    """

    passed: bool
    checks: tuple[Check, ...]
    printed_lemma: Counterexample
