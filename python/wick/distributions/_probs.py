"""Distributions that take either probabilities or logits."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

import wick
from wick import Tensor
from wick.distributions import constraints
from wick.distributions.constraints import Constraint
from wick.distributions.distribution import Distribution
from wick.distributions.utils import broadcast_all, lazy_property, logits_to_probs, probs_to_logits
from wick.nn.functional import logsigmoid


def only_one(name: str, **given: Any) -> Any:
    """The one argument that is not None."""
    values = [value for value in given.values() if value is not None]
    if len(values) != 1:
        raise ValueError(f"{name}: got {len(values)} of {', '.join(given)}; pass exactly one")
    return values[0]


class ProbsOrLogits(Distribution):
    """Keeps whichever of `probs` and `logits` it was given, and derives the other on demand."""

    _is_binary = False

    def _keep(self, param: Tensor, is_logits: bool) -> None:
        self._is_logits = is_logits
        vars(self)["logits" if is_logits else "probs"] = param

    @property
    def _param(self) -> Tensor:
        return self.logits if self._is_logits else self.probs

    @property
    def param_shape(self) -> wick.Size:
        """The shape of `probs` and of `logits`."""
        return self._param.shape

    @lazy_property
    def logits(self) -> Tensor:
        """The log-probabilities or, of an event that happens or not, the log-odds."""
        return probs_to_logits(self.probs, self._is_binary)

    @lazy_property
    def probs(self) -> Tensor:
        """The probabilities."""
        return logits_to_probs(self.logits, self._is_binary)


class BinaryProbsOrLogits(ProbsOrLogits):
    """A distribution of independent trials, each of which succeeds or not."""

    arg_constraints: ClassVar[Mapping[str, Constraint]] = {
        "probs": constraints.unit_interval,
        "logits": constraints.real,
    }
    _is_binary = True

    def __init__(
        self,
        probs: Tensor | float | None = None,
        logits: Tensor | float | None = None,
        validate_args: bool | None = None,
    ) -> None:
        (param,) = broadcast_all(only_one(type(self).__name__, probs=probs, logits=logits))
        self._keep(param, is_logits=probs is None)
        super().__init__(param.shape, validate_args=validate_args)

    def _log_sequence(self, successes: Tensor | float, failures: Tensor | float) -> Tensor:
        """The log-probability of one sequence of outcomes."""
        return times_log(successes, logsigmoid(self.logits)) + times_log(failures, logsigmoid(-self.logits))


class CountedTrials(BinaryProbsOrLogits):
    """Trials with a `total_count` beside their probability."""

    def __init__(
        self,
        total_count: Tensor | float,
        probs: Tensor | float | None = None,
        logits: Tensor | float | None = None,
        validate_args: bool | None = None,
    ) -> None:
        (param,) = broadcast_all(only_one(type(self).__name__, probs=probs, logits=logits))
        self.total_count, param = broadcast_all(
            wick.as_tensor(total_count, dtype=param.dtype, device=param.device), param
        )
        super().__init__(None if probs is None else param, None if logits is None else param, validate_args)


def times_log(count: Tensor | float, log_prob: Tensor) -> Tensor:
    """Their product, in which a count of 0 cancels a log-probability of minus infinity."""
    return count * log_prob.clamp_min(wick.finfo(log_prob.dtype).min)
