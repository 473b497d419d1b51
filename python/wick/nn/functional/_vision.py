"""Padding, resizing, sampling and rearranging of images."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from wick import Tensor
from wick._C import aten
from wick.nn._sizes import expand
from wick.nn.common_types import _ratio_any_t, _size_any_t

__all__ = [
    "GRID_SAMPLE_INTERPOLATION_MODES",
    "GRID_SAMPLE_PADDING_MODES",
    "affine_grid",
    "channel_shuffle",
    "fold",
    "grid_sample",
    "interpolate",
    "native_channel_shuffle",
    "pad",
    "pixel_shuffle",
    "pixel_unshuffle",
    "unfold",
    "upsample",
    "upsample_bilinear",
    "upsample_nearest",
]

channel_shuffle = native_channel_shuffle = aten.channel_shuffle
pixel_shuffle = aten.pixel_shuffle
pixel_unshuffle = aten.pixel_unshuffle

GRID_SAMPLE_INTERPOLATION_MODES = {"bilinear": 0, "nearest": 1, "bicubic": 2}
GRID_SAMPLE_PADDING_MODES = {"zeros": 0, "border": 1, "reflection": 2}

# Each mode's operators, by the number of dimensions after the channels.
_RESIZERS: dict[str, dict[int, Callable[..., Tensor]]] = {
    "nearest": {1: aten.upsample_nearest1d, 2: aten.upsample_nearest2d, 3: aten.upsample_nearest3d},
    "nearest-exact": {
        1: aten._upsample_nearest_exact1d,
        2: aten._upsample_nearest_exact2d,
        3: aten._upsample_nearest_exact3d,
    },
    "area": {1: aten.adaptive_avg_pool1d, 2: aten.adaptive_avg_pool2d, 3: aten.adaptive_avg_pool3d},
    "linear": {1: aten.upsample_linear1d},
    "bilinear": {2: aten.upsample_bilinear2d},
    "bicubic": {2: aten.upsample_bicubic2d},
    "trilinear": {3: aten.upsample_trilinear3d},
}
_ANTIALIASED_RESIZERS: dict[str, dict[int, Callable[..., Tensor]]] = {
    "bilinear": {2: aten._upsample_bilinear2d_aa},
    "bicubic": {2: aten._upsample_bicubic2d_aa},
}


def pad(input: Tensor, pad: Sequence[int], mode: str = "constant", value: float | None = None) -> Tensor:
    """Pads by (before, after) pairs, the last dimension's first: 'constant', 'reflect', 'replicate' or 'circular'."""
    return aten.pad(input, pad, mode, value)


def unfold(
    input: Tensor,
    kernel_size: _size_any_t,
    dilation: _size_any_t = 1,
    padding: _size_any_t = 0,
    stride: _size_any_t = 1,
) -> Tensor:
    """The sliding windows of [N, C, H, W], as the columns of [N, C x window size, windows]."""
    return aten.im2col(input, *_pairs(kernel_size, dilation, padding, stride))


def fold(
    input: Tensor,
    output_size: _size_any_t,
    kernel_size: _size_any_t,
    dilation: _size_any_t = 1,
    padding: _size_any_t = 0,
    stride: _size_any_t = 1,
) -> Tensor:
    """Adds up the columns that `unfold` gives, each at its window's place in an image."""
    return aten.col2im(input, *_pairs(output_size, kernel_size, dilation, padding, stride))


def _pairs(*settings: _size_any_t) -> list[tuple[int, ...]]:
    return [expand(setting, 2) for setting in settings]


def _for_each_dim(name: str, given: Any, input: Tensor) -> Sequence[Any] | None:
    dims = input.dim() - 2
    if not isinstance(given, list | tuple):
        return None if given is None else [given] * dims
    if len(given) != dims:
        raise ValueError(f"interpolate: {name} is {given} for an input {list(input.shape)}; give {dims} values")
    return given


