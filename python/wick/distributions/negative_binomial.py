"""The negative binomial distribution."""

from __future__ import annotations

from typing import ClassVar

import wick
from wick import Tensor
from wick.distributions import constraints
from wick.distributions._gamma_sampler import log_standard_gamma
from wick.distributions._probs import CountedTrials
from wick.distributions.distribution import Shape


class NegativeBinomial(CountedTrials):
    """The number of successes before `total_count` failures."""

    arg_constraints: ClassVar = {
        "total_count": constraints.greater_than_eq(0),
        "probs": constraints.half_open_interval(0.0, 1.0),
        "logits": constraints.real,
    }
    support = constraints.nonnegative_integer

    @property
    def mean(self) -> Tensor:
        return self.total_count * self.logits.exp()

    @property
    def mode(self) -> Tensor:
        return ((self.total_count - 1) * self.logits.exp()).floor().clamp_min(0)

    @property
    def variance(self) -> Tensor:
        return self.mean / (-self.logits).sigmoid()

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        with wick.no_grad():
            counts = self.total_count.expand(self._extended_shape(sample_shape))
            return wick.poisson((log_standard_gamma(counts) + self.logits).exp())

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_value(value)
        trials = self.total_count + value
        log_ways = trials.lgamma() - self.total_count.lgamma() - (value + 1.0).lgamma()
        return log_ways.masked_fill(trials == 0, 0) + self._log_sequence(value, self.total_count)
