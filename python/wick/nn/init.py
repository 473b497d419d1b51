"""Initial values for weights. Each function fills a tensor outside the autograd graph, and returns it.

A weight is [outputs, inputs, window...]. Its fan-in is inputs x window, and its fan-out is outputs x window.
"""

from __future__ import annotations

import wick
from wick import _C, Generator, Tensor


def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    """The factor on a weight's standard deviation that makes up for a nonlinearity. `param` is `leaky_relu`'s slope."""
    if nonlinearity == "leaky_relu" and (isinstance(param, bool) or not isinstance(param, int | float | None)):
        raise ValueError(f"calculate_gain: the slope is {param!r}; pass a number")
    return _C.calculate_gain(nonlinearity, 0.01 if param is None else param)


def _calculate_fan_in_and_fan_out(tensor: Tensor) -> tuple[int, int]:
    _require_dimensions("init", tensor, tensor.dim() >= 2, "at least 2")
    return _C.fan_in_and_fan_out(tensor)


def _calculate_correct_fan(tensor: Tensor, mode: str) -> int:
    if mode.lower() not in ("fan_in", "fan_out"):
        raise ValueError(f"init: mode is '{mode}'; use 'fan_in' or 'fan_out'")
    return _calculate_fan_in_and_fan_out(tensor)[mode.lower() == "fan_out"]


def _require_dimensions(name: str, tensor: Tensor, fits: bool, wanted: str) -> None:
    if not fits:
        raise ValueError(f"{name}: the tensor has sizes {list(tensor.shape)}; pass one with {wanted} dimensions")


def constant_(tensor: Tensor, val: float) -> Tensor:
    """Sets every element to `val`."""
    with wick.no_grad():
        return tensor.fill_(val)


def zeros_(tensor: Tensor) -> Tensor:
    """Sets every element to 0."""
    return _no_grad_fill_(tensor, 0)


def ones_(tensor: Tensor) -> Tensor:
    """Sets every element to 1."""
    return _no_grad_fill_(tensor, 1)


def uniform_(tensor: Tensor, a: float = 0.0, b: float = 1.0, generator: Generator | None = None) -> Tensor:
    """Uniform numbers from `a` to `b`."""
    with wick.no_grad():
        return tensor.uniform_(a, b, generator=generator)


def normal_(tensor: Tensor, mean: float = 0.0, std: float = 1.0, generator: Generator | None = None) -> Tensor:
    """Normal numbers."""
    with wick.no_grad():
        return tensor.normal_(mean, std, generator=generator)


def trunc_normal_(
    tensor: Tensor,
    mean: float = 0.0,
    std: float = 1.0,
    a: float = -2.0,
    b: float = 2.0,
    generator: Generator | None = None,
) -> Tensor:
    """Normal numbers that lie from `a` to `b`."""
    return _C.init_trunc_normal(tensor, mean, std, a, b, generator)


def xavier_uniform_(tensor: Tensor, gain: float = 1.0, generator: Generator | None = None) -> Tensor:
    """Uniform numbers with variance gain^2 over the mean of the two fans."""
    return _C.init_uniform_for_fan(tensor, gain, sum(_calculate_fan_in_and_fan_out(tensor)) / 2, generator)


def xavier_normal_(tensor: Tensor, gain: float = 1.0, generator: Generator | None = None) -> Tensor:
    """Normal numbers with variance gain^2 over the mean of the two fans."""
    return _C.init_normal_for_fan(tensor, gain, sum(_calculate_fan_in_and_fan_out(tensor)) / 2, generator)


def kaiming_uniform_(
    tensor: Tensor,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: Generator | None = None,
) -> Tensor:
    """Uniform numbers with variance `calculate_gain(nonlinearity, a)`^2 over the fan that `mode` names."""
    fan = _calculate_correct_fan(tensor, mode)
    return _C.init_uniform_for_fan(tensor, calculate_gain(nonlinearity, a), fan, generator)


def kaiming_normal_(
    tensor: Tensor,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: Generator | None = None,
) -> Tensor:
    """Normal numbers with variance `calculate_gain(nonlinearity, a)`^2 over the fan that `mode` names."""
    fan = _calculate_correct_fan(tensor, mode)
    return _C.init_normal_for_fan(tensor, calculate_gain(nonlinearity, a), fan, generator)


def eye_(tensor: Tensor) -> Tensor:
    """The identity matrix."""
    _require_dimensions("eye_", tensor, tensor.dim() == 2, "2")
    return _C.init_eye(tensor)


def dirac_(tensor: Tensor, groups: int = 1) -> Tensor:
    """The weight of a convolution that passes its input through."""
    _require_dimensions("dirac_", tensor, tensor.dim() in (3, 4, 5), "3, 4 or 5")
    if groups <= 0 or tensor.size(0) % groups != 0:
        raise ValueError(f"dirac_: {groups} groups do not divide {tensor.size(0)} output channels; pass a divisor")
    return _C.init_dirac(tensor, groups)


def orthogonal_(tensor: Tensor, gain: float = 1, generator: Generator | None = None) -> Tensor:
    """A random matrix, of the first dimension by the others, with orthogonal rows or columns of length `gain`."""
    _require_dimensions("orthogonal_", tensor, tensor.dim() >= 2, "at least 2")
    return _C.init_orthogonal(tensor, gain, generator)


def sparse_(tensor: Tensor, sparsity: float, std: float = 0.01, generator: Generator | None = None) -> Tensor:
    """A normal matrix in which that share of each column is 0."""
    _require_dimensions("sparse_", tensor, tensor.dim() == 2, "2")
    return _C.init_sparse(tensor, sparsity, std, generator)


# PyTorch's private and older names, which programs still use.
_no_grad_fill_ = constant = constant_
_no_grad_zero_ = zeros_
_no_grad_uniform_ = uniform = uniform_
_no_grad_normal_ = normal = normal_
_no_grad_trunc_normal_ = trunc_normal_
xavier_uniform = xavier_uniform_
xavier_normal = xavier_normal_
kaiming_uniform = kaiming_uniform_
kaiming_normal = kaiming_normal_
eye = eye_
dirac = dirac_
orthogonal = orthogonal_
sparse = sparse_