def interpolate(
    input: Tensor,
    size: _size_any_t | None = None,
    scale_factor: _ratio_any_t | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
) -> Tensor:
    """Resizes the dimensions after the channels of [N, C, ...], to `size` or by `scale_factor`.

    The modes are 'nearest', 'nearest-exact', 'area', 'linear', 'bilinear', 'trilinear' and 'bicubic'.
    """
    blends = mode not in ("nearest", "nearest-exact", "area")
    if align_corners is not None and not blends:
        raise ValueError(f"interpolate: align_corners means nothing with the mode {mode!r}; leave it out")
    if (size is None) == (scale_factor is None):
        raise ValueError(f"interpolate: size is {size} and scale_factor is {scale_factor}; give one of them")
    if recompute_scale_factor and size is not None:
        raise ValueError("interpolate: recompute_scale_factor means nothing with size; leave it out")
    sizes, factors = _for_each_dim("size", size, input), _for_each_dim("scale_factor", scale_factor, input)

    resize = (_ANTIALIASED_RESIZERS if antialias else _RESIZERS).get(mode, {}).get(input.dim() - 2)
    if resize is None and antialias and mode in _RESIZERS:
        raise ValueError(
            f"interpolate: antialias does not go with the mode {mode!r} and an input {list(input.shape)}; "
            "pass images, with 'bilinear' or 'bicubic'"
        )
    if resize is None:
        fitting = [name for name, resizers in _RESIZERS.items() if input.dim() - 2 in resizers]
        raise NotImplementedError(
            f"interpolate: Wick has no mode {mode!r} for an input {list(input.shape)}; "
            + (f"use one of {fitting}" if fitting else "pass [N, C, ...] with 1 to 3 more dimensions")
        )

    if factors is not None and (recompute_scale_factor or mode == "area"):
        sizes = [math.floor(length * factor) for length, factor in zip(input.shape[2:], factors, strict=True)]
        factors = None
    if mode == "area":
        return resize(input, sizes)
    return resize(input, sizes, bool(align_corners), factors) if blends else resize(input, sizes, factors)


def upsample(
    input: Tensor,
    size: _size_any_t | None = None,
    scale_factor: _ratio_any_t | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
) -> Tensor:
    """An older name of `interpolate`."""
    return interpolate(input, size, scale_factor, mode, align_corners)


def upsample_nearest(
    input: Tensor, size: _size_any_t | None = None, scale_factor: _ratio_any_t | None = None
) -> Tensor:
    """`interpolate` with the mode 'nearest'."""
    return interpolate(input, size, scale_factor)


def upsample_bilinear(
    input: Tensor, size: _size_any_t | None = None, scale_factor: _ratio_any_t | None = None
) -> Tensor:
    """`interpolate` with the mode 'bilinear' and aligned corners."""
    return interpolate(input, size, scale_factor, "bilinear", True)


def _aligns_corners(name: str, align_corners: bool | None) -> bool:
    if align_corners is None:
        warnings.warn(
            f"{name}: align_corners is taken to be False; code for PyTorch before 1.3 needs True", stacklevel=3
        )
    return bool(align_corners)


def grid_sample(
    input: Tensor, grid: Tensor, mode: str = "bilinear", padding_mode: str = "zeros", align_corners: bool | None = None
) -> Tensor:
    """Samples images or volumes at the positions in `grid`, which run from -1 to 1."""
    if mode not in GRID_SAMPLE_INTERPOLATION_MODES or padding_mode not in GRID_SAMPLE_PADDING_MODES:
        raise ValueError(
            f"grid_sample: mode is {mode!r} and padding_mode is {padding_mode!r}; "
            f"use one of {list(GRID_SAMPLE_INTERPOLATION_MODES)} and one of {list(GRID_SAMPLE_PADDING_MODES)}"
        )
    modes = GRID_SAMPLE_INTERPOLATION_MODES[mode], GRID_SAMPLE_PADDING_MODES[padding_mode]
    return aten.grid_sampler(input, grid, *modes, _aligns_corners("grid_sample", align_corners))


def affine_grid(theta: Tensor, size: Sequence[int], align_corners: bool | None = None) -> Tensor:
    """The grid with which `grid_sample` applies the affine maps `theta` and gives a result of this size."""
    if len(size) not in (4, 5):
        raise NotImplementedError(f"affine_grid: size is {list(size)}; give [N, C, H, W] or [N, C, D, H, W]")
    dims = len(size) - 2
    if not theta.is_floating_point() or theta.shape[1:] != (dims, dims + 1) or min(size) <= 0:
        raise ValueError(
            f"affine_grid: theta is {theta.dtype} {list(theta.shape)} and size is {list(size)}; "
            f"pass a floating [N, {dims}, {dims + 1}] and positive sizes"
        )
    return aten.affine_grid_generator(theta, size, _aligns_corners("affine_grid", align_corners))
