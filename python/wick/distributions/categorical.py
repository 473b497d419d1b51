"""The categorical distribution."""

from __future__ import annotations

import math
from typing import ClassVar

import wick
from wick import Tensor
from wick.distributions import constraints
from wick.distributions._probs import ProbsOrLogits, only_one, times_log
from wick.distributions.constraints import Constraint
from wick.distributions.distribution import Distribution, Shape


class Categorical(ProbsOrLogits):
    """An index into the last dimension of `probs` or of `logits`, which need not be normalised."""

    arg_constraints: ClassVar = {"probs": constraints.simplex, "logits": constraints.real_vector}
    has_enumerate_support = True

    def __init__(
        self, probs: Tensor | None = None, logits: Tensor | None = None, validate_args: bool | None = None
    ) -> None:
        param: Tensor = only_one("Categorical", probs=probs, logits=logits)
        if param.dim() == 0:
            raise ValueError("Categorical: the parameter is 0-dim; give it a last dimension for the categories")
        self._keep(param.log_softmax(-1) if probs is None else param / param.sum(-1, keepdim=True), probs is None)
        self._num_events = param.size(-1)
        super().__init__(param.shape[:-1], validate_args=validate_args)

    @constraints.dependent_property(is_discrete=True)
    def support(self) -> Constraint:
        return constraints.integer_interval(0, self._num_events - 1)

    @property
    def mean(self) -> Tensor:
        return self._param.new_full(self.batch_shape, math.nan)

    @property
    def mode(self) -> Tensor:
        return self.probs.argmax(-1)

    @property
    def variance(self) -> Tensor:
        return self.mean

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        draws = self.probs.detach().reshape(-1, self._num_events).multinomial(math.prod(sample_shape), True)
        return draws.T.reshape(self._extended_shape(sample_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_value(value)
        index, logits = wick.broadcast_tensors(value.long().unsqueeze(-1), self.logits)
        return logits.gather(-1, index[..., :1]).squeeze(-1)

    def entropy(self) -> Tensor:
        return -times_log(self.probs, self.logits).sum(-1)

    def enumerate_support(self, expand: bool = True) -> Tensor:
        return self._over_batch(wick.arange(self._num_events, device=self._param.device), expand)


class OverCategories(Distribution):
    """A distribution of vectors that have an element for each category."""

    arg_constraints: ClassVar = Categorical.arg_constraints

    def __init__(
        self, probs: Tensor | None = None, logits: Tensor | None = None, validate_args: bool | None = None
    ) -> None:
        self._categorical = Categorical(probs, logits, validate_args=False)
        super().__init__(self.param_shape[:-1], self.param_shape[-1:], validate_args)

    @property
    def probs(self) -> Tensor:
        """The categories' probabilities."""
        return self._categorical.probs

    @property
    def logits(self) -> Tensor:
        """The logs of `probs`."""
        return self._categorical.logits

    @property
    def param_shape(self) -> wick.Size:
        """The shape of `probs`."""
        return self._categorical.param_shape
