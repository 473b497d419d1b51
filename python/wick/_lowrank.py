"""The largest singular values of a big matrix, by the randomised method of Halko, Martinsson and Tropp."""

from __future__ import annotations

import wick
from wick import Tensor, linalg


def svd_lowrank(
    A: Tensor, q: int | None = 6, niter: int | None = 2, M: Tensor | None = None
) -> tuple[Tensor, Tensor, Tensor]:
    """U, S and V of rank `q`, such that `U @ diag(S) @ V.mH` is near `A - M`. More iterations bring it nearer."""
    matrix = A if M is None else A - M
    probes = wick.randn(A.size(-1), 6 if q is None else q, dtype=A.dtype, device=A.device)
    basis = linalg.qr(matrix @ probes).Q
    for _ in range(2 if niter is None else niter):
        basis = linalg.qr(matrix @ linalg.qr(matrix.mH @ basis).Q).Q
    left, values, right = linalg.svd(basis.mH @ matrix, full_matrices=False)
    return basis @ left, values, right.mH


def pca_lowrank(A: Tensor, q: int | None = None, center: bool = True, niter: int = 2) -> tuple[Tensor, Tensor, Tensor]:
    """`svd_lowrank` of samples in rows, less their mean. The columns of V are the principal directions."""
    most = min(A.shape[-2:])
    if q is not None and not 0 <= q <= most:
        raise ValueError(f"pca_lowrank: q is {q}; pass 0 to {most}")
    return svd_lowrank(A, min(6, most) if q is None else q, niter, A.mean(-2, keepdim=True) if center else None)
