"""What the layers share: making parameters, checking inputs and describing settings."""

from __future__ import annotations

import math
from collections.abc import Sequence

import wick
from wick import Tensor
from wick.nn import init
from wick.nn.modules.module import Module
from wick.nn.parameter import Parameter
from wick.types import Device


def describe(layer: Module, *always: str, **defaults: object) -> str:
    """Settings as `name=value`, for `extra_repr`: those that are always shown, and those that are not at a default."""
    changed = [name for name, default in defaults.items() if getattr(layer, name) != default]
    return ", ".join(f"{name}={getattr(layer, name)}" for name in (*always, *changed))


def new_parameter(sizes: Sequence[int], device: Device, dtype: wick.dtype | None) -> Parameter:
    """A parameter that is yet to be filled."""
    parameter: Parameter = Parameter(wick.empty(sizes, device=device, dtype=dtype))
    return parameter


def add_affine(
    layer: Module, sizes: Sequence[int], weight: bool, bias: bool, device: Device, dtype: wick.dtype | None
) -> None:
    """Registers the scale and the shift that follow a normalisation. There is no shift without a scale."""
    layer.register_parameter("weight", new_parameter(sizes, device, dtype) if weight else None)
    layer.register_parameter("bias", new_parameter(sizes, device, dtype) if weight and bias else None)


def reset_affine(weight: Tensor | None, bias: Tensor | None) -> None:
    """Makes a scale and a shift change nothing."""
    if weight is not None:
        init.ones_(weight)
    if bias is not None:
        init.zeros_(bias)


def reset_uniform(weight: Tensor, bias: Tensor | None) -> None:
    """Fills a linear map's weight and bias uniformly within 1 / sqrt(fan-in) of zero."""
    init.kaiming_uniform_(weight, a=math.sqrt(5))
    if bias is not None:
        fan_in = math.prod(weight.shape[1:])
        bound = 1 / math.sqrt(fan_in) if fan_in > 0 else 0
        init.uniform_(bias, -bound, bound)


def check_rank(layer: Module, input: Tensor, ranks: tuple[int, ...]) -> None:
    """Raises unless the input has one of these numbers of dimensions."""
    if input.dim() not in ranks:
        raise ValueError(
            f"{type(layer).__name__}: the input has sizes {list(input.shape)}; "
            f"pass {' or '.join(map(str, ranks))} dimensions"
        )
