"""Mixtures."""

from __future__ import annotations

from wick import Tensor
from wick.distributions import constraints
from wick.distributions.categorical import Categorical
from wick.distributions.constraints import Constraint
from wick.distributions.distribution import Distribution, Shape


class MixtureSameFamily(Distribution):
    """Picks one of the components, which lie along the last dimension of their batch, and draws from it."""

    def __init__(
        self, mixture_distribution: Categorical, component_distribution: Distribution, validate_args: bool | None = None
    ) -> None:
        if not (isinstance(mixture_distribution, Categorical) and isinstance(component_distribution, Distribution)):
            raise ValueError(
                "MixtureSameFamily: pass a Categorical for the weights, and a Distribution for the components"
            )
        weights, components = mixture_distribution.param_shape, component_distribution.batch_shape
        sizes = zip(reversed(weights), reversed(components), strict=False)
        if weights[-1:] != components[-1:] or any(left != right and 1 not in (left, right) for left, right in sizes):
            raise ValueError(
                f"MixtureSameFamily: the weights have the shape {list(weights)} and the components the batch shape "
                f"{list(components)}; they must broadcast, and end in the same size"
            )
        self._mixture_distribution = mixture_distribution
        self._component_distribution = component_distribution
        self._event_ndims = len(component_distribution.event_shape)
        self._component_dim = -1 - self._event_ndims
        super().__init__(components[:-1], component_distribution.event_shape, validate_args)

    def __repr__(self) -> str:
        return f"MixtureSameFamily(\n  {self.mixture_distribution},\n  {self.component_distribution})"

    @property
    def mixture_distribution(self) -> Categorical:
        """Which component is picked."""
        return self._mixture_distribution

    @property
    def component_distribution(self) -> Distribution:
        """The batch of components."""
        return self._component_distribution

    @constraints.dependent_property()
    def support(self) -> Constraint | None:
        support = self.component_distribution.support
        return None if support is None else constraints.MixtureSameFamilyConstraint(support)

    @property
    def mean(self) -> Tensor:
        return self._weighted_sum(self.component_distribution.mean)

    @property
    def variance(self) -> Tensor:
        components = self.component_distribution
        offsets = components.mean - self.mean.unsqueeze(self._component_dim)
        return self._weighted_sum(components.variance + offsets.square())

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        picked = self.mixture_distribution.expand(self.batch_shape).sample(sample_shape)
        draws = self.component_distribution.sample(sample_shape)
        index = picked.reshape((*picked.shape, 1, *[1] * self._event_ndims))
        return draws.take_along_dim(index, self._component_dim).squeeze(self._component_dim)

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_value(value)
        each = self.component_distribution.log_prob(value.unsqueeze(self._component_dim))
        return (each + self.mixture_distribution.logits.log_softmax(-1)).logsumexp(-1)

    def cdf(self, value: Tensor) -> Tensor:
        return self._weighted_sum(self.component_distribution.cdf(value.unsqueeze(self._component_dim)))

    def _weighted_sum(self, values: Tensor) -> Tensor:
        weights = self.mixture_distribution.probs
        return (weights.reshape((*weights.shape, *[1] * self._event_ndims)) * values).sum(self._component_dim)
