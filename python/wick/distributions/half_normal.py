"""The half-normal distribution."""

from __future__ import annotations

import math

from wick import Tensor
from wick.distributions._folded import Folded
from wick.distributions.normal import Normal


class HalfNormal(Folded):
    """The absolute value of a normal value whose mean is 0."""

    _family = Normal

    @property
    def mean(self) -> Tensor:
        return self.scale * math.sqrt(2 / math.pi)

    @property
    def variance(self) -> Tensor:
        return self.scale.square() * (1 - 2 / math.pi)
