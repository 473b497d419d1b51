"""The multinomial distribution."""

from __future__ import annotations

import math

import wick
from wick import Tensor
from wick.distributions import constraints
from wick.distributions._probs import times_log
from wick.distributions.binomial import Binomial
from wick.distributions.categorical import OverCategories
from wick.distributions.constraints import Constraint
from wick.distributions.distribution import Shape


class Multinomial(OverCategories):
    """How often each category comes up in `total_count` draws."""

    def __init__(
        self,
        total_count: int = 1,
        probs: Tensor | None = None,
        logits: Tensor | None = None,
        validate_args: bool | None = None,
    ) -> None:
        if not isinstance(total_count, int):
            raise NotImplementedError(f"Multinomial: total_count is a {type(total_count).__name__}; pass one int")
        self.total_count = total_count
        super().__init__(probs, logits, validate_args)

    @constraints.dependent_property(is_discrete=True, event_dim=1)
    def support(self) -> Constraint:
        return constraints.multinomial(self.total_count)

    @property
    def mean(self) -> Tensor:
        return self.total_count * self.probs

    @property
    def variance(self) -> Tensor:
        return self.mean * (1 - self.probs)

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        draws = self._categorical.sample((self.total_count, *sample_shape)).movedim(0, -1)
        counts = draws.new_zeros(self._extended_shape(sample_shape))
        return counts.scatter_add_(-1, draws, wick.ones_like(draws)).to(self.probs)

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_value(value)
        value = value.to(self.logits.dtype)
        return (value.sum(-1) + 1).lgamma() + (times_log(value, self.logits) - (value + 1).lgamma()).sum(-1)

    def entropy(self) -> Tensor:
        marginal = Binomial(self.total_count, self.probs, validate_args=False)
        counts = marginal.enumerate_support(expand=False)
        mean_log_factorials = (marginal.log_prob(counts).exp() * (counts + 1).lgamma()).sum((0, -1))
        return self.total_count * self._categorical.entropy() - math.lgamma(self.total_count + 1) + mean_log_factorials
