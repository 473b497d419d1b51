"""Student's t distribution."""

from __future__ import annotations

import math
from typing import ClassVar

import wick
from wick import Tensor
from wick.distributions import constraints
from wick.distributions._gamma_sampler import log_standard_gamma
from wick.distributions.distribution import Distribution, Shape
from wick.distributions.utils import broadcast_all


class StudentT(Distribution):
    """A bell with `df` degrees of freedom. The fewer there are, the heavier its tails."""

    arg_constraints: ClassVar = {"df": constraints.positive, "loc": constraints.real, "scale": constraints.positive}
    support = constraints.real
    has_rsample = True

    def __init__(
        self,
        df: Tensor | float,
        loc: Tensor | float = 0.0,
        scale: Tensor | float = 1.0,
        validate_args: bool | None = None,
    ) -> None:
        self.df, self.loc, self.scale = broadcast_all(df, loc, scale)
        super().__init__(self.df.shape, validate_args=validate_args)

    @property
    def mean(self) -> Tensor:
        return self.loc.masked_fill(self.df <= 1, math.nan)

    @property
    def mode(self) -> Tensor:
        return self.loc

    @property
    def variance(self) -> Tensor:
        df = self.df.masked_fill(self.df <= 2, 3)
        finite = self.scale.square() * df / (df - 2)
        return finite.masked_fill(self.df <= 2, math.inf).masked_fill(self.df <= 1, math.nan)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        half = self.df.expand(self._extended_shape(sample_shape)) / 2
        spread = ((half.log() - log_standard_gamma(half)) / 2).exp()
        return self.loc + self.scale * spread * wick.randn_like(half)

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_value(value)
        z = (value - self.loc) / self.scale
        return -(self.df + 1) / 2 * (z.square() / self.df).log1p() - self._log_width()

    def entropy(self) -> Tensor:
        half = self.df / 2
        return self._log_width() + (half + 0.5) * ((half + 0.5).digamma() - half.digamma())

    def _log_width(self) -> Tensor:
        half = self.df / 2
        return self.scale.log() + (math.pi * self.df).log() / 2 + half.lgamma() - (half + 0.5).lgamma()
