"""The gradients of a convolution, computed without running it."""

from __future__ import annotations

from collections.abc import Sequence

from wick import Tensor
from wick._C import aten
from wick.nn._sizes import expand
from wick.nn.common_types import _size_any_t

__all__ = ["conv1d_input", "conv1d_weight", "conv2d_input", "conv2d_weight", "conv3d_input", "conv3d_weight"]


def _gradient(
    which: int, grad_output: Tensor, input: Tensor, weight: Tensor, window: Sequence[_size_any_t], groups: int
) -> Tensor:
    dims = weight.dim() - 2
    stride, padding, dilation = (expand(setting, dims) for setting in window)
    wanted = [index == which for index in range(3)]
    return aten.convolution_backward(
        grad_output, input, weight, None, stride, padding, dilation, False, [0] * dims, groups, wanted
    )[which]


def conv2d_input(
    input_size: Sequence[int],
    weight: Tensor,
    grad_output: Tensor,
    stride: _size_any_t = 1,
    padding: _size_any_t = 0,
    dilation: _size_any_t = 1,
    groups: int = 1,
) -> Tensor:
    """The gradient of a convolution's input."""
    input = grad_output.new_empty(1).expand(input_size)
    return _gradient(0, grad_output, input, weight, (stride, padding, dilation), groups)


def conv2d_weight(
    input: Tensor,
    weight_size: Sequence[int],
    grad_output: Tensor,
    stride: _size_any_t = 1,
    padding: _size_any_t = 0,
    dilation: _size_any_t = 1,
    groups: int = 1,
) -> Tensor:
    """The gradient of a convolution's weight."""
    weight = grad_output.new_empty(1).expand(weight_size)
    return _gradient(1, grad_output, input, weight, (stride, padding, dilation), groups)


conv1d_input = conv3d_input = conv2d_input
conv1d_weight = conv3d_weight = conv2d_weight
