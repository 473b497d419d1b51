"""The small values that describe a tensor. They print with PyTorch's names, which programs parse."""

from __future__ import annotations

import builtins
import math
import operator
import threading
from collections.abc import Iterable
from typing import Any, SupportsIndex

from wick import _C

__all__ = [
    "Size",
    "bfloat16",
    "bool",
    "cdouble",
    "cfloat",
    "chalf",
    "channels_last",
    "channels_last_3d",
    "complex32",
    "complex64",
    "complex128",
    "contiguous_format",
    "device",
    "double",
    "dtype",
    "float",
    "float4_e2m1fn_x2",
    "float8_e4m3fn",
    "float8_e4m3fnuz",
    "float8_e5m2",
    "float8_e5m2fnuz",
    "float8_e8m0fnu",
    "float16",
    "float32",
    "float64",
    "half",
    "int",
    "int8",
    "int16",
    "int32",
    "int64",
    "jagged",
    "layout",
    "legacy_contiguous_format",
    "long",
    "memory_format",
    "preserve_format",
    "qint8",
    "qint32",
    "quint8",
    "short",
    "sparse_bsc",
    "sparse_bsr",
    "sparse_coo",
    "sparse_csc",
    "sparse_csr",
    "strided",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
]


class _Constant:
    """A value that has one object, which is an attribute of `wick`."""

    __slots__ = ("_name",)

    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return f"torch.{self._name}"

    def __reduce__(self) -> str:
        return self._name


class layout(_Constant):
    """How the elements are stored. Every tensor of Wick's is `strided`."""

    __module__ = "wick"
    __slots__ = ()


class memory_format(_Constant):
    """The order of a tensor's dimensions in memory."""

    __module__ = "wick"
    __slots__ = ()


class dtype(_Constant):
    """The type of a tensor's elements."""

    __module__ = "wick"
    __slots__ = ("is_complex", "is_floating_point", "is_signed", "itemsize")

    def __init__(self, name: str, itemsize: builtins.int) -> None:
        super().__init__(name)
        self.itemsize = itemsize
        self.is_floating_point = "float" in name
        self.is_complex = "complex" in name
        self.is_signed = "uint" not in name and name != "bool"

    def to_real(self) -> dtype:
        """The dtype of a complex number's parts. Any other dtype stays as it is."""
        return {complex32: float16, complex64: float32, complex128: float64}.get(self, self)

    def to_complex(self) -> dtype:
        """The narrowest complex dtype that holds this one."""
        return complex128 if self.to_real() is float64 else complex64


bool = dtype("bool", 1)
uint8 = dtype("uint8", 1)
int8 = dtype("int8", 1)
int16 = short = dtype("int16", 2)
int32 = int = dtype("int32", 4)
int64 = long = dtype("int64", 8)
float16 = half = dtype("float16", 2)
bfloat16 = dtype("bfloat16", 2)
float32 = float = dtype("float32", 4)
float64 = double = dtype("float64", 8)
complex64 = cfloat = dtype("complex64", 8)
complex128 = cdouble = dtype("complex128", 16)

# Libraries list these as they are imported. Asking for a tensor of one raises NotImplementedError.
uint16 = dtype("uint16", 2)
uint32 = dtype("uint32", 4)
uint64 = dtype("uint64", 8)
complex32 = chalf = dtype("complex32", 4)
float4_e2m1fn_x2 = dtype("float4_e2m1fn_x2", 1)
float8_e4m3fn = dtype("float8_e4m3fn", 1)
float8_e4m3fnuz = dtype("float8_e4m3fnuz", 1)
float8_e5m2 = dtype("float8_e5m2", 1)
float8_e5m2fnuz = dtype("float8_e5m2fnuz", 1)
float8_e8m0fnu = dtype("float8_e8m0fnu", 1)
qint8 = dtype("qint8", 1)
qint32 = dtype("qint32", 4)
quint8 = dtype("quint8", 1)

strided = layout("strided")
jagged = layout("jagged")
sparse_coo = layout("sparse_coo")
sparse_csr = layout("sparse_csr")
sparse_csc = layout("sparse_csc")
sparse_bsr = layout("sparse_bsr")
sparse_bsc = layout("sparse_bsc")

contiguous_format = legacy_contiguous_format = memory_format("contiguous_format")
preserve_format = memory_format("preserve_format")
channels_last = memory_format("channels_last")
channels_last_3d = memory_format("channels_last_3d")


class _OuterDevices(threading.local):
    def __init__(self) -> None:
        self.stack: list[device] = []


_outer_devices = _OuterDevices()


class device:
    """Where a tensor lives. In a `with` statement, it is where the tensors that name no device are made."""

    __module__ = "wick"
    __slots__ = ("_index", "_type")
    _type: str
    _index: builtins.int | None

    # The binding keeps one object for each device, so devices compare and hash by identity.
    def __new__(cls, type: device | str | builtins.int, index: builtins.int | None = None) -> device:
        return _C.device_of(type if index is None else f"{type}:{index}")

    @property
    def type(self) -> str:
        """The kind of device, such as "cpu" or "cuda"."""
        return self._type

    @property
    def index(self) -> builtins.int | None:
        """Which device of that kind it is, or None for the current one."""
        return self._index

    def __str__(self) -> str:
        return self._type if self._index is None else f"{self._type}:{self._index}"

    def __repr__(self) -> str:
        return f"device(type={self._type!r}{'' if self._index is None else f', index={self._index}'})"

    def __reduce__(self) -> tuple[Any, ...]:
        return device, (self._type,) if self._index is None else (self._type, self._index)

    def __enter__(self) -> device:
        _outer_devices.stack.append(_C.get_default_device())
        _C.set_default_device(self)
        return self

    def __exit__(self, *error: object) -> None:
        _C.set_default_device(_outer_devices.stack.pop())


class Size(_C.SizeBase):
    """The sizes of a tensor's dimensions: a tuple of integers."""

    __module__ = "wick"
    __slots__ = ()

    def __new__(cls, sizes: Iterable[SupportsIndex] = ()) -> Size:
        return super().__new__(cls, map(operator.index, sizes))

    def numel(self) -> builtins.int:
        """The number of elements in a tensor of these sizes."""
        return math.prod(self)

    def __add__(self, other: tuple[Any, ...]) -> Size:
        return Size((*self, *other)) if isinstance(other, tuple) else NotImplemented

    def __radd__(self, other: tuple[Any, ...]) -> tuple[Any, ...]:
        if not isinstance(other, tuple):
            return NotImplemented
        joined = (*other, *self)
        return Size(joined) if all(isinstance(each, builtins.int) for each in other) else joined

    def __mul__(self, count: SupportsIndex) -> Size:
        return Size(tuple(self) * count)

    __rmul__ = __mul__

    def __hash__(self) -> builtins.int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return f"torch.Size({list(self)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Size, (tuple(self),)


_C.set_value_types(globals())
