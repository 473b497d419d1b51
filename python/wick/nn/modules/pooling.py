"""Pooling as layers. A stride of None is the kernel's size."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from wick import Tensor
from wick.nn import functional as F
from wick.nn._sizes import expand
from wick.nn.common_types import _ratio_any_t, _size_any_opt_t, _size_any_t
from wick.nn.modules._layer import describe
from wick.nn.modules.module import Module

__all__ = [
    "AdaptiveAvgPool1d",
    "AdaptiveAvgPool2d",
    "AdaptiveAvgPool3d",
    "AdaptiveMaxPool1d",
    "AdaptiveMaxPool2d",
    "AdaptiveMaxPool3d",
    "AvgPool1d",
    "AvgPool2d",
    "AvgPool3d",
    "FractionalMaxPool2d",
    "FractionalMaxPool3d",
    "LPPool1d",
    "LPPool2d",
    "LPPool3d",
    "MaxPool1d",
    "MaxPool2d",
    "MaxPool3d",
    "MaxUnpool1d",
    "MaxUnpool2d",
    "MaxUnpool3d",
]


class _MaxPoolNd(Module):
    _functional: Callable[..., Any]

    def __init__(
        self,
        kernel_size: _size_any_t,
        stride: _size_any_t | None = None,
        padding: _size_any_t = 0,
        dilation: _size_any_t = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        super().__init__()
        self.kernel_size = kernel_size
        self.stride = kernel_size if stride is None else stride
        self.padding = padding
        self.dilation = dilation
        self.return_indices = return_indices
        self.ceil_mode = ceil_mode

    def forward(self, input: Tensor) -> Any:
        """The maxima, or with `return_indices` those and their indices."""
        return self._functional(
            input, self.kernel_size, self.stride, self.padding, self.dilation, self.ceil_mode, self.return_indices
        )

    def extra_repr(self) -> str:
        return describe(self, "kernel_size", "stride", "padding", "dilation", "ceil_mode")


class MaxPool1d(_MaxPoolNd):
    """The maximum of each window of [N, C, L] or [C, L]."""

    _functional = staticmethod(F.max_pool1d)


class MaxPool2d(_MaxPoolNd):
    """The maximum of each window of [N, C, H, W] or [C, H, W]."""

    _functional = staticmethod(F.max_pool2d)


class MaxPool3d(_MaxPoolNd):
    """The maximum of each window of [N, C, D, H, W] or [C, D, H, W]."""

    _functional = staticmethod(F.max_pool3d)


class _MaxUnpoolNd(Module):
    _spatial_dims: ClassVar[int]
    _functional: Callable[..., Tensor]

    def __init__(self, kernel_size: _size_any_t, stride: _size_any_t | None = None, padding: _size_any_t = 0) -> None:
        super().__init__()
        self.kernel_size = expand(kernel_size, self._spatial_dims)
        self.stride = expand(kernel_size if stride is None else stride, self._spatial_dims)
        self.padding = expand(padding, self._spatial_dims)

    def forward(self, input: Tensor, indices: Tensor, output_size: Sequence[int] | None = None) -> Tensor:
        return self._functional(input, indices, self.kernel_size, self.stride, self.padding, output_size)

    def extra_repr(self) -> str:
        return describe(self, "kernel_size", "stride", "padding")


class MaxUnpool1d(_MaxUnpoolNd):
    """Puts the maxima of `MaxPool1d` back at their indices, among zeros."""

    _spatial_dims = 1
    _functional = staticmethod(F.max_unpool1d)


class MaxUnpool2d(_MaxUnpoolNd):
    """Puts the maxima of `MaxPool2d` back at their indices, among zeros."""

    _spatial_dims = 2
    _functional = staticmethod(F.max_unpool2d)


class MaxUnpool3d(_MaxUnpoolNd):
    """Puts the maxima of `MaxPool3d` back at their indices, among zeros."""

    _spatial_dims = 3
    _functional = staticmethod(F.max_unpool3d)


class _AvgPoolNd(Module):
    def extra_repr(self) -> str:
        return describe(self, "kernel_size", "stride", "padding")


class AvgPool1d(_AvgPoolNd):
    """The mean of each window of [N, C, L] or [C, L]."""

    def __init__(
        self,
        kernel_size: _size_any_t,
        stride: _size_any_t | None = None,
        padding: _size_any_t = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
    ) -> None:
        super().__init__()
        self.kernel_size = expand(kernel_size, 1)
        self.stride = expand(kernel_size if stride is None else stride, 1)
        self.padding = expand(padding, 1)
        self.ceil_mode = ceil_mode
        self.count_include_pad = count_include_pad

    def forward(self, input: Tensor) -> Tensor:
        return F.avg_pool1d(input, self.kernel_size, self.stride, self.padding, self.ceil_mode, self.count_include_pad)


class _AvgPoolWithDivisor(_AvgPoolNd):
    _functional: Callable[..., Tensor]

    def __init__(
        self,
        kernel_size: _size_any_t,
        stride: _size_any_t | None = None,
        padding: _size_any_t = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        super().__init__()
        self.kernel_size = kernel_size
        self.stride = kernel_size if stride is None else stride
        self.padding = padding
        self.ceil_mode = ceil_mode
        self.count_include_pad = count_include_pad
        self.divisor_override = divisor_override

    def forward(self, input: Tensor) -> Tensor:
        window = self.kernel_size, self.stride, self.padding
        return self._functional(input, *window, self.ceil_mode, self.count_include_pad, self.divisor_override)


class AvgPool2d(_AvgPoolWithDivisor):
    """The mean of each window of [N, C, H, W] or [C, H, W]."""

    _functional = staticmethod(F.avg_pool2d)


class AvgPool3d(_AvgPoolWithDivisor):
    """The mean of each window of [N, C, D, H, W] or [C, D, H, W]."""

    _functional = staticmethod(F.avg_pool3d)


class _FractionalMaxPoolNd(Module):
    _spatial_dims: ClassVar[int]
    _functional: Callable[..., Any]

    def __init__(
        self,
        kernel_size: _size_any_t,
        output_size: _size_any_t | None = None,
        output_ratio: _ratio_any_t | None = None,
        return_indices: bool = False,
        _random_samples: Tensor | None = None,
    ) -> None:
        super().__init__()
        name, dims = type(self).__name__, self._spatial_dims
        self.kernel_size = expand(kernel_size, dims)
        self.return_indices = return_indices
        self.register_buffer("_random_samples", _random_samples)
        self.output_size = None if output_size is None else expand(output_size, dims)
        self.output_ratio = None if output_ratio is None else expand(output_ratio, dims)
        if (output_size is None) == (output_ratio is None):
            raise ValueError(f"{name}: {describe(self, 'output_size', 'output_ratio')}; give one of them")
        if not all(0 < ratio < 1 for ratio in self.output_ratio or ()):
            raise ValueError(f"{name}: output_ratio is {output_ratio}; make it lie between 0 and 1")

    def forward(self, input: Tensor) -> Any:
        """The maxima, or with `return_indices` those and their indices."""
        return self._functional(
            input, self.kernel_size, self.output_size, self.output_ratio, self.return_indices, self._random_samples
        )


class FractionalMaxPool2d(_FractionalMaxPoolNd):
    """The maxima of windows at random steps in [N, C, H, W] or [C, H, W]."""

    _spatial_dims = 2
    _functional = staticmethod(F.fractional_max_pool2d)


class FractionalMaxPool3d(_FractionalMaxPoolNd):
    """The maxima of windows at random steps in [N, C, D, H, W] or [C, D, H, W]."""

    _spatial_dims = 3
    _functional = staticmethod(F.fractional_max_pool3d)


class _LPPoolNd(Module):
    _functional: Callable[..., Tensor]

    def __init__(
        self, norm_type: float, kernel_size: _size_any_t, stride: _size_any_t | None = None, ceil_mode: bool = False
    ) -> None:
        super().__init__()
        self.norm_type = norm_type
        self.kernel_size = kernel_size
        self.stride = stride
        self.ceil_mode = ceil_mode

    def forward(self, input: Tensor) -> Tensor:
        return self._functional(input, self.norm_type, self.kernel_size, self.stride, self.ceil_mode)

    def extra_repr(self) -> str:
        return describe(self, "norm_type", "kernel_size", "stride", "ceil_mode")


class LPPool1d(_LPPoolNd):
    """The root of the sum of powers in each window of [N, C, L] or [C, L]."""

    _functional = staticmethod(F.lp_pool1d)


class LPPool2d(_LPPoolNd):
    """The root of the sum of powers in each window of [N, C, H, W] or [C, H, W]."""

    _functional = staticmethod(F.lp_pool2d)


class LPPool3d(_LPPoolNd):
    """The root of the sum of powers in each window of [N, C, D, H, W] or [C, D, H, W]."""

    _functional = staticmethod(F.lp_pool3d)


class _AdaptiveMaxPoolNd(Module):
    _functional: Callable[..., Any]

    def __init__(self, output_size: _size_any_opt_t, return_indices: bool = False) -> None:
        super().__init__()
        self.output_size = output_size
        self.return_indices = return_indices

    def forward(self, input: Tensor) -> Any:
        """The maxima, or with `return_indices` those and their indices."""
        return self._functional(input, self.output_size, self.return_indices)

    def extra_repr(self) -> str:
        return describe(self, "output_size")


class AdaptiveMaxPool1d(_AdaptiveMaxPoolNd):
    """Shrinks [N, C, L] or [C, L] to `output_size` by taking maxima."""

    _functional = staticmethod(F.adaptive_max_pool1d)


class AdaptiveMaxPool2d(_AdaptiveMaxPoolNd):
    """Shrinks [N, C, H, W] or [C, H, W] to `output_size` by taking maxima."""

    _functional = staticmethod(F.adaptive_max_pool2d)


class AdaptiveMaxPool3d(_AdaptiveMaxPoolNd):
    """Shrinks [N, C, D, H, W] or [C, D, H, W] to `output_size` by taking maxima."""

    _functional = staticmethod(F.adaptive_max_pool3d)


class _AdaptiveAvgPoolNd(Module):
    _functional: Callable[..., Tensor]

    def __init__(self, output_size: _size_any_opt_t) -> None:
        super().__init__()
        self.output_size = output_size

    def forward(self, input: Tensor) -> Tensor:
        return self._functional(input, self.output_size)

    def extra_repr(self) -> str:
        return describe(self, "output_size")


class AdaptiveAvgPool1d(_AdaptiveAvgPoolNd):
    """Shrinks [N, C, L] or [C, L] to `output_size` by taking means."""

    _functional = staticmethod(F.adaptive_avg_pool1d)


class AdaptiveAvgPool2d(_AdaptiveAvgPoolNd):
    """Shrinks [N, C, H, W] or [C, H, W] to `output_size` by taking means."""

    _functional = staticmethod(F.adaptive_avg_pool2d)


class AdaptiveAvgPool3d(_AdaptiveAvgPoolNd):
    """Shrinks [N, C, D, H, W] or [C, D, H, W] to `output_size` by taking means."""

    _functional = staticmethod(F.adaptive_avg_pool3d)
