"""The Cauchy distribution."""

from __future__ import annotations

import math

import wick
from wick import Tensor
from wick.distributions._location_scale import LocationScale
from wick.distributions.distribution import Shape


class Cauchy(LocationScale):
    """The heavy-tailed distribution with the median `loc` and the half width `scale`. It has no mean."""

    @property
    def mean(self) -> Tensor:
        return wick.full_like(self.loc, math.nan)

    @property
    def variance(self) -> Tensor:
        return wick.full_like(self.loc, math.inf)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self.loc + self.loc.new_empty(self._extended_shape(sample_shape)).cauchy_() * self.scale

    def log_prob(self, value: Tensor) -> Tensor:
        return -self._standardized(value).square().log1p() - (math.pi * self.scale).log()

    def cdf(self, value: Tensor) -> Tensor:
        return self._standardized(value).atan() / math.pi + 0.5

    def icdf(self, value: Tensor) -> Tensor:
        return self.loc + self.scale * (math.pi * (value - 0.5)).tan()

    def entropy(self) -> Tensor:
        return (4 * math.pi * self.scale).log()
