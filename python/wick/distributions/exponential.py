"""The exponential distribution."""

from __future__ import annotations

from typing import ClassVar

import wick
from wick import Tensor
from wick.distributions import constraints
from wick.distributions.distribution import Shape
from wick.distributions.exp_family import ExponentialFamily
from wick.distributions.utils import broadcast_all


class Exponential(ExponentialFamily):
    """The wait for an event that happens at a steady `rate`."""

    arg_constraints: ClassVar = {"rate": constraints.positive}
    support = constraints.nonnegative
    has_rsample = True

    def __init__(self, rate: Tensor | float, validate_args: bool | None = None) -> None:
        (self.rate,) = broadcast_all(rate)
        super().__init__(self.rate.shape, validate_args=validate_args)

    @property
    def mean(self) -> Tensor:
        return self.rate.reciprocal()

    @property
    def mode(self) -> Tensor:
        return wick.zeros_like(self.rate)

    @property
    def variance(self) -> Tensor:
        return self.mean.square()

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self.rate.new_empty(self._extended_shape(sample_shape)).exponential_() / self.rate

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_value(value)
        return self.rate.log() - self.rate * value

    def cdf(self, value: Tensor) -> Tensor:
        self._check_value(value)
        return -(-self.rate * value).expm1()

    def icdf(self, value: Tensor) -> Tensor:
        return -(-value).log1p() / self.rate

    def entropy(self) -> Tensor:
        return 1 - self.rate.log()
