"""Distributions of functions of random values."""

from __future__ import annotations

from typing import Any

import wick
from wick import Tensor
from wick.distributions import constraints
from wick.distributions._transform import ComposeTransform, Transform
from wick.distributions.distribution import Distribution, Shape
from wick.distributions.independent import Independent
from wick.distributions.utils import _sum_rightmost


class TransformedDistribution(Distribution):
    """The distribution of draws from `base_distribution` that went through the transforms, in order."""

    def __init__(
        self,
        base_distribution: Distribution,
        transforms: Transform | list[Transform],
        validate_args: bool | None = None,
    ) -> None:
        self.transforms = transforms if isinstance(transforms, list) else [transforms]
        if not all(isinstance(transform, Transform) for transform in self.transforms):
            raise ValueError(
                f"TransformedDistribution: transforms is {transforms!r}; pass a Transform, or a list of them"
            )
        whole = ComposeTransform(self.transforms)
        base_shape, base_rank = base_distribution._extended_shape(), len(base_distribution.event_shape)
        if len(base_shape) < whole.domain.event_dim:
            raise ValueError(
                f"TransformedDistribution: the base's draws have the shape {list(base_shape)}; "
                f"the transforms need {whole.domain.event_dim} dimensions"
            )
        shape = whole.forward_shape(base_shape)
        # A transform's parameters may enlarge the batch, and it may take dimensions of the batch as part of an event.
        if (needed := whole.inverse_shape(shape)) != base_shape:
            base_distribution = base_distribution.expand(needed[: len(needed) - base_rank])
        if whole.domain.event_dim > base_rank:
            base_distribution = Independent(base_distribution, whole.domain.event_dim - base_rank)
        self.base_dist = base_distribution
        kept = len(base_distribution.batch_shape)
        super().__init__(shape[:kept], shape[kept:], validate_args)

    @property
    def has_rsample(self) -> Any:
        return self.base_dist.has_rsample

    @constraints.dependent_property()
    def support(self) -> Any:
        if not self.transforms:
            return self.base_dist.support
        support = self.transforms[-1].codomain
        extra = len(self.event_shape) - support.event_dim
        return constraints.independent(support, extra) if extra > 0 else support

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        with wick.no_grad():
            return self._transformed(self.base_dist.sample(sample_shape))

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self._transformed(self.base_dist.rsample(sample_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_value(value)
        rank = len(self.event_shape)
        log_stretch: Tensor | float = 0.0
        for transform in reversed(self.transforms):
            source = transform.inv(value)
            rank += transform.domain.event_dim - transform.codomain.event_dim
            each = transform.log_abs_det_jacobian(source, value)
            log_stretch = log_stretch + _sum_rightmost(each, rank - transform.domain.event_dim)
            value = source
        return self.base_dist.log_prob(value) - log_stretch

    def cdf(self, value: Tensor) -> Tensor:
        for transform in reversed(self.transforms):
            value = transform.inv(value)
        return self._mirrored_if_falling(self.base_dist.cdf(value))

    def icdf(self, value: Tensor) -> Tensor:
        return self._transformed(self.base_dist.icdf(self._mirrored_if_falling(value)))

    def _transformed(self, value: Tensor) -> Tensor:
        for transform in self.transforms:
            value = transform(value)
        return value

    def _mirrored_if_falling(self, probability: Tensor) -> Tensor:
        sign = ComposeTransform(self.transforms).sign
        return probability if isinstance(sign, int) and sign == 1 else sign * (probability - 0.5) + 0.5
