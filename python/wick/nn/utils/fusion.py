"""Folding a batch normalization, in evaluation mode, into the layer before it."""

from __future__ import annotations

import copy
from typing import TypeVar

import wick
from wick import Tensor
from wick.nn.modules.module import Module
from wick.nn.parameter import Parameter

M = TypeVar("M", bound=Module)


def fuse_conv_bn_weights(
    conv_w: Tensor,
    conv_b: Tensor | None,
    bn_rm: Tensor,
    bn_rv: Tensor,
    bn_eps: float,
    bn_w: Tensor | None,
    bn_b: Tensor | None,
    transpose: bool = False,
) -> tuple[Parameter, Parameter]:
    """The weight and bias of a convolution, transposed or not, that includes the normalization."""
    scale = wick.rsqrt(bn_rv + bn_eps) * (1 if bn_w is None else bn_w)
    bias = (-bn_rm if conv_b is None else conv_b - bn_rm) * scale + (0 if bn_b is None else bn_b)
    weight = conv_w * scale.reshape(-1, *[1] * (conv_w.dim() - 1 - transpose))
    bias_like = conv_w if conv_b is None else conv_b
    return (
        Parameter(weight.to(conv_w.dtype), conv_w.requires_grad),
        Parameter(bias.to(bias_like.dtype), conv_b is not None and conv_b.requires_grad),
    )


def fuse_linear_bn_weights(
    linear_w: Tensor,
    linear_b: Tensor | None,
    bn_rm: Tensor,
    bn_rv: Tensor,
    bn_eps: float,
    bn_w: Tensor | None,
    bn_b: Tensor | None,
) -> tuple[Parameter, Parameter]:
    """The weight and bias of a linear layer that includes the normalization."""
    return fuse_conv_bn_weights(linear_w, linear_b, bn_rm, bn_rv, bn_eps, bn_w, bn_b)


def fuse_conv_bn_eval(conv: M, bn: Module, transpose: bool = False) -> M:
    """A copy of a convolution that includes the normalization `bn`."""
    if conv.training or bn.training:
        raise AssertionError("fusion: a layer is in training mode; call eval() on both")
    if bn.running_mean is None or bn.running_var is None:
        raise AssertionError("fusion: the normalization has no running statistics; use track_running_stats=True")
    fused = copy.deepcopy(conv)
    fused.weight, fused.bias = fuse_conv_bn_weights(
        conv.weight, conv.bias, bn.running_mean, bn.running_var, bn.eps, bn.weight, bn.bias, transpose
    )
    return fused


def fuse_linear_bn_eval(linear: M, bn: Module) -> M:
    """A copy of a linear layer that includes the normalization `bn`."""
    if bn.num_features not in (1, linear.out_features):
        raise AssertionError(
            f"fusion: the layer has {linear.out_features} outputs and the normalization {bn.num_features}; "
            "pass the one that follows the layer"
        )
    return fuse_conv_bn_eval(linear, bn)
