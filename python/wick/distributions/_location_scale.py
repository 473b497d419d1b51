"""Families of one shape that is shifted and stretched."""

from __future__ import annotations

from typing import ClassVar

from wick import Tensor
from wick.distributions import constraints
from wick.distributions.distribution import Distribution, Shape
from wick.distributions.utils import _open_uniform, broadcast_all


class LocationScale(Distribution):
    """`loc + scale * z`, where `z` has a fixed distribution whose mode is 0."""

    arg_constraints: ClassVar = {"loc": constraints.real, "scale": constraints.positive}
    support = constraints.real
    has_rsample = True

    def __init__(self, loc: Tensor | float, scale: Tensor | float, validate_args: bool | None = None) -> None:
        self.loc, self.scale = broadcast_all(loc, scale)
        super().__init__(self.loc.shape, validate_args=validate_args)

    @property
    def mode(self) -> Tensor:
        return self.loc

    def _standardized(self, value: Tensor) -> Tensor:
        self._check_value(value)
        return (value - self.loc) / self.scale

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self.icdf(_open_uniform(self._extended_shape(sample_shape), self.loc))
