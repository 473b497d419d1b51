"""Gradient clipping. Parameters without a gradient are skipped, and `foreach` has no effect: lists always are fused."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from types import GeneratorType

from wick import _C, Tensor

Tensors = Tensor | Iterable[Tensor]


def _listed(tensors: Tensors) -> list[Tensor]:
    listed = [tensors] if isinstance(tensors, Tensor) else list(tensors)
    if not listed and isinstance(tensors, GeneratorType):
        warnings.warn("clip_grad: the generator of parameters is empty or used up; nothing is clipped", stacklevel=3)
    return listed


def get_total_norm(
    tensors: Tensors, norm_type: float = 2.0, error_if_nonfinite: bool = False, foreach: bool | None = None
) -> Tensor:
    """The norm of the tensors, as one vector."""
    norm = _C.total_norm(_listed(tensors), float(norm_type))
    if error_if_nonfinite and not norm.isfinite():
        raise RuntimeError(
            f"get_total_norm: the norm is non-finite ({norm.item()}); find its cause, or pass error_if_nonfinite=False"
        )
    return norm


def clip_grads_with_norm_(
    parameters: Tensors, max_norm: float, total_norm: Tensor, foreach: bool | None = None
) -> None:
    """Scales gradients whose norm is `total_norm`, so that it is at most `max_norm`."""
    _C.clip_to_norm(_C.gradients_of(_listed(parameters)), total_norm, float(max_norm))


def clip_grad_norm_(
    parameters: Tensors,
    max_norm: float,
    norm_type: float = 2.0,
    error_if_nonfinite: bool = False,
    foreach: bool | None = None,
) -> Tensor:
    """Scales the gradients so that their norm, as one vector, is at most `max_norm`. Returns what it was."""
    gradients = _C.gradients_of(_listed(parameters))
    norm = get_total_norm(gradients, norm_type, error_if_nonfinite)
    _C.clip_to_norm(gradients, norm, float(max_norm))
    return norm


clip_grad_norm = clip_grad_norm_


def clip_grad_value_(parameters: Tensors, clip_value: float, foreach: bool | None = None) -> None:
    """Holds each element of the gradients within `clip_value` of zero."""
    _C.clip_grad_value(_listed(parameters), float(clip_value))
