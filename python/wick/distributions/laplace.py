"""The Laplace distribution."""

from __future__ import annotations

import wick
from wick import Tensor
from wick.distributions._location_scale import LocationScale


class Laplace(LocationScale):
    """A density that falls exponentially on both sides of `loc`."""

    @property
    def mean(self) -> Tensor:
        return self.loc

    @property
    def variance(self) -> Tensor:
        return 2 * self.scale.square()

    def log_prob(self, value: Tensor) -> Tensor:
        return -self._standardized(value).abs() - (2 * self.scale).log()

    def cdf(self, value: Tensor) -> Tensor:
        z = self._standardized(value)
        return wick.where(z < 0, z.clamp_max(0).exp() / 2, 1 - (-z.clamp_min(0)).exp() / 2)

    def icdf(self, value: Tensor) -> Tensor:
        return self.loc + self.scale * wick.where(value < 0.5, (2 * value).log(), -(2 - 2 * value).log())

    def entropy(self) -> Tensor:
        return 1 + (2 * self.scale).log()
