"""Pooling and unpooling of [N, C, ...] or [C, ...]. A stride of None is the kernel's size."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import wick
from wick import Tensor
from wick._C import aten
from wick.nn._sizes import expand, spatial_sizes
from wick.nn.common_types import _ratio_any_t, _size_any_opt_t, _size_any_t

__all__ = [
    "adaptive_avg_pool1d",
    "adaptive_avg_pool2d",
    "adaptive_avg_pool3d",
    "adaptive_max_pool1d",
    "adaptive_max_pool1d_with_indices",
    "adaptive_max_pool2d",
    "adaptive_max_pool2d_with_indices",
    "adaptive_max_pool3d",
    "adaptive_max_pool3d_with_indices",
    "avg_pool1d",
    "avg_pool2d",
    "avg_pool3d",
    "fractional_max_pool2d",
    "fractional_max_pool2d_with_indices",
    "fractional_max_pool3d",
    "fractional_max_pool3d_with_indices",
    "lp_pool1d",
    "lp_pool2d",
    "lp_pool3d",
    "max_pool1d",
    "max_pool1d_with_indices",
    "max_pool2d",
    "max_pool2d_with_indices",
    "max_pool3d",
    "max_pool3d_with_indices",
    "max_unpool1d",
    "max_unpool2d",
    "max_unpool3d",
]

_Function = TypeVar("_Function", bound=Callable[..., Any])

# The functions of a family differ only in their number of dimensions, so one factory makes each family. Those with
# `return_indices` give a tensor or a pair, and are annotated with `Any` so that callers need no cast.


def _named(name: str, function: _Function) -> _Function:
    function.__name__ = function.__qualname__ = name
    return function


def _avg_pool(dims: int) -> Callable[..., Tensor]:
    pool: Callable[..., Tensor] = getattr(aten, f"avg_pool{dims}d")

    def avg_pool(
        input: Tensor, kernel_size: _size_any_t, stride: _size_any_t | None = None, *args: Any, **kwargs: Any
    ) -> Tensor:
        """The mean of each window. `padding`, `ceil_mode`, `count_include_pad` and `divisor_override` may follow."""
        return pool(input, kernel_size, () if stride is None else stride, *args, **kwargs)

    return _named(f"avg_pool{dims}d", avg_pool)


def _max_pool(dims: int, always_indices: bool = False) -> Callable[..., Any]:
    name = f"max_pool{dims}d"
    values_only, with_indices = getattr(aten, name), getattr(aten, f"{name}_with_indices")

    def max_pool(
        input: Tensor,
        kernel_size: _size_any_t,
        stride: _size_any_t | None = None,
        padding: _size_any_t = 0,
        dilation: _size_any_t = 1,
        ceil_mode: bool = False,
        return_indices: bool = False,
    ) -> Any:
        """The maximum of each window, and if asked for, its index in the flattened channel."""
        pool = with_indices if return_indices or always_indices else values_only
        return pool(input, kernel_size, () if stride is None else stride, padding, dilation, ceil_mode)

    return _named(f"{name}_with_indices" if always_indices else name, max_pool)


def _adapted_sizes(name: str, input: Tensor, output_size: _size_any_opt_t, dims: int) -> Sequence[int]:
    if isinstance(output_size, int):
        return (output_size,) * dims
    wanted = output_size if isinstance(output_size, Sequence) else (output_size,) * dims
    if input.dim() <= len(wanted):
        raise ValueError(f"{name}: the input has sizes {list(input.shape)}; pass [N, C, ...] or [C, ...] for {wanted}")
    return [input.size(dim) if size is None else size for dim, size in enumerate(wanted, -len(wanted))]


def _adaptive_avg_pool(dims: int) -> Callable[..., Tensor]:
    name = f"adaptive_avg_pool{dims}d"
    pool: Callable[..., Tensor] = getattr(aten, name)

    def adaptive_avg_pool(input: Tensor, output_size: _size_any_opt_t) -> Tensor:
        """The means of windows that are chosen to give `output_size`. A size of None is the input's."""
        return pool(input, _adapted_sizes(name, input, output_size, dims))

    return _named(name, adaptive_avg_pool)


def _adaptive_max_pool(dims: int, always_indices: bool = False) -> Callable[..., Any]:
    name = f"adaptive_max_pool{dims}d"
    pool = getattr(aten, name)

    def adaptive_max_pool(input: Tensor, output_size: _size_any_opt_t, return_indices: bool = False) -> Any:
        """The maxima of windows that are chosen to give `output_size`. A size of None is the input's."""
        both = pool(input, _adapted_sizes(name, input, output_size, dims))
        return both if return_indices or always_indices else both[0]

    return _named(f"{name}_with_indices" if always_indices else name, adaptive_max_pool)


