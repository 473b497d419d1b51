"""The Bernoulli distribution."""

from __future__ import annotations

import math

from wick import Tensor
from wick.distributions import constraints
from wick.distributions._probs import BinaryProbsOrLogits
from wick.distributions.distribution import Shape
from wick.distributions.exp_family import ExponentialFamily


class Bernoulli(BinaryProbsOrLogits, ExponentialFamily):
    """1 with the probability `probs`, and otherwise 0."""

    support = constraints.boolean
    has_enumerate_support = True

    @property
    def mean(self) -> Tensor:
        return self.probs

    @property
    def mode(self) -> Tensor:
        return (self.probs > 0.5).to(self.probs).masked_fill(self.probs == 0.5, math.nan)

    @property
    def variance(self) -> Tensor:
        return self.probs * (1 - self.probs)

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        return self.probs.detach().expand(self._extended_shape(sample_shape)).bernoulli()

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_value(value)
        value = value.to(self._param.dtype)
        return self._log_sequence(value, 1 - value)

    def entropy(self) -> Tensor:
        return -self._log_sequence(self.probs, 1 - self.probs)

    def enumerate_support(self, expand: bool = True) -> Tensor:
        return self._over_batch(self._param.new_tensor([0, 1]), expand)
