"""The uniform distribution."""

from __future__ import annotations

import math
from collections.abc import Mapping

import wick
from wick import Tensor
from wick.distributions import constraints
from wick.distributions.constraints import Constraint
from wick.distributions.distribution import Distribution, Shape
from wick.distributions.utils import broadcast_all


class Uniform(Distribution):
    """Equally likely anywhere from `low` up to, but not at, `high`."""

    has_rsample = True

    def __init__(self, low: Tensor | float, high: Tensor | float, validate_args: bool | None = None) -> None:
        self.low, self.high = broadcast_all(low, high)
        super().__init__(self.low.shape, validate_args=validate_args)

    @property
    def arg_constraints(self) -> Mapping[str, Constraint]:  # type: ignore[override]
        return {"low": constraints.less_than(self.high), "high": constraints.greater_than(self.low)}

    @constraints.dependent_property()
    def support(self) -> Constraint:
        return constraints.interval(self.low, self.high)

    @property
    def mean(self) -> Tensor:
        return (self.low + self.high) / 2

    @property
    def mode(self) -> Tensor:
        return self.high * math.nan

    @property
    def variance(self) -> Tensor:
        return (self.high - self.low).square() / 12

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self.icdf(self.low.new_empty(self._extended_shape(sample_shape)).uniform_())

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_value(value)
        return wick.where((self.low <= value) & (value < self.high), (1 / (self.high - self.low)).log(), -math.inf)

    def cdf(self, value: Tensor) -> Tensor:
        self._check_value(value)
        return ((value - self.low) / (self.high - self.low)).clamp(0, 1)

    def icdf(self, value: Tensor) -> Tensor:
        return self.low + value * (self.high - self.low)

    def entropy(self) -> Tensor:
        return (self.high - self.low).log()
