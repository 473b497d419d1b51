"""The log-normal distribution."""

from __future__ import annotations

from typing import ClassVar

from wick import Tensor
from wick.distributions import constraints
from wick.distributions.normal import Normal
from wick.distributions.transformed_distribution import TransformedDistribution
from wick.distributions.transforms import ExpTransform


class LogNormal(TransformedDistribution):
    """The exponential of a normal value."""

    arg_constraints: ClassVar = Normal.arg_constraints
    support = constraints.positive
    base_dist: Normal

    def __init__(self, loc: Tensor | float, scale: Tensor | float, validate_args: bool | None = None) -> None:
        super().__init__(Normal(loc, scale, validate_args=False), ExpTransform(), validate_args)

    @property
    def loc(self) -> Tensor:
        """The mean of the log."""
        return self.base_dist.loc

    @property
    def scale(self) -> Tensor:
        """The standard deviation of the log."""
        return self.base_dist.scale

    @property
    def mean(self) -> Tensor:
        return (self.loc + self.scale.square() / 2).exp()

    @property
    def mode(self) -> Tensor:
        return (self.loc - self.scale.square()).exp()

    @property
    def variance(self) -> Tensor:
        return self.scale.square().expm1() * self.mean.square()

    def entropy(self) -> Tensor:
        return self.base_dist.entropy() + self.loc
