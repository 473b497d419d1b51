"""Taking a tensor apart for a pickle or a copy, and rebuilding it.

The names of this module and of its `_rebuild` functions are a part of PyTorch's file format.
"""

from __future__ import annotations

import copy
import copyreg
import sys
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import wick
from wick import _C, Tensor
from wick.storage import TypedStorage, _StorageBase


def _get_obj_state(obj: object) -> Any:
    """What pickle keeps of an object's attributes: a dict, or that and another of its slots."""
    get_state = getattr(type(obj), "__getstate__", None)
    if get_state is not None and get_state is not getattr(object, "__getstate__", None):
        return get_state(obj)
    names = copyreg._slotnames(type(obj))  # type: ignore[attr-defined]
    slots = {name: getattr(obj, name) for name in names if hasattr(obj, name)}
    return (vars(obj) or None, slots) if slots else vars(obj) or None


def _set_obj_state(obj: Any, state: Any) -> Any:
    """The reverse of `_get_obj_state`. It returns the object."""
    if state is None:
        return obj
    if hasattr(type(obj), "__setstate__"):
        type(obj).__setstate__(obj, state)
        return obj
    for attributes in state if isinstance(state, tuple) else (state,):
        for name, value in (attributes or {}).items():
            setattr(obj, name, value)
    return obj


def reduce_tensor(tensor: Tensor) -> tuple[Any, ...]:
    """`Tensor.__reduce_ex__`. As in PyTorch, the gradient, the history and the hooks are left out."""
    layout = tuple(tensor.shape), tensor.stride(), tensor.requires_grad
    rebuild: Callable[..., Tensor]
    if tensor.is_meta:
        rebuild, arguments = _rebuild_meta_tensor_no_storage, [tensor.dtype, *layout]
    else:
        rebuild, arguments = _rebuild_tensor_v2, [tensor.storage(), tensor.storage_offset(), *layout, OrderedDict()]
    state = _get_obj_state(tensor)
    if type(tensor) is Tensor and state is None:
        return rebuild, tuple(arguments)
    return _rebuild_from_type_v2, (rebuild, type(tensor), tuple(arguments), state)


def deepcopy_tensor(tensor: Tensor, memo: dict[int, Any]) -> Tensor:
    """`Tensor.__deepcopy__`. Tensors that share a storage get copies that do."""
    if not tensor.is_leaf:
        raise RuntimeError(
            "deepcopy: only a leaf tensor can be copied, and this one was computed from others that require grad; "
            "detach it, or use clone()"
        )
    storage = copy.deepcopy(tensor.untyped_storage(), memo)
    result = _view_of(storage, tensor.dtype, tensor.storage_offset(), tensor.shape, tensor.stride())
    result = memo[id(tensor)] = Tensor._make_subclass(type(tensor), result, tensor.requires_grad)
    if tensor.grad is not None:
        result.grad = copy.deepcopy(tensor.grad, memo)
    _set_obj_state(result, copy.deepcopy(_get_obj_state(tensor), memo))
    return result


def _view_of(storage: _StorageBase, dtype: wick.dtype, offset: int, size: Sequence[int], stride: Sequence[int]) -> Any:
    if not isinstance(storage, _StorageBase):
        raise TypeError(f"load: a tensor is to be built on a {type(storage).__name__}, not a storage")
    # `as_strided` refuses whatever does not lie inside the storage.
    return _C.storage_elements(storage.untyped()._holder, dtype).as_strided(size, stride, offset).detach()


def _rebuild_tensor(storage: TypedStorage, storage_offset: int, size: Sequence[int], stride: Sequence[int]) -> Tensor:
    return _rebuild_tensor_v2(storage, storage_offset, size, stride, False, None)


def _rebuild_tensor_v2(
    storage: TypedStorage,
    storage_offset: int,
    size: Sequence[int],
    stride: Sequence[int],
    requires_grad: bool,
    backward_hooks: object,
    metadata: dict[str, bool] | None = None,
) -> Tensor:
    return _rebuild_tensor_v3(
        storage, storage_offset, size, stride, requires_grad, backward_hooks, storage.dtype, metadata
    )


def _rebuild_tensor_v3(
    storage: _StorageBase,
    storage_offset: int,
    size: Sequence[int],
    stride: Sequence[int],
    requires_grad: bool,
    backward_hooks: object,
    dtype: wick.dtype,
    metadata: dict[str, bool] | None = None,
) -> Tensor:
    tensor: Tensor = _view_of(storage, dtype, storage_offset, size, stride)
    # PyTorch may save a tensor whose conjugation or negation is still pending.
    if metadata and metadata.get("conj"):
        tensor = tensor.conj_physical()
    if metadata and metadata.get("neg"):
        tensor = tensor.neg()
    return tensor.requires_grad_(requires_grad)


def _rebuild_meta_tensor_no_storage(
    dtype: wick.dtype, size: Sequence[int], stride: Sequence[int], requires_grad: bool
) -> Tensor:
    return wick.empty_strided(size, stride, dtype=dtype, device="meta").requires_grad_(requires_grad)


def _rebuild_device_tensor_from_cpu_tensor(data: Tensor, dtype: wick.dtype, device: str, requires_grad: bool) -> Tensor:
    # These come from devices without storages, such as a TPU, none of which Wick has.
    return Tensor.to(data, dtype).requires_grad_(requires_grad)


def _rebuild_parameter(data: Tensor, requires_grad: bool, backward_hooks: object) -> Any:
    return wick.nn.Parameter(data, requires_grad)


def _rebuild_parameter_with_state(data: Tensor, requires_grad: bool, backward_hooks: object, state: Any) -> Any:
    return _set_obj_state(_rebuild_parameter(data, requires_grad, backward_hooks), state)


def _rebuild_from_type_v2(func: Callable[..., Tensor], new_type: type[Tensor], args: Sequence[Any], state: Any) -> Any:
    tensor = func(*args)
    return _set_obj_state(Tensor._make_subclass(new_type, tensor, tensor.requires_grad), state)


def _refuse_tensor(*parts: object) -> NoReturn:
    raise NotImplementedError(
        "load: Wick has no sparse, nested, quantized or wrapper tensors; in PyTorch, save a dense one instead"
    )


_rebuild_sparse_tensor = _rebuild_nested_tensor = _rebuild_qtensor = _rebuild_wrapper_subclass = _refuse_tensor


class _Verbatim(str):
    """A message that a `KeyError`, which shows the `repr` of its argument, still prints on several lines."""

    def __repr__(self) -> str:
        return self


class ExceptionWrapper:
    """The exception that is being handled, in a form that another process or thread can raise again."""

    def __init__(self, exc_info: Any = None, where: str = "in background") -> None:
        import traceback

        kind, error, trace = exc_info or sys.exc_info()
        self.exc_type: Any = kind
        self.exc_msg = "".join(traceback.format_exception(self.exc_type, error, trace))
        self.where = where

    def reraise(self) -> NoReturn:
        """Raises an exception of the same type, if one can be made from a message, with the first traceback in it."""
        message = f"{self.exc_type.__name__} {self.where}:\n{self.exc_msg}"
        try:
            error = self.exc_type(_Verbatim(message))
        except Exception:
            error = RuntimeError(message)
        try:
            raise error
        finally:
            del error  # Its traceback refers to this frame, and that cycle would keep the caller alive.
