"""The chi-squared distribution."""

from __future__ import annotations

from typing import Any, ClassVar

from wick import Tensor
from wick.distributions import constraints
from wick.distributions.distribution import Distribution, Shape
from wick.distributions.gamma import Gamma


class Chi2(Gamma):
    """The sum of the squares of `df` standard normal values."""

    arg_constraints: ClassVar = {"df": constraints.positive}

    def __init__(self, df: Tensor | float, validate_args: bool | None = None) -> None:
        super().__init__(df / 2, 0.5, validate_args)

    def expand(self, batch_shape: Shape, _instance: Distribution | None = None) -> Any:
        new = super().expand(batch_shape, _instance)
        new.concentration, new.rate = self.concentration.expand(batch_shape), self.rate.expand(batch_shape)
        return new

    @property
    def df(self) -> Tensor:
        """The degrees of freedom."""
        return self.concentration * 2
