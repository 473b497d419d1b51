"""The gamma distribution."""

from __future__ import annotations

from typing import ClassVar

import wick
from wick import Tensor
from wick.distributions import constraints
from wick.distributions._gamma_sampler import log_standard_gamma
from wick.distributions.distribution import Shape
from wick.distributions.exp_family import ExponentialFamily
from wick.distributions.utils import broadcast_all


class Gamma(ExponentialFamily):
    """A density in proportion to `x ** (concentration - 1) * exp(-rate * x)`."""

    arg_constraints: ClassVar = {"concentration": constraints.positive, "rate": constraints.positive}
    support = constraints.nonnegative
    has_rsample = True

    def __init__(self, concentration: Tensor | float, rate: Tensor | float, validate_args: bool | None = None) -> None:
        self.concentration, self.rate = broadcast_all(concentration, rate)
        super().__init__(self.concentration.shape, validate_args=validate_args)

    @property
    def mean(self) -> Tensor:
        return self.concentration / self.rate

    @property
    def mode(self) -> Tensor:
        return (self.concentration - 1).clamp_min(0) / self.rate

    @property
    def variance(self) -> Tensor:
        return self.mean / self.rate

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        draws = log_standard_gamma(self.concentration.expand(self._extended_shape(sample_shape))).exp() / self.rate
        return draws.clamp_min(wick.finfo(draws.dtype).tiny)

    def log_prob(self, value: Tensor) -> Tensor:
        value = wick.as_tensor(value, dtype=self.rate.dtype, device=self.rate.device)
        self._check_value(value)
        log_normalizer = self.concentration.lgamma() - self.concentration.xlogy(self.rate)
        return (self.concentration - 1).xlogy(value) - self.rate * value - log_normalizer

    def cdf(self, value: Tensor) -> Tensor:
        self._check_value(value)
        return wick.igamma(self.concentration, self.rate * value)

    def entropy(self) -> Tensor:
        shape = self.concentration
        return shape - self.rate.log() + shape.lgamma() + (1 - shape) * shape.digamma()
