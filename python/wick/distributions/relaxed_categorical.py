"""The Gumbel-softmax, a continuous stand-in for the categorical distribution (Jang and others, 2017)."""

from __future__ import annotations

import math
from typing import ClassVar

import wick
from wick import Tensor
from wick.distributions import constraints
from wick.distributions.categorical import OverCategories
from wick.distributions.distribution import Shape
from wick.distributions.transformed_distribution import TransformedDistribution
from wick.distributions.transforms import ExpTransform
from wick.distributions.utils import _open_uniform


class ExpRelaxedCategorical(OverCategories):
    """The log of a `RelaxedOneHotCategorical` value."""

    support = constraints.real_vector
    has_rsample = True

    def __init__(
        self,
        temperature: Tensor,
        probs: Tensor | None = None,
        logits: Tensor | None = None,
        validate_args: bool | None = None,
    ) -> None:
        super().__init__(probs, logits, validate_args)
        self.temperature = wick.as_tensor(temperature, dtype=self.logits.dtype, device=self.logits.device)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        noise = -(-_open_uniform(self._extended_shape(sample_shape), self.logits).log()).log()
        return ((self.logits + noise) / self.temperature).log_softmax(-1)

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_value(value)
        count = self.event_shape[0]
        scores = (self.logits - value * self.temperature).log_softmax(-1)
        return scores.sum(-1) + math.lgamma(count) + (count - 1) * self.temperature.log()


class RelaxedOneHotCategorical(TransformedDistribution):
    """A vector of probabilities that is differentiable in `probs`, and is largest at a category drawn from them."""

    arg_constraints: ClassVar = ExpRelaxedCategorical.arg_constraints
    support = constraints.simplex
    base_dist: ExpRelaxedCategorical

    def __init__(
        self,
        temperature: Tensor,
        probs: Tensor | None = None,
        logits: Tensor | None = None,
        validate_args: bool | None = None,
    ) -> None:
        base = ExpRelaxedCategorical(temperature, probs, logits, validate_args=False)
        super().__init__(base, ExpTransform(), validate_args)

    @property
    def temperature(self) -> Tensor:
        """The lower it is, the closer the draws are to discrete ones."""
        return self.base_dist.temperature

    @property
    def probs(self) -> Tensor:
        """The probabilities of the distribution that is relaxed."""
        return self.base_dist.probs

    @property
    def logits(self) -> Tensor:
        """Its logits."""
        return self.base_dist.logits
