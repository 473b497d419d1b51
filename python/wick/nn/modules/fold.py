"""Sliding windows as columns."""

from __future__ import annotations

from wick import Tensor
from wick.nn import functional as F
from wick.nn.common_types import _size_any_t
from wick.nn.modules._layer import describe
from wick.nn.modules.module import Module

__all__ = ["Fold", "Unfold"]


class Unfold(Module):
    """`unfold` as a layer."""

    def __init__(
        self, kernel_size: _size_any_t, dilation: _size_any_t = 1, padding: _size_any_t = 0, stride: _size_any_t = 1
    ) -> None:
        super().__init__()
        self.kernel_size = kernel_size
        self.dilation = dilation
        self.padding = padding
        self.stride = stride

    def forward(self, input: Tensor) -> Tensor:
        return F.unfold(input, self.kernel_size, self.dilation, self.padding, self.stride)

    def extra_repr(self) -> str:
        return describe(self, "kernel_size", "dilation", "padding", "stride")


class Fold(Module):
    """`fold` as a layer."""

    def __init__(
        self,
        output_size: _size_any_t,
        kernel_size: _size_any_t,
        dilation: _size_any_t = 1,
        padding: _size_any_t = 0,
        stride: _size_any_t = 1,
    ) -> None:
        super().__init__()
        self.output_size = output_size
        self.kernel_size = kernel_size
        self.dilation = dilation
        self.padding = padding
        self.stride = stride

    def forward(self, input: Tensor) -> Tensor:
        return F.fold(input, self.output_size, self.kernel_size, self.dilation, self.padding, self.stride)

    def extra_repr(self) -> str:
        return describe(self, "output_size", "kernel_size", "dilation", "padding", "stride")
