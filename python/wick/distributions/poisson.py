"""The Poisson distribution."""

from __future__ import annotations

from typing import ClassVar

import wick
from wick import Tensor
from wick.distributions import constraints
from wick.distributions.distribution import Shape
from wick.distributions.exp_family import ExponentialFamily
from wick.distributions.utils import broadcast_all


class Poisson(ExponentialFamily):
    """The number of independent events, where `rate` are expected."""

    arg_constraints: ClassVar = {"rate": constraints.nonnegative}
    support = constraints.nonnegative_integer

    def __init__(self, rate: Tensor | float, validate_args: bool | None = None) -> None:
        (self.rate,) = broadcast_all(rate)
        super().__init__(self.rate.shape, validate_args=validate_args)

    @property
    def mean(self) -> Tensor:
        return self.rate

    @property
    def mode(self) -> Tensor:
        return self.rate.floor()

    @property
    def variance(self) -> Tensor:
        return self.rate

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        return wick.poisson(self.rate.detach().expand(self._extended_shape(sample_shape)))

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_value(value)
        return value.xlogy(self.rate) - self.rate - (value + 1).lgamma()
