"""The Gumbel distribution."""

from __future__ import annotations

import math

from wick import Tensor
from wick.distributions._location_scale import LocationScale
from wick.distributions.utils import euler_constant


class Gumbel(LocationScale):
    """The limit of the largest of many draws, with the mode `loc`."""

    @property
    def mean(self) -> Tensor:
        return self.loc + euler_constant * self.scale

    @property
    def variance(self) -> Tensor:
        return (math.pi * self.scale).square() / 6

    def log_prob(self, value: Tensor) -> Tensor:
        z = self._standardized(value)
        return -z - (-z).exp() - self.scale.log()

    def cdf(self, value: Tensor) -> Tensor:
        return (-(-self._standardized(value)).exp()).exp()

    def icdf(self, value: Tensor) -> Tensor:
        return self.loc - self.scale * (-value.log()).log()

    def entropy(self) -> Tensor:
        return self.scale.log() + (1 + euler_constant)
