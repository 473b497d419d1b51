"""Linear maps and convolutions."""

from __future__ import annotations

from wick import Tensor
from wick._C import aten

__all__ = [
    "bilinear",
    "conv1d",
    "conv2d",
    "conv3d",
    "conv_tbc",
    "conv_transpose1d",
    "conv_transpose2d",
    "conv_transpose3d",
    "linear",
]

bilinear = aten.bilinear
conv1d = aten.conv1d
conv2d = aten.conv2d
conv3d = aten.conv3d
conv_transpose1d = aten.conv_transpose1d
conv_transpose2d = aten.conv_transpose2d
conv_transpose3d = aten.conv_transpose3d
linear = aten.linear


def conv_tbc(input: Tensor, weight: Tensor, bias: Tensor, pad: int = 0) -> Tensor:
    """`conv1d` of [time, batch, channels] with a weight [kernel, input channels, output channels]."""
    return conv1d(input.permute(1, 2, 0), weight.permute(2, 1, 0), bias, 1, pad).permute(2, 0, 1).contiguous()
