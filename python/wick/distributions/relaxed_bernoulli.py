"""A continuous stand-in for the Bernoulli distribution (Maddison and others, 2017)."""

from __future__ import annotations

from typing import ClassVar

import wick
from wick import Tensor
from wick.distributions import constraints
from wick.distributions._probs import BinaryProbsOrLogits
from wick.distributions.distribution import Shape
from wick.distributions.transformed_distribution import TransformedDistribution
from wick.distributions.transforms import SigmoidTransform
from wick.distributions.utils import _open_uniform
from wick.nn.functional import logsigmoid


class LogitRelaxedBernoulli(BinaryProbsOrLogits):
    """The log-odds of a `RelaxedBernoulli` value."""

    support = constraints.real
    has_rsample = True

    def __init__(
        self,
        temperature: Tensor,
        probs: Tensor | float | None = None,
        logits: Tensor | float | None = None,
        validate_args: bool | None = None,
    ) -> None:
        super().__init__(probs, logits, validate_args)
        self.temperature = wick.as_tensor(temperature, dtype=self._param.dtype, device=self._param.device)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        noise = _open_uniform(self._extended_shape(sample_shape), self._param).logit()
        return (self.logits + noise) / self.temperature

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_value(value)
        noise = value * self.temperature - self.logits
        return self.temperature.log() + logsigmoid(noise) + logsigmoid(-noise)


class RelaxedBernoulli(TransformedDistribution):
    """A value between 0 and 1 that is differentiable in `probs`, and is over a half with that probability."""

    arg_constraints: ClassVar = LogitRelaxedBernoulli.arg_constraints
    support = constraints.unit_interval
    base_dist: LogitRelaxedBernoulli

    def __init__(
        self,
        temperature: Tensor,
        probs: Tensor | float | None = None,
        logits: Tensor | float | None = None,
        validate_args: bool | None = None,
    ) -> None:
        base = LogitRelaxedBernoulli(temperature, probs, logits, validate_args=False)
        super().__init__(base, SigmoidTransform(), validate_args)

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
