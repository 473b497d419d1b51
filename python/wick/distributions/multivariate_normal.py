"""The multivariate normal distribution."""

from __future__ import annotations

import math
from typing import ClassVar

import wick
from wick import Tensor
from wick.distributions import constraints
from wick.distributions._probs import only_one
from wick.distributions.distribution import Distribution, Shape
from wick.distributions.utils import lazy_property


def _batch_mahalanobis(scale_tril: Tensor, offsets: Tensor) -> Tensor:
    """The squared length of each vector, in the metric whose covariance has this Cholesky factor."""
    offsets = offsets.expand(wick.broadcast_shapes(offsets.shape, scale_tril.shape[:-1]))
    # Vectors that share a matrix become the columns of one system.
    shared = offsets.dim() + 1 - scale_tril.dim()
    columns = offsets.reshape((math.prod(offsets.shape[:shared]), *offsets.shape[shared:])).movedim(0, -1)
    solved = wick.linalg.solve_triangular(scale_tril, columns, upper=False)
    return solved.square().sum(-2).movedim(-1, 0).reshape(offsets.shape[:-1])


def _scale_tril_from_precision(precision: Tensor) -> Tensor:
    # Reversing the order of the variables gives a factor whose inverse is lower triangular.
    inverse = wick.linalg.cholesky(precision.flip(-2, -1)).flip(-2, -1).mT
    identity = inverse.new_ones(inverse.size(-1)).diag()
    return wick.linalg.solve_triangular(inverse, identity, upper=False)


class MultivariateNormal(Distribution):
    """The Gaussian with the mean vector `loc`, and a covariance that is given in one of three forms."""

    arg_constraints: ClassVar = {
        "loc": constraints.real_vector,
        "covariance_matrix": constraints.positive_definite,
        "precision_matrix": constraints.positive_definite,
        "scale_tril": constraints.lower_cholesky,
    }
    support = constraints.real_vector
    has_rsample = True

    def __init__(
        self,
        loc: Tensor,
        covariance_matrix: Tensor | None = None,
        precision_matrix: Tensor | None = None,
        scale_tril: Tensor | None = None,
        validate_args: bool | None = None,
    ) -> None:
        forms = {"covariance_matrix": covariance_matrix, "precision_matrix": precision_matrix, "scale_tril": scale_tril}
        matrix: Tensor = only_one("MultivariateNormal", **forms)
        if loc.dim() < 1 or matrix.dim() < 2 or loc.size(-1) not in (1, matrix.size(-1)):
            raise ValueError(
                f"MultivariateNormal: loc has the shape {list(loc.shape)} and the matrix {list(matrix.shape)}; "
                "they must end in [n] and [n, n]"
            )
        batch_shape = wick.broadcast_shapes(loc.shape[:-1], matrix.shape[:-2])
        self.loc = loc.expand((*batch_shape, matrix.size(-1)))
        vars(self).update({name: matrix.expand((*batch_shape, -1, -1)) for name in forms if forms[name] is not None})
        super().__init__(batch_shape, matrix.shape[-1:], validate_args)
        if covariance_matrix is not None:
            matrix = wick.linalg.cholesky(matrix)
        elif precision_matrix is not None:
            matrix = _scale_tril_from_precision(matrix)
        self._unbroadcasted_scale_tril = matrix

    @lazy_property
    def scale_tril(self) -> Tensor:
        """The lower Cholesky factor of the covariance."""
        return self._for_each(self._unbroadcasted_scale_tril)

    @lazy_property
    def covariance_matrix(self) -> Tensor:
        """The covariance."""
        return self._for_each(self._unbroadcasted_scale_tril @ self._unbroadcasted_scale_tril.mT)

    @lazy_property
    def precision_matrix(self) -> Tensor:
        """The inverse of the covariance."""
        return self._for_each(self._unbroadcasted_scale_tril.cholesky_inverse())

    @property
    def mean(self) -> Tensor:
        return self.loc

    @property
    def mode(self) -> Tensor:
        return self.loc

    @property
    def variance(self) -> Tensor:
        return self._unbroadcasted_scale_tril.square().sum(-1).expand(self.loc.shape)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        noise = self.loc.new_empty(self._extended_shape(sample_shape)).normal_()
        return self.loc + (noise.unsqueeze(-2) @ self._unbroadcasted_scale_tril.mT).squeeze(-2)

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_value(value)
        return -_batch_mahalanobis(self._unbroadcasted_scale_tril, value - self.loc) / 2 - self._log_volume()

    def entropy(self) -> Tensor:
        return (self._log_volume() + self.event_shape[0] / 2).expand(self.batch_shape)

    def _log_volume(self) -> Tensor:
        half_log_det = self._unbroadcasted_scale_tril.diagonal(0, -2, -1).log().sum(-1)
        return half_log_det + self.event_shape[0] * math.log(2 * math.pi) / 2

    def _for_each(self, matrix: Tensor) -> Tensor:
        return matrix.expand((*self.batch_shape, -1, -1))
