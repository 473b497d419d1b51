"""Padding as layers. It is one amount for all sides, or (before, after) pairs, the last dimension's first."""

from __future__ import annotations

from typing import ClassVar

from wick import Tensor
from wick.nn import functional as F
from wick.nn._sizes import expand
from wick.nn.common_types import _size_any_t
from wick.nn.modules._layer import check_rank, describe
from wick.nn.modules.module import Module

__all__ = [
    "CircularPad1d",
    "CircularPad2d",
    "CircularPad3d",
    "ConstantPad1d",
    "ConstantPad2d",
    "ConstantPad3d",
    "ReflectionPad1d",
    "ReflectionPad2d",
    "ReflectionPad3d",
    "ReplicationPad1d",
    "ReplicationPad2d",
    "ReplicationPad3d",
    "ZeroPad1d",
    "ZeroPad2d",
    "ZeroPad3d",
]


class _PadNd(Module):
    _spatial_dims: ClassVar[int]

    def __init__(self, padding: _size_any_t) -> None:
        super().__init__()
        self.padding = expand(padding, 2 * self._spatial_dims)

    def extra_repr(self) -> str:
        return str(self.padding)


class _ConstantPadNd(_PadNd):
    def __init__(self, padding: _size_any_t, value: float) -> None:
        super().__init__(padding)
        self.value = value

    def forward(self, input: Tensor) -> Tensor:
        return F.pad(input, self.padding, "constant", self.value)

    def extra_repr(self) -> str:
        return describe(self, "padding", "value")


class ConstantPad1d(_ConstantPadNd):
    """Pads [N, C, L] or [C, L] with a value."""

    _spatial_dims = 1


class ConstantPad2d(_ConstantPadNd):
    """Pads [N, C, H, W] or [C, H, W] with a value."""

    _spatial_dims = 2


class ConstantPad3d(_ConstantPadNd):
    """Pads [N, C, D, H, W] or [C, D, H, W] with a value."""

    _spatial_dims = 3


class _ZeroPadNd(_ConstantPadNd):
    def __init__(self, padding: _size_any_t) -> None:
        super().__init__(padding, 0.0)

    def extra_repr(self) -> str:
        return str(self.padding)


class ZeroPad1d(_ZeroPadNd, ConstantPad1d):
    """Pads [N, C, L] or [C, L] with zeros."""


class ZeroPad2d(_ZeroPadNd, ConstantPad2d):
    """Pads [N, C, H, W] or [C, H, W] with zeros."""


class ZeroPad3d(_ZeroPadNd, ConstantPad3d):
    """Pads [N, C, D, H, W] or [C, D, H, W] with zeros."""


class _ReflectionPadNd(_PadNd):
    def forward(self, input: Tensor) -> Tensor:
        return F.pad(input, self.padding, "reflect")


class ReflectionPad1d(_ReflectionPadNd):
    """Pads [N, C, L] or [C, L] with its mirror image."""

    _spatial_dims = 1


class ReflectionPad2d(_ReflectionPadNd):
    """Pads [N, C, H, W] or [C, H, W] with its mirror image."""

    _spatial_dims = 2


class ReflectionPad3d(_ReflectionPadNd):
    """Pads [N, C, D, H, W] or [C, D, H, W] with its mirror image."""

    _spatial_dims = 3


class _ReplicationPadNd(_PadNd):
    def forward(self, input: Tensor) -> Tensor:
        return F.pad(input, self.padding, "replicate")


class ReplicationPad1d(_ReplicationPadNd):
    """Pads [N, C, L] or [C, L] with copies of its edges."""

    _spatial_dims = 1


class ReplicationPad2d(_ReplicationPadNd):
    """Pads [N, C, H, W] or [C, H, W] with copies of its edges."""

    _spatial_dims = 2


class ReplicationPad3d(_ReplicationPadNd):
    """Pads [N, C, D, H, W] or [C, D, H, W] with copies of its edges."""

    _spatial_dims = 3


class _CircularPadNd(_PadNd):
    def forward(self, input: Tensor) -> Tensor:
        check_rank(self, input, (self._spatial_dims + 1, self._spatial_dims + 2))
        return F.pad(input, self.padding, "circular")


class CircularPad1d(_CircularPadNd):
    """Pads [N, C, L] or [C, L] by wrapping around."""

    _spatial_dims = 1


class CircularPad2d(_CircularPadNd):
    """Pads [N, C, H, W] or [C, H, W] by wrapping around."""

    _spatial_dims = 2


class CircularPad3d(_CircularPadNd):
    """Pads [N, C, D, H, W] or [C, D, H, W] by wrapping around."""

    _spatial_dims = 3
