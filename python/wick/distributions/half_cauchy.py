"""The half-Cauchy distribution."""

from __future__ import annotations

import math

import wick
from wick import Tensor
from wick.distributions._folded import Folded
from wick.distributions.cauchy import Cauchy


class HalfCauchy(Folded):
    """The absolute value of a Cauchy value whose median is 0."""

    _family = Cauchy

    @property
    def mean(self) -> Tensor:
        return wick.full_like(self.scale, math.inf)

    @property
    def variance(self) -> Tensor:
        return self.mean
