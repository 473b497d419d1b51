"""The normal distribution."""

from __future__ import annotations

import math

import wick
from wick import Tensor
from wick.distributions._location_scale import LocationScale
from wick.distributions.distribution import Shape
from wick.distributions.exp_family import ExponentialFamily

_LOG_SQRT_2PI = math.log(2 * math.pi) / 2


class Normal(LocationScale, ExponentialFamily):
    """The Gaussian with the mean `loc` and the standard deviation `scale`."""

    @property
    def mean(self) -> Tensor:
        return self.loc

    @property
    def stddev(self) -> Tensor:
        return self.scale

    @property
    def variance(self) -> Tensor:
        return self.scale.square()

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        like = self.loc if self.loc.is_floating_point() else self.scale
        return self.loc + like.new_empty(self._extended_shape(sample_shape)).normal_() * self.scale

    def log_prob(self, value: Tensor) -> Tensor:
        return self._standardized(value).square() * -0.5 - self.scale.log() - _LOG_SQRT_2PI

    def cdf(self, value: Tensor) -> Tensor:
        return (self._standardized(value) * -math.sqrt(0.5)).erfc() / 2

    def icdf(self, value: Tensor) -> Tensor:
        return self.loc + self.scale * wick.special.ndtri(value)

    def entropy(self) -> Tensor:
        return self.scale.log() + (0.5 + _LOG_SQRT_2PI)
