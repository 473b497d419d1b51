"""Tensors that share the memory of NumPy's arrays, of buffers and of other libraries' tensors."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import wick
from wick import _C

if TYPE_CHECKING:
    from wick import Tensor
    from wick.types import Device

# By NumPy's kind and size of element.
_DTYPE_NAMES = {
    ("b", 1): "bool",
    ("u", 1): "uint8",
    ("i", 1): "int8",
    ("i", 2): "int16",
    ("i", 4): "int32",
    ("i", 8): "int64",
    ("f", 2): "float16",
    ("f", 4): "float32",
    ("f", 8): "float64",
    ("c", 8): "complex64",
    ("c", 16): "complex128",
    # Wick lacks these three, and reads them into signed dtypes as it does from files.
    ("u", 2): "int32",
    ("u", 4): "int64",
    ("u", 8): "int64",
}
_LARGEST_INT64 = (1 << 63) - 1

_DLPACK_VERSION = (1, 0)
_DLPACK_CUDA = 2
_DLPACK_DEFAULT_STREAM = 1

_READ_ONLY = "the memory is read-only, but a tensor is not; copy it first if you will write to the tensor"
_MISALIGNED = "the elements are not aligned, so the tensor is a copy and does not share them"
_UNSIGNED = "Wick has no unsigned dtype wider than a byte, so the tensor is a signed copy and shares nothing"
_warned: set[str] = set()


def _warn_once(message: str) -> None:
    if message not in _warned:
        import warnings

        _warned.add(message)
        warnings.warn(message, stacklevel=3)


def _dtype_of(array: Any, caller: str) -> wick.dtype:
    name = _DTYPE_NAMES.get((array.dtype.kind, array.itemsize))
    if name is None:
        raise TypeError(f"{caller}: no dtype holds NumPy's {array.dtype}; convert the array to numbers with astype")
    dtype: wick.dtype = getattr(wick, name)
    return dtype


def _share(array: Any, dtype: wick.dtype) -> Tensor | None:
    return _C.from_memoryview(memoryview(array), dtype)


def _is_wide_unsigned(array: Any) -> bool:
    return bool(array.dtype.kind == "u" and array.itemsize > 1)


def _copy(array: Any, dtype: wick.dtype) -> Tensor:
    if _is_wide_unsigned(array) and (largest := int(array.max(initial=0))) > _LARGEST_INT64:
        raise OverflowError(f"tensor: no dtype holds the uint64 {largest}; view the array as int64")
    tensor = wick.empty(array.shape, dtype=dtype, device="cpu")
    tensor.numpy()[...] = array
    return tensor


def from_numpy(ndarray: Any, /) -> Tensor:
    """A tensor that shares the memory of a NumPy array, and keeps the array alive. It cannot grow."""
    numpy = sys.modules.get("numpy")
    if numpy is None or not isinstance(ndarray, numpy.ndarray):
        raise TypeError(f"from_numpy: expected np.ndarray, but got {type(ndarray).__name__}; use wick.as_tensor")
    dtype = _dtype_of(ndarray, "from_numpy")
    if not ndarray.dtype.isnative:
        raise ValueError("from_numpy: the array's byte order is not this machine's; use wick.tensor, which copies")
    is_converted = _is_wide_unsigned(ndarray)
    tensor = None if is_converted else _share(ndarray, dtype)
    if tensor is None:
        _warn_once(f"from_numpy: {_UNSIGNED if is_converted else _MISALIGNED}")
        return _copy(ndarray, dtype)
    if not ndarray.flags.writeable:
        _warn_once(f"from_numpy: {_READ_ONLY}")
    return tensor


def read_array(array: Any) -> Tensor:
    """A tensor with an array's values. It shares the memory if a tensor can, and is otherwise a copy."""
    dtype = _dtype_of(array, "tensor")
    can_share = array.dtype.isnative and all(stride >= 0 and stride % array.itemsize == 0 for stride in array.strides)
    tensor = _share(array, dtype) if can_share and not _is_wide_unsigned(array) else None
    return _copy(array, dtype) if tensor is None else tensor


def bytes_view(buffer: Any) -> Tensor:
    """The bytes of a contiguous buffer, which may be empty or read-only, as a vector."""
    tensor = _share(buffer, wick.uint8)
    assert tensor is not None, "bytes are always aligned"
    return tensor


def frombuffer(
    buffer: Any, *, dtype: wick.dtype, count: int = -1, offset: int = 0, requires_grad: bool = False
) -> Tensor:
    """A vector that shares `count` elements of a buffer, from the byte `offset` on. By default it takes them all."""
    try:
        memory = memoryview(buffer)
    except TypeError:
        raise ValueError(f"frombuffer: a {type(buffer).__name__} has no buffer; pass bytes or an array") from None
    if not memory.c_contiguous:
        raise ValueError(f"frombuffer: the buffer has the strides {memory.strides}; make it contiguous")
    length = memory.nbytes - offset if count < 0 else count * dtype.itemsize
    if offset < 0 or length <= 0 or offset + length > memory.nbytes or length % dtype.itemsize != 0:
        raise ValueError(
            f"frombuffer: count={count} and offset={offset} do not select one or more whole elements of {dtype} "
            f"from {memory.nbytes} bytes; check them against the buffer's length"
        )
    data = bytes_view(memory.cast("B")[offset : offset + length])
    if data.data_ptr() % dtype.itemsize != 0:
        _warn_once(f"frombuffer: {_MISALIGNED}")
        data = data.clone()
    elif memory.readonly:
        _warn_once(f"frombuffer: {_READ_ONLY}")
    return _C.storage_elements(data, dtype).requires_grad_(requires_grad)


def to_dlpack(tensor: Tensor) -> Any:
    """A DLPack capsule that shares the tensor's memory. It can be consumed once."""
    return _C.to_capsule(tensor)


def _capsule_of(source: Any, copy: bool | None) -> Any:
    is_on_gpu = source.__dlpack_device__()[0] == _DLPACK_CUDA
    options = {"stream": _DLPACK_DEFAULT_STREAM} if is_on_gpu else {}
    try:
        return source.__dlpack__(**options, max_version=_DLPACK_VERSION, **({"copy": False} if copy is False else {}))
    except TypeError:  # The library is older than versioned capsules.
        return source.__dlpack__(**options)


def from_dlpack(ext_tensor: Any, *, device: Device = None, copy: bool | None = None) -> Tensor:
    """A tensor that shares the memory of an object with `__dlpack__`, or of a DLPack capsule.

    It is a copy if `copy` is true, or if `device` is another than the object's.
    """
    tensor = _C.from_capsule(_capsule_of(ext_tensor, copy) if hasattr(ext_tensor, "__dlpack__") else ext_tensor)
    if tensor.is_cuda:
        wick.cuda.synchronize(tensor.device)
    result = tensor.to(tensor.device if device is None else device, copy=bool(copy))
    if copy is False and result is not tensor:
        raise ValueError(f"from_dlpack: the tensor is on {tensor.device}, not {device}; allow a copy")
    return result
