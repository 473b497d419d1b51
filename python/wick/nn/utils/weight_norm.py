"""Weight normalization (Salimans and Kingma, 2016) as a hook: a weight is a length times a direction."""

from __future__ import annotations

from typing import TypeVar

import wick
from wick import Tensor
from wick.nn.modules.module import Module
from wick.nn.parameter import Parameter
from wick.nn.utils._computed import parameter_to_replace, remove_hook

__all__ = ["WeightNorm", "remove_weight_norm", "weight_norm"]

M = TypeVar("M", bound=Module)


def norm_except_dim(v: Tensor, pow: int = 2, dim: int = 0) -> Tensor:
    """The norm of each slice along `dim`, with the other sizes 1. For -1 it is that of the whole tensor."""
    if dim == -1:
        return wick.linalg.vector_norm(v, pow)
    sizes = [1] * v.dim()
    sizes[dim] = v.size(dim)
    others = [d for d in range(v.dim()) if d != dim % v.dim()]
    return wick.linalg.vector_norm(v, pow, others).view(sizes) if others else v.abs()


def _weight_norm(v: Tensor, g: Tensor, dim: int = 0) -> Tensor:
    """The slices of `v` along `dim`, scaled to the lengths `g`."""
    return v * (g / norm_except_dim(v, 2, dim))


class WeightNorm:
    """The forward pre-hook that computes the tensor `name` from `name_g` and `name_v`."""

    def __init__(self, name: str, dim: int | None) -> None:
        self.name = name
        self.dim = -1 if dim is None else dim

    def compute_weight(self, module: Module) -> Tensor:
        """The weight from the module's length and direction."""
        return _weight_norm(getattr(module, f"{self.name}_v"), getattr(module, f"{self.name}_g"), self.dim)

    def __call__(self, module: Module, inputs: object) -> None:
        setattr(module, self.name, self.compute_weight(module))

    def remove(self, module: Module) -> None:
        """Makes the weight a parameter again."""
        setattr(module, self.name, Parameter(self.compute_weight(module)))
        delattr(module, f"{self.name}_g")
        delattr(module, f"{self.name}_v")


def weight_norm(module: M, name: str = "weight", dim: int | None = 0) -> M:
    """Replaces a parameter by the lengths `name_g` of its slices along `dim`, and their directions `name_v`."""
    hook = WeightNorm(name, dim)
    weight = parameter_to_replace("weight_norm", module, name)
    with wick.no_grad():
        module.register_parameter(f"{name}_g", Parameter(norm_except_dim(weight, 2, hook.dim)))
    module.register_parameter(f"{name}_v", Parameter(weight))
    delattr(module, name)
    hook(module, ())
    module.register_forward_pre_hook(hook)
    return module


def remove_weight_norm(module: M, name: str = "weight") -> M:
    """Undoes `weight_norm`, keeping the weight's present value."""
    remove_hook("remove_weight_norm", module, WeightNorm, name)
    return module
