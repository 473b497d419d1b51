"""Pieces for writing distributions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from numbers import Number
from typing import Any, Generic, TypeVar

import wick
from wick import Tensor

Value = TypeVar("Value")

euler_constant = 0.5772156649015329


def broadcast_all(*values: Tensor | float) -> tuple[Tensor, ...]:
    """Makes tensors of one shape. Numbers take the dtype and the device of the first tensor."""
    tensors = [value for value in values if isinstance(value, Tensor)]
    if len(tensors) == len(values):
        return tuple(wick.broadcast_tensors(*tensors))
    for value in values:
        if not isinstance(value, Tensor | Number):
            raise ValueError(f"broadcast_all: a value is a {type(value).__name__}; pass tensors or numbers")
    dtype, device = (tensors[0].dtype, tensors[0].device) if tensors else (wick.get_default_dtype(), None)
    return broadcast_all(
        *(each if isinstance(each, Tensor) else wick.tensor(each, dtype=dtype, device=device) for each in values)
    )


def logits_to_probs(logits: Tensor, is_binary: bool = False) -> Tensor:
    """The softmax over the last dimension or, for log-odds, the sigmoid."""
    return logits.sigmoid() if is_binary else logits.softmax(-1)


def clamp_probs(probs: Tensor) -> Tensor:
    """Keeps probabilities one rounding error away from 0 and 1."""
    eps = wick.finfo(probs.dtype).eps
    return probs.clamp(eps, 1 - eps)


def probs_to_logits(probs: Tensor, is_binary: bool = False) -> Tensor:
    """The log, or the log-odds, of `clamp_probs(probs)`."""
    probs = clamp_probs(probs)
    return probs.log() - (-probs).log1p() if is_binary else probs.log()


class lazy_property(Generic[Value]):
    """A property that is computed on first use, with gradients, and is then an ordinary attribute."""

    def __init__(self, wrapped: Callable[[Any], Value]) -> None:
        self.wrapped = wrapped
        self.__doc__ = wrapped.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        with wick.enable_grad():
            value = self.wrapped(instance)
        setattr(instance, self.wrapped.__name__, value)
        return value


def _sum_rightmost(value: Tensor, dim: int) -> Tensor:
    return value.flatten(-dim).sum(-1) if dim else value


def _standard_normal(shape: Sequence[int], dtype: wick.dtype, device: wick.device) -> Tensor:
    return wick.randn(shape, dtype=dtype, device=device)


def _open_uniform(shape: Sequence[int], like: Tensor) -> Tensor:
    """Uniform noise that is never 0 or 1, so that its logs are finite."""
    return clamp_probs(like.new_empty(shape).uniform_())
