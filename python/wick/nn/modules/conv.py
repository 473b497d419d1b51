"""Convolutions and transposed convolutions, in 1, 2 and 3 dimensions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import wick
from wick import Tensor
from wick.nn import functional as F
from wick.nn._sizes import expand, spatial_sizes
from wick.nn.common_types import _size_any_t
from wick.nn.modules._layer import describe, new_parameter, reset_uniform
from wick.nn.modules.lazy import LazyModuleMixin
from wick.nn.modules.module import Module
from wick.nn.parameter import UninitializedParameter
from wick.types import Device

__all__ = [
    "Conv1d",
    "Conv2d",
    "Conv3d",
    "ConvTranspose1d",
    "ConvTranspose2d",
    "ConvTranspose3d",
    "LazyConv1d",
    "LazyConv2d",
    "LazyConv3d",
    "LazyConvTranspose1d",
    "LazyConvTranspose2d",
    "LazyConvTranspose3d",
]

_PADDING_MODES = ("zeros", "reflect", "replicate", "circular")


def _margins(padding: str | Sequence[int], kernel_size: Sequence[int], dilation: Sequence[int]) -> tuple[int, ...]:
    """The padding as `pad` takes it."""
    if isinstance(padding, str):
        totals = [
            step * (size - 1) if padding == "same" else 0 for size, step in zip(kernel_size, dilation, strict=False)
        ]
    else:
        totals = [2 * amount for amount in padding]
    return tuple(side for total in reversed(totals) for side in (total // 2, total - total // 2))


class _ConvNd(Module):
    """The parameters and settings of a convolution."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: tuple[int, ...],
        stride: tuple[int, ...],
        padding: str | tuple[int, ...],
        dilation: tuple[int, ...],
        transposed: bool,
        output_padding: tuple[int, ...],
        groups: int,
        bias: bool,
        padding_mode: str,
        device: Device = None,
        dtype: wick.dtype | None = None,
    ) -> None:
        super().__init__()
        self.in_channels = in_channels
        self.out_channels = out_channels
        self.kernel_size = kernel_size
        self.stride = stride
        self.padding = padding
        self.dilation = dilation
        self.transposed = transposed
        self.output_padding = output_padding
        self.groups = groups
        self.padding_mode = padding_mode
        self._check_settings()
        self._reversed_padding_repeated_twice = _margins(padding, kernel_size, dilation)
        self.weight = new_parameter(self._weight_sizes(), device, dtype)
        self.register_parameter("bias", new_parameter((out_channels,), device, dtype) if bias else None)
        self.reset_parameters()

    def _check_settings(self) -> None:
        name = type(self).__name__
        if self.groups <= 0 or self.in_channels % self.groups or self.out_channels % self.groups:
            raise ValueError(
                f"{name}: {self.in_channels} input and {self.out_channels} output channels do not split into "
                f"{self.groups} groups; choose a positive number that divides both"
            )
        if isinstance(self.padding, str) and self.padding not in ("same", "valid"):
            raise ValueError(f"{name}: the padding {self.padding!r} is unknown; use 'same', 'valid' or numbers")
        if self.padding == "same" and any(step != 1 for step in self.stride):
            raise ValueError(f"{name}: the padding 'same' needs a stride of 1, not {self.stride}; give it as numbers")
        modes = _PADDING_MODES[:1] if self.transposed else _PADDING_MODES
        if self.padding_mode not in modes:
            raise ValueError(f"{name}: padding_mode is {self.padding_mode!r}; use {' or '.join(map(repr, modes))}")

    def _weight_sizes(self) -> tuple[int, ...]:
        if self.transposed:
            return (self.in_channels, self.out_channels // self.groups, *self.kernel_size)
        return (self.out_channels, self.in_channels // self.groups, *self.kernel_size)

    def reset_parameters(self) -> None:
        """Draws the parameters anew, uniformly within 1 / sqrt(fan-in) of zero."""
        reset_uniform(self.weight, self.bias)

    def extra_repr(self) -> str:
        zeros, ones = (0,) * len(self.stride), (1,) * len(self.stride)
        settings = describe(self, "kernel_size", "stride", padding=zeros, dilation=ones, output_padding=zeros, groups=1)
        bias = "bias=False" if self.bias is None else ""
        parts = (f"{self.in_channels}, {self.out_channels}", settings, bias, describe(self, padding_mode="zeros"))
        return ", ".join(filter(None, parts))


class _Convolution(_ConvNd):
    _spatial_dims: ClassVar[int]
    _functional: Callable[..., Tensor]

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: _size_any_t,
        stride: _size_any_t = 1,
        padding: str | _size_any_t = 0,
        dilation: _size_any_t = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: Device = None,
        dtype: wick.dtype | None = None,
    ) -> None:
        dims = self._spatial_dims
        super().__init__(
            in_channels,
            out_channels,
            expand(kernel_size, dims),
            expand(stride, dims),
            padding if isinstance(padding, str) else expand(padding, dims),
            expand(dilation, dims),
            False,
            (0,) * dims,
            groups,
            bias,
            padding_mode,
            device,
            dtype,
        )

    def _conv_forward(self, input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        if self.padding_mode == "zeros":
            return self._functional(input, weight, bias, self.stride, self.padding, self.dilation, self.groups)
        padded = F.pad(input, self._reversed_padding_repeated_twice, self.padding_mode)
        return self._functional(padded, weight, bias, self.stride, 0, self.dilation, self.groups)

    def forward(self, input: Tensor) -> Tensor:
        return self._conv_forward(input, self.weight, self.bias)


class Conv1d(_Convolution):
    """A convolution of [N, C, L] or [C, L]."""

    _spatial_dims = 1
    _functional = staticmethod(F.conv1d)


class Conv2d(_Convolution):
    """A convolution of [N, C, H, W] or [C, H, W]."""

    _spatial_dims = 2
    _functional = staticmethod(F.conv2d)


class Conv3d(_Convolution):
    """A convolution of [N, C, D, H, W] or [C, D, H, W]."""

    _spatial_dims = 3
    _functional = staticmethod(F.conv3d)


class _ConvTransposeNd(_ConvNd):
    def _output_padding(
        self,
        input: Tensor,
        output_size: Sequence[int] | None,
        stride: Sequence[int],
        padding: Sequence[int],
        kernel_size: Sequence[int],
        num_spatial_dims: int,
        dilation: Sequence[int] | None = None,
    ) -> Sequence[int]:
        """The output padding that gives `output_size`, or the layer's own."""
        if output_size is None:
            return self.output_padding
        name, dims = type(self).__name__, num_spatial_dims
        steps = dilation or (1,) * dims
        wanted = spatial_sizes(name, output_size, dims, input.dim())
        least = [
            (input.size(d - dims) - 1) * stride[d] - 2 * padding[d] + steps[d] * (kernel_size[d] - 1) + 1
            for d in range(dims)
        ]
        if not all(0 <= wanted[d] - least[d] < stride[d] for d in range(dims)):
            raise ValueError(f"{name}: output_size is {wanted}; ask for {least}, or less than a stride more")
        return [wanted[d] - least[d] for d in range(dims)]


class _TransposedConvolution(_ConvTransposeNd):
    _spatial_dims: ClassVar[int]
    _functional: Callable[..., Tensor]
    padding: tuple[int, ...]

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: _size_any_t,
        stride: _size_any_t = 1,
        padding: _size_any_t = 0,
        output_padding: _size_any_t = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: _size_any_t = 1,
        padding_mode: str = "zeros",
        device: Device = None,
        dtype: wick.dtype | None = None,
    ) -> None:
        dims = self._spatial_dims
        super().__init__(
            in_channels,
            out_channels,
            expand(kernel_size, dims),
            expand(stride, dims),
            expand(padding, dims),
            expand(dilation, dims),
            True,
            expand(output_padding, dims),
            groups,
            bias,
            padding_mode,
            device,
            dtype,
        )

    def forward(self, input: Tensor, output_size: Sequence[int] | None = None) -> Tensor:
        """`output_size` chooses among the sizes that a strided convolution would shrink to the input's."""
        stride, padding, dilation = self.stride, self.padding, self.dilation
        extra = self._output_padding(
            input, output_size, stride, padding, self.kernel_size, self._spatial_dims, dilation
        )
        return self._functional(input, self.weight, self.bias, stride, padding, extra, self.groups, dilation)


class ConvTranspose1d(_TransposedConvolution):
    """The transpose of `Conv1d`."""

    _spatial_dims = 1
    _functional = staticmethod(F.conv_transpose1d)


class ConvTranspose2d(_TransposedConvolution):
    """The transpose of `Conv2d`."""

    _spatial_dims = 2
    _functional = staticmethod(F.conv_transpose2d)


class ConvTranspose3d(_TransposedConvolution):
    """The transpose of `Conv3d`."""

    _spatial_dims = 3
    _functional = staticmethod(F.conv_transpose3d)


class _LazyConvXdMixin(LazyModuleMixin, _ConvNd):
    """Takes `in_channels` from the first input."""

    weight: UninitializedParameter

    def __init__(self, *settings: Any) -> None:
        super().__init__(0, *settings)
        for name, parameter in list(self.named_parameters()):
            setattr(self, name, UninitializedParameter(device=parameter.device, dtype=parameter.dtype))

    def reset_parameters(self) -> None:
        if self.in_channels != 0 and not self.has_uninitialized_params():
            super().reset_parameters()

    def initialize_parameters(self, input: Tensor, *args: Any, **kwargs: Any) -> None:
        if not self.has_uninitialized_params():
            self.in_channels = self.weight.size(0) if self.transposed else self.weight.size(1) * self.groups
            return
        dims = len(self.kernel_size)
        if input.dim() - dims not in (1, 2):
            raise RuntimeError(
                f"{type(self).__name__}: the input has sizes {list(input.shape)}; "
                f"pass {dims + 1} or {dims + 2} dimensions"
            )
        self.in_channels = input.size(-dims - 1)
        self._check_settings()
        self.weight.materialize(self._weight_sizes())
        if self.bias is not None:
            self.bias.materialize((self.out_channels,))
        self.reset_parameters()


class _LazyConvolution(_LazyConvXdMixin):
    def __init__(
        self,
        out_channels: int,
        kernel_size: _size_any_t,
        stride: _size_any_t = 1,
        padding: str | _size_any_t = 0,
        dilation: _size_any_t = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: Device = None,
        dtype: wick.dtype | None = None,
    ) -> None:
        super().__init__(
            out_channels, kernel_size, stride, padding, dilation, groups, bias, padding_mode, device, dtype
        )


class LazyConv1d(_LazyConvolution, Conv1d):
    """A `Conv1d` that takes `in_channels` from its first input."""

    cls_to_become = Conv1d


class LazyConv2d(_LazyConvolution, Conv2d):
    """A `Conv2d` that takes `in_channels` from its first input."""

    cls_to_become = Conv2d


class LazyConv3d(_LazyConvolution, Conv3d):
    """A `Conv3d` that takes `in_channels` from its first input."""

    cls_to_become = Conv3d


class _LazyTransposedConvolution(_LazyConvXdMixin):
    def __init__(
        self,
        out_channels: int,
        kernel_size: _size_any_t,
        stride: _size_any_t = 1,
        padding: _size_any_t = 0,
        output_padding: _size_any_t = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: _size_any_t = 1,
        padding_mode: str = "zeros",
        device: Device = None,
        dtype: wick.dtype | None = None,
    ) -> None:
        super().__init__(
            out_channels,
            kernel_size,
            stride,
            padding,
            output_padding,
            groups,
            bias,
            dilation,
            padding_mode,
            device,
            dtype,
        )


class LazyConvTranspose1d(_LazyTransposedConvolution, ConvTranspose1d):
    """A `ConvTranspose1d` that takes `in_channels` from its first input."""

    cls_to_become = ConvTranspose1d


class LazyConvTranspose2d(_LazyTransposedConvolution, ConvTranspose2d):
    """A `ConvTranspose2d` that takes `in_channels` from its first input."""

    cls_to_become = ConvTranspose2d


class LazyConvTranspose3d(_LazyTransposedConvolution, ConvTranspose3d):
    """A `ConvTranspose3d` that takes `in_channels` from its first input."""

    cls_to_become = ConvTranspose3d
