"""The binomial distribution."""

from __future__ import annotations

from typing import ClassVar

import wick
from wick import Tensor
from wick.distributions import constraints
from wick.distributions._probs import CountedTrials, times_log
from wick.distributions.constraints import Constraint
from wick.distributions.distribution import Shape


class Binomial(CountedTrials):
    """The number of successes in `total_count` trials."""

    arg_constraints: ClassVar = {"total_count": constraints.nonnegative_integer, **CountedTrials.arg_constraints}
    has_enumerate_support = True

    def __init__(
        self,
        total_count: Tensor | int = 1,
        probs: Tensor | float | None = None,
        logits: Tensor | float | None = None,
        validate_args: bool | None = None,
    ) -> None:
        super().__init__(total_count, probs, logits, validate_args)

    @constraints.dependent_property(is_discrete=True)
    def support(self) -> Constraint:
        return constraints.integer_interval(0, self.total_count)

    @property
    def mean(self) -> Tensor:
        return self.total_count * self.probs

    @property
    def mode(self) -> Tensor:
        return ((self.total_count + 1) * self.probs).floor().minimum(self.total_count)

    @property
    def variance(self) -> Tensor:
        return self.mean * (1 - self.probs)

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        shape = self._extended_shape(sample_shape)
        return wick.binomial(self.total_count.detach().expand(shape), self.probs.detach().expand(shape))

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_value(value)
        return self._log_mass(value.to(self._param.dtype))

    def _log_mass(self, successes: Tensor) -> Tensor:
        failures = self.total_count - successes
        log_ways = (self.total_count + 1).lgamma() - (successes + 1).lgamma() - (failures + 1).lgamma()
        return log_ways + self._log_sequence(successes, failures)

    def entropy(self) -> Tensor:
        log_mass = self._log_mass(self.enumerate_support(expand=False))
        return -times_log(log_mass.exp(), log_mass).sum(0)

    def enumerate_support(self, expand: bool = True) -> Tensor:
        count = int(self.total_count.max())
        if self.total_count.min() != count:
            raise NotImplementedError("enumerate_support: total_count varies over the batch; give it one value")
        return self._over_batch(wick.arange(count + 1, device=self._param.device).to(self._param), expand)
