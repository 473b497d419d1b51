"""The Weibull distribution."""

from __future__ import annotations

from typing import ClassVar

from wick import Tensor
from wick.distributions import constraints
from wick.distributions.distribution import Distribution, Shape
from wick.distributions.utils import _open_uniform, broadcast_all, euler_constant


class Weibull(Distribution):
    """A lifetime that exceeds `x` with the probability `exp(-(x / scale) ** concentration)`."""

    arg_constraints: ClassVar = {"scale": constraints.positive, "concentration": constraints.positive}
    support = constraints.positive
    has_rsample = True

    def __init__(self, scale: Tensor | float, concentration: Tensor | float, validate_args: bool | None = None) -> None:
        self.scale, self.concentration = broadcast_all(scale, concentration)
        super().__init__(self.scale.shape, validate_args=validate_args)

    @property
    def mean(self) -> Tensor:
        return self.scale * (1 + 1 / self.concentration).lgamma().exp()

    @property
    def mode(self) -> Tensor:
        return self.scale * (1 - 1 / self.concentration).clamp_min(0) ** (1 / self.concentration)

    @property
    def variance(self) -> Tensor:
        return self.scale.square() * (1 + 2 / self.concentration).lgamma().exp() - self.mean.square()

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self.icdf(_open_uniform(self._extended_shape(sample_shape), self.scale))

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_value(value)
        z = value / self.scale
        return (self.concentration / self.scale).log() + (self.concentration - 1).xlogy(z) - z**self.concentration

    def cdf(self, value: Tensor) -> Tensor:
        self._check_value(value)
        return -(-((value / self.scale) ** self.concentration)).expm1()

    def icdf(self, value: Tensor) -> Tensor:
        return self.scale * (-(-value).log1p()) ** (1 / self.concentration)

    def entropy(self) -> Tensor:
        return euler_constant * (1 - 1 / self.concentration) + (self.scale / self.concentration).log() + 1
