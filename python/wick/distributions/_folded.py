"""The sizes of values that are symmetric about 0."""

from __future__ import annotations

import math
from typing import ClassVar

import wick
from wick import Tensor
from wick.distributions import constraints
from wick.distributions._location_scale import LocationScale
from wick.distributions.transformed_distribution import TransformedDistribution
from wick.distributions.transforms import AbsTransform


class Folded(TransformedDistribution):
    """The absolute value of a draw from `_family(0, scale)`."""

    arg_constraints: ClassVar = {"scale": constraints.positive}
    support = constraints.nonnegative
    base_dist: LocationScale
    _family: ClassVar[type[LocationScale]]

    def __init__(self, scale: Tensor | float, validate_args: bool | None = None) -> None:
        super().__init__(self._family(0, scale, validate_args=False), AbsTransform(), validate_args)

    @property
    def scale(self) -> Tensor:
        """The scale before folding."""
        return self.base_dist.scale

    @property
    def mode(self) -> Tensor:
        return wick.zeros_like(self.scale)

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_value(value)
        return wick.where(value >= 0, self.base_dist.log_prob(value) + math.log(2), -math.inf)

    def cdf(self, value: Tensor) -> Tensor:
        self._check_value(value)
        return 2 * self.base_dist.cdf(value) - 1

    def icdf(self, value: Tensor) -> Tensor:
        return self.base_dist.icdf((value + 1) / 2)

    def entropy(self) -> Tensor:
        return self.base_dist.entropy() - math.log(2)
