"""Tensors from Python's data, and the old constructors such as `FloatTensor`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeGuard

import wick
from wick import _C, _types
from wick._C import aten
from wick._tensor import Tensor

if TYPE_CHECKING:
    from wick.types import Device

# Where `Tensor(...)` makes tensors. It follows the default type, and not the default device.
_constructor_place = "cpu"


def _is_array(data: object) -> bool:
    return hasattr(data, "__array_interface__") and getattr(data, "ndim", 0) > 0


def _shared_with(data: Any) -> Tensor | None:
    """The tensor that `data` is, or that is on the memory of an array."""
    if isinstance(data, Tensor):
        return data
    return wick._arrays.read_array(data) if _is_array(data) else None


def _destination(device: Device) -> Device:
    """Where existing elements go. They stay on their device unless one is named, or the default is not the CPU."""
    default = _C.get_default_device()
    return default if device is None and default.type != "cpu" else device


def tensor(
    data: Any,
    *,
    dtype: _types.dtype | None = None,
    device: Device = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """A new leaf with a copy of a number, nested sequences, an array or a tensor."""
    source = _shared_with(data)
    if source is None:
        made = _C.tensor_from_sequence(data, dtype, device)
    else:
        made = aten.to(Tensor._make_subclass(Tensor, source), dtype=dtype, device=_destination(device), copy=True)
    made = made.pin_memory() if pin_memory else made
    return made.requires_grad_() if requires_grad else made


def as_tensor(data: Any, dtype: _types.dtype | None = None, device: Device = None) -> Tensor:
    """Like `tensor`, but it shares the memory of an array or a tensor, and the latter's history, if it can."""
    source = _shared_with(data)
    if source is None:
        return tensor(data, dtype=dtype, device=device)
    return aten.to(source, dtype=dtype, device=_destination(device))


def asarray(
    obj: Any,
    *,
    dtype: _types.dtype | None = None,
    device: Device = None,
    copy: bool | None = None,
    requires_grad: bool | None = None,
) -> Tensor:
    """Like `as_tensor`, for storages, buffers and DLPack too. `copy` demands a copy, or forbids one."""
    source = _shared_with(obj)
    if source is not None or hasattr(obj, "__array_interface__"):
        pass
    elif wick.is_storage(obj):
        source = obj._elements(dtype or _C.get_default_dtype())
        # safetensors views these bytes as wider elements, which Wick needs aligned and a file's need not be.
        if copy is None and obj.data_ptr() % math.gcd(obj.nbytes(), 8):
            source = source.clone()
    elif hasattr(obj, "__dlpack__") or type(obj).__name__ == "PyCapsule":
        source = wick._arrays.from_dlpack(obj)
    elif not isinstance(obj, (int, float, complex, list, tuple, range)):
        source = wick._arrays.frombuffer(obj, dtype=dtype or _C.get_default_dtype())
    if source is None:
        made = tensor(obj, dtype=dtype, device=device)
    else:
        made = aten.to(source, dtype=dtype, device=_destination(device), copy=bool(copy))
    if copy is False and made is not source:
        raise ValueError(f"asarray: the {type(obj).__name__} cannot be used without a copy; leave out copy=False")
    if requires_grad is None or made.requires_grad == requires_grad:
        return made
    return made.requires_grad_() if requires_grad else made.detach()


def is_tensor(obj: object) -> TypeGuard[Tensor]:
    """Whether it is a tensor."""
    return isinstance(obj, Tensor)


def typename(obj: object) -> str:
    """A tensor's `type()`, or the qualified name of a class, a function, or any other object's class."""
    if isinstance(obj, Tensor):
        return type_name(obj.dtype, obj.device.type)
    named: Any = obj if hasattr(obj, "__qualname__") else type(obj)
    return f"{named.__module__}.{named.__qualname__}".removeprefix("builtins.")


