"""Training in the span of the rows, when there are more features than rows.

Across that span only the penalty acts on Ω, and it treats all directions alike. So the prototypes
never leave the span, Ω stays a multiple of the identity across it, and one number can stand for
that part. With that number as the part's Frobenius norm, L-BFGS takes the steps that it would take
on all of Ω.
"""

import numpy as np

from .._common.arrays import Floats


class Span:
    """Orthonormal coordinates that hold the rows and the first prototypes.

    Ω has ``rank`` rows: ``inner_rank`` within the span, and ``outer_rank`` across it.
    """

    def __init__(self, X: Floats, prototypes: Floats, rank: int) -> None:
        n_features = X.shape[1]
        size = min(len(X) + len(prototypes), n_features)
        self.inner_rank = min(rank, size)
        self.outer_rank = rank - self.inner_rank
        self.X = X
        self.prototypes = prototypes
        self._basis: Floats | None = None
        if size < n_features:
            columns = np.vstack([X, prototypes]).T
            needs_rest = size < rank < n_features
            basis, coordinates = np.linalg.qr(columns, "complete" if needs_rest else "reduced")
            self.X, self.prototypes = np.split(coordinates[:size].T, [len(X)])
            self._basis, self._across = np.split(basis.T, [size])

    def start(self, omega: Floats) -> Floats:
        """The flat parameters, from a first Ω within the span whose norm is 1."""
        rank = self.inner_rank + self.outer_rank
        inner = np.concatenate([self.prototypes, omega * np.sqrt(self.inner_rank / rank)]).ravel()
        return np.append(inner, np.sqrt(self.outer_rank / rank)) if self.outer_rank else inner

    def lifted(self, prototypes: Floats, omega: Floats, outer_norm: float) -> tuple[Floats, Floats]:
        """The prototypes and all of Ω, in the features."""
        basis = self._basis
        if basis is None:
            return prototypes, omega
        if not self.outer_rank:
            return prototypes @ basis, omega @ basis
        gain = outer_norm / np.sqrt(self.outer_rank)
        if len(self._across):
            whole = np.vstack([omega @ basis, gain * self._across[: self.outer_rank]])
        else:
            whole = basis.T @ ((omega - gain * np.eye(len(omega))) @ basis)
            whole[np.diag_indices_from(whole)] += gain
        return prototypes @ basis, whole