def _fractional_max_pool(dims: int, always_indices: bool = False) -> Callable[..., Any]:
    name = f"fractional_max_pool{dims}d"
    pool = getattr(aten, name)

    def fractional_max_pool(
        input: Tensor,
        kernel_size: _size_any_t,
        output_size: _size_any_t | None = None,
        output_ratio: _ratio_any_t | None = None,
        return_indices: bool = False,
        _random_samples: Tensor | None = None,
    ) -> Any:
        """The maxima of windows at random steps, giving `output_size` or a fraction of the input's size."""
        if output_size is None:
            if output_ratio is None:
                raise ValueError(f"{name}: output_size and output_ratio are both None; give one of them")
            output_size = [int(input.size(dim) * ratio) for dim, ratio in enumerate(expand(output_ratio, dims), -dims)]
        if _random_samples is None:
            samples = input.size(0) if input.dim() == dims + 2 else 1
            _random_samples = wick.rand(samples, input.size(-dims - 1), dims, dtype=input.dtype, device=input.device)
        both = pool(input, expand(kernel_size, dims), expand(output_size, dims), _random_samples)
        return both if return_indices or always_indices else both[0]

    return _named(f"{name}_with_indices" if always_indices else name, fractional_max_pool)


def _lp_pool(dims: int) -> Callable[..., Tensor]:
    name = f"lp_pool{dims}d"
    avg_pool = _avg_pool(dims)
    max_pool: Callable[..., Tensor] = _max_pool(dims)

    def lp_pool(
        input: Tensor,
        norm_type: float | Tensor,
        kernel_size: _size_any_t,
        stride: _size_any_t | None = None,
        ceil_mode: bool = False,
    ) -> Tensor:
        """The sum of each window's powers x ** p, to the power 1 / p, where p is `norm_type`."""
        if norm_type == 0:
            raise ValueError(f"{name}: norm_type is 0, which has no root; use another power")
        if not isinstance(norm_type, Tensor) and math.isinf(norm_type):
            sign = 1 if norm_type > 0 else -1
            return sign * max_pool(sign * input.abs(), kernel_size, stride, ceil_mode=ceil_mode)
        # The C++ function cannot take a power that is learnt, as in generalised-mean pooling.
        means = avg_pool(input.pow(norm_type), kernel_size, stride, 0, ceil_mode)
        # The product with the sign gives a window of zeros a gradient of 0, where the root's would be NaN.
        return (means.sign() * means.abs().relu() * math.prod(expand(kernel_size, dims))).pow(1 / norm_type)

    return _named(name, lp_pool)


def _max_unpool(dims: int) -> Callable[..., Tensor]:
    name = f"max_unpool{dims}d"

    def max_unpool(
        input: Tensor,
        indices: Tensor,
        kernel_size: _size_any_t,
        stride: _size_any_t | None = None,
        padding: _size_any_t = 0,
        output_size: Sequence[int] | None = None,
    ) -> Tensor:
        """Zeros, with each maximum put back at its index."""
        kernel, steps, margins = expand(kernel_size, dims), expand(stride or kernel_size, dims), expand(padding, dims)
        usual = [(input.size(d - dims) - 1) * steps[d] + kernel[d] - 2 * margins[d] for d in range(dims)]
        sizes = usual if output_size is None else spatial_sizes(name, output_size, dims, input.dim())
        if any(abs(sizes[d] - usual[d]) >= steps[d] for d in range(dims)):
            raise ValueError(f"{name}: output_size is {sizes}; ask for less than a stride more or less than {usual}")
        if dims == 1:
            return aten.max_unpool2d(input.unsqueeze(-1), indices.unsqueeze(-1), [*sizes, 1]).squeeze(-1)
        if dims == 2:
            return aten.max_unpool2d(input, indices, sizes)
        return aten.max_unpool3d(input, indices, sizes, steps, margins)

    return _named(name, max_unpool)


avg_pool1d = _avg_pool(1)
avg_pool2d = _avg_pool(2)
avg_pool3d = _avg_pool(3)

max_pool1d = _max_pool(1)
max_pool2d = _max_pool(2)
max_pool3d = _max_pool(3)
max_pool1d_with_indices = _max_pool(1, always_indices=True)
max_pool2d_with_indices = _max_pool(2, always_indices=True)
max_pool3d_with_indices = _max_pool(3, always_indices=True)

adaptive_avg_pool1d = _adaptive_avg_pool(1)
adaptive_avg_pool2d = _adaptive_avg_pool(2)
adaptive_avg_pool3d = _adaptive_avg_pool(3)

adaptive_max_pool1d = _adaptive_max_pool(1)
adaptive_max_pool2d = _adaptive_max_pool(2)
adaptive_max_pool3d = _adaptive_max_pool(3)
adaptive_max_pool1d_with_indices = _adaptive_max_pool(1, always_indices=True)
adaptive_max_pool2d_with_indices = _adaptive_max_pool(2, always_indices=True)
adaptive_max_pool3d_with_indices = _adaptive_max_pool(3, always_indices=True)

fractional_max_pool2d = _fractional_max_pool(2)
fractional_max_pool3d = _fractional_max_pool(3)
fractional_max_pool2d_with_indices = _fractional_max_pool(2, always_indices=True)
fractional_max_pool3d_with_indices = _fractional_max_pool(3, always_indices=True)

lp_pool1d = _lp_pool(1)
lp_pool2d = _lp_pool(2)
lp_pool3d = _lp_pool(3)

max_unpool1d = _max_unpool(1)
max_unpool2d = _max_unpool(2)
max_unpool3d = _max_unpool(3)
