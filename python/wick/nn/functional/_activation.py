"""Activations. With `inplace`, the result overwrites the input."""

from __future__ import annotations

import warnings

import wick
from wick import _C, Tensor
from wick._C import aten
from wick.nn.functional._overrides import overridable

__all__ = [
    "celu",
    "celu_",
    "elu",
    "elu_",
    "gelu",
    "glu",
    "gumbel_softmax",
    "hardshrink",
    "hardsigmoid",
    "hardswish",
    "hardtanh",
    "hardtanh_",
    "leaky_relu",
    "leaky_relu_",
    "log_softmax",
    "logsigmoid",
    "mish",
    "prelu",
    "relu",
    "relu6",
    "relu_",
    "rrelu",
    "rrelu_",
    "selu",
    "selu_",
    "sigmoid",
    "silu",
    "softmax",
    "softmin",
    "softplus",
    "softshrink",
    "softsign",
    "tanh",
    "tanhshrink",
    "threshold",
    "threshold_",
]

celu_ = aten.celu_
elu_ = aten.elu_
gelu = aten.gelu
hardshrink = aten.hardshrink
hardtanh_ = aten.hardtanh_
leaky_relu_ = aten.leaky_relu_
logsigmoid = aten.log_sigmoid
prelu = aten.prelu
relu_ = aten.relu_
rrelu_ = aten.rrelu_
selu_ = aten.selu_
softplus = aten.softplus
softshrink = aten.softshrink
threshold_ = aten.threshold_


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """max(x, 0)."""
    return relu_(input) if inplace else aten.relu(input)


def relu6(input: Tensor, inplace: bool = False) -> Tensor:
    """x, clamped between 0 and 6."""
    return aten.relu6_(input) if inplace else aten.relu6(input)


def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    """x where it is positive, and `negative_slope` x elsewhere."""
    return leaky_relu_(input, negative_slope) if inplace else aten.leaky_relu(input, negative_slope)


def rrelu(
    input: Tensor, lower: float = 1 / 8, upper: float = 1 / 3, training: bool = False, inplace: bool = False
) -> Tensor:
    """`leaky_relu` with slopes that are uniform between the bounds in training, and midway otherwise."""
    return rrelu_(input, lower, upper, training) if inplace else aten.rrelu(input, lower, upper, training)


def threshold(input: Tensor, threshold: float, value: float, inplace: bool = False) -> Tensor:
    """x where it exceeds `threshold`, and `value` elsewhere."""
    return threshold_(input, threshold, value) if inplace else aten.threshold(input, threshold, value)


def hardtanh(input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> Tensor:
    """x, clamped between the bounds."""
    if min_val > max_val:
        raise ValueError(f"hardtanh: min_val {min_val} exceeds max_val {max_val}; swap them")
    return hardtanh_(input, min_val, max_val) if inplace else aten.hardtanh(input, min_val, max_val)


def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """x where it is positive, and alpha (exp(x) - 1) elsewhere."""
    return elu_(input, alpha) if inplace else aten.elu(input, alpha)


def celu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """x where it is positive, and alpha (exp(x / alpha) - 1) elsewhere."""
    return celu_(input, alpha) if inplace else aten.celu(input, alpha)


def selu(input: Tensor, inplace: bool = False) -> Tensor:
    """`elu`, scaled so that it keeps a mean of 0 and a variance of 1."""
    return selu_(input) if inplace else aten.selu(input)


def silu(input: Tensor, inplace: bool = False) -> Tensor:
    """x sigmoid(x)."""
    return aten.silu_(input) if inplace else aten.silu(input)


def mish(input: Tensor, inplace: bool = False) -> Tensor:
    """x tanh(softplus(x))."""
    return aten.mish_(input) if inplace else aten.mish(input)


def hardsigmoid(input: Tensor, inplace: bool = False) -> Tensor:
    """x / 6 + 1 / 2, clamped between 0 and 1."""
    return aten.hardsigmoid_(input) if inplace else aten.hardsigmoid(input)


def hardswish(input: Tensor, inplace: bool = False) -> Tensor:
    """x hardsigmoid(x)."""
    return aten.hardswish_(input) if inplace else aten.hardswish(input)


def sigmoid(input: Tensor) -> Tensor:
    """1 / (1 + exp(-x))."""
    return input.sigmoid()


def tanh(input: Tensor) -> Tensor:
    """The hyperbolic tangent."""
    return input.tanh()


def glu(input: Tensor, dim: int = -1) -> Tensor:
    """The first half along `dim`, times the sigmoid of the second."""
    return aten.glu(input, dim)


@overridable
def softsign(input: Tensor) -> Tensor:
    """x / (1 + |x|)."""
    return _C.softsign(input)


@overridable
def tanhshrink(input: Tensor) -> Tensor:
    """x - tanh(x)."""
    return _C.tanhshrink(input)


def _implicit_dim(name: str, input: Tensor, stacklevel: int) -> int:
    dim = 0 if input.dim() in (0, 1, 3) else 1
    warnings.warn(f"{name}: no dim was given, so it is taken to be {dim}; pass dim", stacklevel=stacklevel)
    return dim


def softmax(input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: wick.dtype | None = None) -> Tensor:
    """exp(x), scaled to sum to 1 along `dim`. The input is first converted to `dtype`."""
    return aten.softmax(input, _implicit_dim("softmax", input, _stacklevel) if dim is None else dim, dtype)


def log_softmax(input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: wick.dtype | None = None) -> Tensor:
    """The logarithm of `softmax`, computed without overflow."""
    return aten.log_softmax(input, _implicit_dim("log_softmax", input, _stacklevel) if dim is None else dim, dtype)


def softmin(input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: wick.dtype | None = None) -> Tensor:
    """`softmax` of -x."""
    return aten.softmax(-input, _implicit_dim("softmin", input, _stacklevel) if dim is None else dim, dtype)


def gumbel_softmax(
    logits: Tensor, tau: float | Tensor = 1, hard: bool = False, eps: float = 1e-10, dim: int = -1
) -> Tensor:
    """A differentiable sample of classes at temperature `tau`, one-hot if `hard`. As in PyTorch, `eps` is unused."""
    # The C++ function cannot take a temperature that is learnt.
    soft = ((logits - wick.empty_like(logits).exponential_().log_()) / tau).softmax(dim)
    if not hard:
        return soft
    return wick.zeros_like(soft).scatter_(dim, soft.argmax(dim, keepdim=True), 1) + (soft - soft.detach())
