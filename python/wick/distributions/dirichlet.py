"""The Dirichlet distribution."""

from __future__ import annotations

from typing import ClassVar

import wick
from wick import Tensor
from wick.distributions import constraints
from wick.distributions._gamma_sampler import log_standard_gamma
from wick.distributions.distribution import Shape
from wick.distributions.exp_family import ExponentialFamily


class Dirichlet(ExponentialFamily):
    """A vector of probabilities, with a density in proportion to the product of `x ** (concentration - 1)`."""

    arg_constraints: ClassVar = {"concentration": constraints.independent(constraints.positive, 1)}
    support = constraints.simplex
    has_rsample = True

    def __init__(self, concentration: Tensor, validate_args: bool | None = None) -> None:
        if concentration.dim() == 0:
            raise ValueError("Dirichlet: concentration is 0-dim; give it a last dimension for the categories")
        self.concentration = concentration
        super().__init__(concentration.shape[:-1], concentration.shape[-1:], validate_args)

    @property
    def mean(self) -> Tensor:
        return self.concentration / self.concentration.sum(-1, keepdim=True)

    @property
    def mode(self) -> Tensor:
        excess = (self.concentration - 1).clamp_min(0)
        # If every concentration is below 1, each corner is a mode, and the first is given.
        is_cornered = (self.concentration < 1).all(-1, keepdim=True)
        excess = excess + is_cornered * (wick.arange(excess.size(-1), device=excess.device) == 0)
        return excess / excess.sum(-1, keepdim=True)

    @property
    def variance(self) -> Tensor:
        return self.mean * (1 - self.mean) / (self.concentration.sum(-1, keepdim=True) + 1)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        draws = log_standard_gamma(self.concentration.expand(self._extended_shape(sample_shape))).softmax(-1)
        limits = wick.finfo(draws.dtype)
        return draws.clamp(limits.tiny, 1 - limits.eps / 2)

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_value(value)
        return (self.concentration - 1).xlogy(value).sum(-1) - self._log_beta()

    def entropy(self) -> Tensor:
        return self._log_beta() - ((self.concentration - 1) * self._mean_logs()).sum(-1)

    def _log_beta(self) -> Tensor:
        return self.concentration.lgamma().sum(-1) - self.concentration.sum(-1).lgamma()

    def _mean_logs(self) -> Tensor:
        return self.concentration.digamma() - self.concentration.sum(-1, keepdim=True).digamma()
