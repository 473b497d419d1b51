"""The categorical distribution, with one-hot values."""

from __future__ import annotations

import wick
from wick import Tensor
from wick.distributions import constraints
from wick.distributions.categorical import OverCategories
from wick.distributions.distribution import Shape


class OneHotCategorical(OverCategories):
    """A vector with a 1 for the category that is drawn, and 0 for the others."""

    support = constraints.one_hot
    has_enumerate_support = True

    @property
    def mean(self) -> Tensor:
        return self.probs

    @property
    def mode(self) -> Tensor:
        return self._one_hot(self._categorical.mode)

    @property
    def variance(self) -> Tensor:
        return self.probs * (1 - self.probs)

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        return self._one_hot(self._categorical.sample(sample_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_value(value)
        return self._categorical.log_prob(value.max(-1)[1])

    def entropy(self) -> Tensor:
        return self._categorical.entropy()

    def enumerate_support(self, expand: bool = True) -> Tensor:
        return self._over_batch(self.probs.new_ones(self.event_shape).diag(), expand)

    def _one_hot(self, indices: Tensor) -> Tensor:
        return wick.nn.functional.one_hot(indices, self.event_shape[0]).to(self.probs)


class OneHotCategoricalStraightThrough(OneHotCategorical):
    """`OneHotCategorical`, whose samples pass their gradient straight to `probs` (Bengio and others, 2013)."""

    has_rsample = True

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self.sample(sample_shape) + (self.probs - self.probs.detach())
