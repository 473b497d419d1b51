"""Exponential families."""

from __future__ import annotations

from collections.abc import Sequence

import wick
from wick import Tensor
from wick.distributions.distribution import Distribution
from wick.distributions.utils import _sum_rightmost


class ExponentialFamily(Distribution):
    """Distributions whose log-density is linear in some statistics of the value.

    A subclass gets its entropy and its KL divergence by defining `_natural_params`, `_log_normalizer` and
    `_mean_carrier_measure`.
    """

    @property
    def _natural_params(self) -> Sequence[Tensor]:
        raise self._lacks("_natural_params")

    def _log_normalizer(self, *natural_params: Tensor) -> Tensor:
        raise self._lacks("_log_normalizer")

    @property
    def _mean_carrier_measure(self) -> Tensor | float:
        raise self._lacks("_mean_carrier_measure")

    def _tangent_at(self, point: Sequence[Tensor | float]) -> Tensor:
        """The log-normalizer's tangent plane at these natural parameters, evaluated at other ones."""
        with wick.enable_grad():
            own = [
                each.clone() if each.requires_grad else each.detach().requires_grad_() for each in self._natural_params
            ]
            height = self._log_normalizer(*own)
            slopes = wick.autograd.grad(height.sum(), own, create_graph=True)
        for slope, start, end in zip(slopes, own, point, strict=True):
            height = height + _sum_rightmost(slope * (end - start), start.dim() - len(self.batch_shape))
        return height

    def entropy(self) -> Tensor:
        return self._tangent_at([0.0] * len(self._natural_params)) - self._mean_carrier_measure
