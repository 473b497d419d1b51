"""`Variable`, which programs from before PyTorch 0.4 wrap their tensors in."""

from __future__ import annotations

import warnings
from typing import Any

import wick
from wick import Tensor

__all__ = ["Variable"]


class _VariableMeta(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, Tensor)


class Variable(metaclass=_VariableMeta):
    """Gives a new leaf that shares the memory of `data`. Every tensor counts as an instance."""

    def __new__(cls, data: Tensor | None = None, requires_grad: bool = False, volatile: bool = False) -> Any:
        if volatile:
            warnings.warn("Variable: volatile does nothing; use no_grad()", stacklevel=2)
        if data is None:
            data = wick.empty(0)
        elif not isinstance(data, Tensor):
            raise TypeError(f"Variable: data is a {type(data).__name__}; pass a tensor")
        return data.detach().requires_grad_(requires_grad)
