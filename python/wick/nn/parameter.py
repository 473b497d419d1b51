"""Tensors that a module registers when they are assigned to one of its attributes."""

from __future__ import annotations

import copy
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeGuard

import wick
from wick import Tensor

__all__ = ["Buffer", "Parameter", "UninitializedBuffer", "UninitializedParameter", "is_lazy"]


class _ParameterMeta(type):
    """Lets an instance of another subclass of `Tensor` count as a parameter, and keep its own type."""

    def __instancecheck__(cls, instance: object) -> bool:
        if super().__instancecheck__(instance):
            return True
        return cls is Parameter and isinstance(instance, Tensor) and getattr(instance, "_is_param", False)


class Parameter(Tensor, metaclass=_ParameterMeta):
    """A tensor that a module trains. It shares the memory of `data`, and has no history."""

    __torch_function__: Any = wick._C._disabled_torch_function_impl

    def __new__(cls, data: Tensor | None = None, requires_grad: bool = True) -> Any:
        if data is None:
            data = wick.empty(0)
        if type(data) is Tensor or type(data) is Parameter:
            return Tensor._make_subclass(cls, data, requires_grad)
        if not isinstance(data, Tensor):
            raise TypeError(f"Parameter: data is a {type(data).__name__}; pass a tensor")
        parameter = data.detach().requires_grad_(requires_grad)
        if type(parameter) is not type(data):
            raise RuntimeError(
                f"Parameter: detach() of a {type(data).__name__} gives a {type(parameter).__name__}; "
                "make it keep the type, or pass a plain tensor"
            )
        vars(parameter)["_is_param"] = True
        return parameter

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return type(self)(self.detach().clone(), self.requires_grad)

    def __repr__(self) -> str:  # type: ignore[override]
        return f"Parameter containing:\n{super().__repr__()}"

    def __reduce_ex__(self, protocol: Any) -> Any:
        from wick import _utils

        arguments: tuple[Any, ...] = (self.data, self.requires_grad, OrderedDict())
        if vars(self):
            return _utils._rebuild_parameter_with_state, (*arguments, vars(self))
        return _utils._rebuild_parameter, arguments


wick._C.set_parameter_type(Parameter)


class _BufferMeta(type):
    def __instancecheck__(cls, instance: object) -> bool:
        if super().__instancecheck__(instance):
            return True
        return cls is Buffer and isinstance(instance, Tensor) and getattr(instance, "_is_buffer", False)


class Buffer(Tensor, metaclass=_BufferMeta):
    """Marks a tensor as state that a module does not train. Unless `persistent`, it is not in the state dict."""

    __torch_function__: Any = wick._C._disabled_torch_function_impl
    persistent: bool

    def __new__(cls, data: Tensor | None = None, *, persistent: bool = True) -> Any:
        buffer = wick.empty(0) if data is None else data.detach().requires_grad_(data.requires_grad)
        vars(buffer).update(persistent=persistent, _is_buffer=True)
        return buffer


# What `Module.to`, loading and hashing call, none of which reads the elements.
_ALLOWED_WHILE_UNINITIALIZED = frozenset(
    ("__get__", "__set__", "__hash__", "size", "copy_", "is_complex", "is_floating_point", "get_device", "to", "cpu")
) | {"cuda", "half", "bfloat16", "float", "double", "char", "short", "int", "long", "requires_grad_"}


class UninitializedTensorMixin:
    """A tensor whose shape is not known yet. Using its elements is an error."""

    cls_to_become: ClassVar[type[Tensor]]

    def materialize(self: Any, shape: Sequence[int], device: Any = None, dtype: wick.dtype | None = None) -> None:
        """Gives this very tensor its shape, with arbitrary elements, and turns it into an ordinary one."""
        self.data = wick.empty(shape, device=self.device if device is None else device, dtype=dtype or self.dtype)
        self.__class__ = self.cls_to_become

    @property
    def shape(self) -> wick.Size:
        """Raises, as there is none yet."""
        raise RuntimeError(self._not_ready("shape"))

    def numel(self) -> int:
        """Raises, so that a count of a model's parameters cannot leave this one out."""
        raise ValueError(self._not_ready("numel"))

    def share_memory_(self) -> Any:
        """Raises, as there is no memory yet."""
        raise RuntimeError(self._not_ready("share_memory_"))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"

    def __reduce_ex__(self: Any, protocol: Any) -> Any:
        return type(self), (self.requires_grad, self.device, self.dtype), vars(self) or None

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return copy.copy(self)

    @classmethod
    def __torch_function__(
        cls, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        is_property = not callable(getattr(Tensor, func.__name__, func))
        if not is_property and func.__name__ not in _ALLOWED_WHILE_UNINITIALIZED:
            raise ValueError(cls._not_ready(func.__name__))
        with wick.DisableTorchFunctionSubclass():
            return func(*args, **(kwargs or {}))

    @classmethod
    def _not_ready(cls, name: str) -> str:
        return f"{name}: the tensor is an {cls.__name__}; first call its module on an input, or load a state dict"


def is_lazy(param: object) -> TypeGuard[UninitializedParameter | UninitializedBuffer]:
    """Whether it is an uninitialized parameter or buffer."""
    return isinstance(param, UninitializedTensorMixin)


class UninitializedParameter(UninitializedTensorMixin, Parameter):  # type: ignore[misc]
    """A parameter that gets its shape from `materialize`."""

    cls_to_become = Parameter

    def __new__(cls, requires_grad: bool = True, device: Any = None, dtype: wick.dtype | None = None) -> Any:
        return Tensor._make_subclass(cls, wick.empty(0, device=device, dtype=dtype), requires_grad)


class UninitializedBuffer(UninitializedTensorMixin, Tensor):  # type: ignore[misc]
    """A buffer that gets its shape from `materialize`."""

    cls_to_become = Tensor

    def __new__(
        cls, requires_grad: bool = False, device: Any = None, dtype: wick.dtype | None = None, persistent: bool = True
    ) -> Any:
        buffer = Tensor._make_subclass(cls, wick.empty(0, device=device, dtype=dtype), requires_grad)
        vars(buffer).update(persistent=persistent, _is_buffer=True)
        return buffer