def construct(args: Sequence[Any], dtype: _types.dtype | None, device: Device, size: Sequence[int] | None) -> Tensor:
    """What `Tensor(*args)` means: sizes if they are integers or a `Size`, and otherwise data."""
    dtype = dtype or _C.get_default_dtype()
    device = _constructor_place if device is None else device
    if (
        len(args) != 1
        or isinstance(args[0], int)
        or (hasattr(args[0], "__index__") and not hasattr(args[0], "__len__"))
    ):
        return aten.empty((args or (0,)) if size is None else size, dtype=dtype, device=device)
    (data,) = args
    if isinstance(data, _types.Size):
        return aten.empty(data, dtype=dtype, device=device)
    if wick.is_storage(data):
        return asarray(data, dtype=dtype, device=data.device)
    if isinstance(data, Tensor) and data.dtype is not dtype:
        raise TypeError(f"Tensor: the data is of {data.dtype}, not {dtype}; convert it with .to()")
    if not hasattr(data, "__len__"):
        raise TypeError(f"Tensor: a {type(data).__name__} is neither a size nor a sequence; use wick.tensor")
    return as_tensor(data, dtype, device)


class TensorType(type):
    """A class such as `FloatTensor`, which stands for the tensors of one dtype on one kind of device."""

    dtype: _types.dtype
    place: str
    is_cuda: bool

    def __call__(cls, *args: Any, device: Device = None, size: Sequence[int] | None = None) -> Tensor:
        return construct(args, cls.dtype, cls.place if device is None else device, size)

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, Tensor) and instance.dtype is cls.dtype and instance.device.type == cls.place


_TYPE_NAMES = {
    _types.bool: "Bool",
    _types.uint8: "Byte",
    _types.int8: "Char",
    _types.int16: "Short",
    _types.int32: "Int",
    _types.int64: "Long",
    _types.float16: "Half",
    _types.bfloat16: "BFloat16",
    _types.float32: "Float",
    _types.float64: "Double",
    _types.complex64: "ComplexFloat",
    _types.complex128: "ComplexDouble",
}


def type_name(dtype: _types.dtype, place: str) -> str:
    """Such as "torch.FloatTensor" or "torch.cuda.LongTensor"."""
    return f"torch.{'' if place == 'cpu' else f'{place}.'}{_TYPE_NAMES[dtype]}Tensor"


def _make_type(dtype: _types.dtype, place: str) -> TensorType:
    module, _, name = type_name(dtype, place).replace("torch", "wick").rpartition(".")
    return TensorType(name, (), {"dtype": dtype, "place": place, "is_cuda": place == "cuda", "__module__": module})


_TYPES = {type_name(dtype, place): _make_type(dtype, place) for dtype in _TYPE_NAMES for place in ("cpu", "cuda")}


def tensor_type(kind: object) -> TensorType:
    """The class such as `FloatTensor` that a name means. `Tensor` means that of the default dtype."""
    if isinstance(kind, TensorType):
        return kind
    name = type_name(_C.get_default_dtype(), "cpu") if kind in (Tensor, "torch.Tensor") else str(kind)
    if name not in _TYPES:
        raise ValueError(f"type: {kind!r} is no type of tensor; pass a dtype, or a name such as 'torch.FloatTensor'")
    return _TYPES[name]


def set_default_tensor_type(t: TensorType | type[Tensor] | str) -> None:
    """Sets the default dtype and the default device to those of a class such as `DoubleTensor`."""
    global _constructor_place
    _C.set_default_dtype(tensor_type(t).dtype)
    _constructor_place = tensor_type(t).place
    set_default_device(_constructor_place)


def set_default_device(device: Device) -> None:
    """Sets where this thread makes the tensors that name no device. None means the CPU."""
    _C.set_default_device(_types.device("cpu" if device is None else device))


BoolTensor = _TYPES["torch.BoolTensor"]
ByteTensor = _TYPES["torch.ByteTensor"]
CharTensor = _TYPES["torch.CharTensor"]
ShortTensor = _TYPES["torch.ShortTensor"]
IntTensor = _TYPES["torch.IntTensor"]
LongTensor = _TYPES["torch.LongTensor"]
HalfTensor = _TYPES["torch.HalfTensor"]
BFloat16Tensor = _TYPES["torch.BFloat16Tensor"]
FloatTensor = _TYPES["torch.FloatTensor"]
DoubleTensor = _TYPES["torch.DoubleTensor"]
