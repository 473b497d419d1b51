"""The geometric distribution."""

from __future__ import annotations

import wick
from wick import Tensor
from wick.distributions import constraints
from wick.distributions._probs import BinaryProbsOrLogits
from wick.distributions.distribution import Shape


class Geometric(BinaryProbsOrLogits):
    """The number of failures before the first success."""

    support = constraints.nonnegative_integer

    def __init__(
        self,
        probs: Tensor | float | None = None,
        logits: Tensor | float | None = None,
        validate_args: bool | None = None,
    ) -> None:
        super().__init__(probs, logits, validate_args)
        if self._validate_args and probs is not None:
            self._require_within(constraints.positive, "probs", self._param)

    @property
    def mean(self) -> Tensor:
        return 1 / self.probs - 1

    @property
    def mode(self) -> Tensor:
        return wick.zeros_like(self._param)

    @property
    def variance(self) -> Tensor:
        return self.mean / self.probs

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        noise = self._param.new_empty(self._extended_shape(sample_shape)).exponential_()
        return (-noise / (-self.probs.detach()).log1p()).floor()

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_value(value)
        if self._is_logits:
            return self._log_sequence(1, value)
        return wick.special.xlog1py(value, -self.probs.where(value != 0, 0)) + self.probs.log()

    def entropy(self) -> Tensor:
        return -self._log_sequence(self.probs, 1 - self.probs) / self.probs
