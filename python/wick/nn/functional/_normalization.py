"""Normalisation and distances."""

from __future__ import annotations

import math
from collections.abc import Sequence

from wick import _C, Tensor
from wick._C import aten
from wick.nn.common_types import _size_any_t
from wick.nn.functional._overrides import overridable

__all__ = [
    "batch_norm",
    "cosine_similarity",
    "group_norm",
    "instance_norm",
    "layer_norm",
    "local_response_norm",
    "normalize",
    "pairwise_distance",
    "pdist",
    "rms_norm",
]

cosine_similarity = aten.cosine_similarity
pairwise_distance = aten.pairwise_distance
pdist = aten.pdist


def _no_variance(name: str, input: Tensor, unit: str) -> ValueError:
    return ValueError(
        f"{name}: the input {list(input.shape)} has one value for each {unit}, and so no variance; pass a larger one"
    )


def batch_norm(
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Standardises each channel: in training by the batch's statistics, which update the running ones in place."""
    if training and 0 < input.numel() == input.size(1):
        raise _no_variance("batch_norm", input, "channel")
    if eps <= 0 and (training or eps < 0):
        raise ValueError(f"batch_norm: eps is {eps}; make it positive")
    return aten.batch_norm(input, weight, bias, running_mean, running_var, training, momentum, eps, True)


def instance_norm(
    input: Tensor,
    running_mean: Tensor | None = None,
    running_var: Tensor | None = None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    use_input_stats: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Standardises each channel of each sample."""
    if use_input_stats and math.prod(input.shape[2:]) == 1:
        raise _no_variance("instance_norm", input, "sample and channel")
    return aten.instance_norm(input, weight, bias, running_mean, running_var, use_input_stats, momentum, eps, True)


def layer_norm(
    input: Tensor,
    normalized_shape: Sequence[int],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Standardises over the last dimensions, whose sizes are `normalized_shape`."""
    return aten.layer_norm(input, normalized_shape, weight, bias, eps)


def rms_norm(
    input: Tensor, normalized_shape: Sequence[int], weight: Tensor | None = None, eps: float | None = None
) -> Tensor:
    """Divides by the root mean square over the last dimensions, whose sizes are `normalized_shape`."""
    return aten.rms_norm(input, normalized_shape, weight, eps)


def group_norm(
    input: Tensor, num_groups: int, weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-5
) -> Tensor:
    """Standardises each group of channels of each sample."""
    if input.numel() == num_groups and input.dim() >= 2:
        raise _no_variance("group_norm", input, "group")
    return aten.group_norm(input, num_groups, weight, bias, eps)


@overridable
def local_response_norm(input: Tensor, size: int, alpha: float = 1e-4, beta: float = 0.75, k: float = 1.0) -> Tensor:
    """Divides by (k + alpha m) ** beta, where m is the mean square over `size` neighbouring channels."""
    if input.dim() < 3:
        raise ValueError(f"local_response_norm: the input has sizes {list(input.shape)}; pass [N, C, L, ...]")
    return _C.local_response_norm(input, size, alpha, beta, k)


@overridable
def normalize(
    input: Tensor, p: float = 2.0, dim: _size_any_t | None = 1, eps: float = 1e-12, out: Tensor | None = None
) -> Tensor:
    """Divides by the `p`-norm along `dim`, or by `eps` if that is larger."""
    if isinstance(dim, int) and isinstance(p, int | float) and isinstance(eps, float):
        return _C.normalize(input, p, dim, eps, out)
    # The C++ function takes one dimension, and plain numbers.
    divisor = input.norm(p, dim, keepdim=True).clamp_min(eps)
    return input / divisor if out is None else aten.div(input, divisor, out=out)
