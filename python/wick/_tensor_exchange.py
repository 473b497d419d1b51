"""The methods through which a tensor leaves Wick: NumPy, DLPack, storages, pickles and copies."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, SupportsIndex

import wick
from wick import _C

if TYPE_CHECKING:
    from wick import Tensor
    from wick.storage import TypedStorage, UntypedStorage
    from wick.utils.dlpack import DLDeviceType

# The stream with which a consumer of DLPack says that it will do the waiting.
_NO_STREAM = -1


class ExchangeMethods:
    """A part of `Tensor`."""

    __slots__ = ()

    # NumPy leaves `scalar * tensor` to the operand with the higher priority.
    __array_priority__ = 1000

    def numpy(self: Any, *, force: bool = False) -> Any:
        """A NumPy array that shares the tensor's memory, which can no longer grow.

        With `force`, the tensor may require grad, or be on another device, from which it is copied.
        """
        try:
            import numpy
        except ImportError as error:
            raise RuntimeError("numpy: NumPy is not installed; install it, or use tolist()") from error
        if self.requires_grad and not force and wick.is_grad_enabled():
            raise RuntimeError("numpy: the tensor requires grad; use tensor.detach().numpy()")
        return numpy.asarray(_C.TensorBuffer(self.detach().cpu() if force else self))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        array = self.numpy()
        result = array.astype(array.dtype if dtype is None else dtype, copy=bool(copy))
        if copy is False and result is not array:
            raise ValueError(f"__array__: the tensor holds {array.dtype}, not {dtype}; allow a copy")
        return result

    def __array_wrap__(self, array: Any, context: object = None, return_scalar: bool = False) -> Tensor:
        # As in PyTorch, the bools of a NumPy function come back as bytes.
        return wick.from_numpy(array.astype("uint8") if array.dtype == bool else array)

    def __dlpack__(
        self: Any,
        *,
        stream: int | None = _NO_STREAM,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
        read_only: bool = False,
    ) -> Any:
        """A DLPack capsule of the tensor, as the array API standard describes it."""
        from wick.utils.dlpack import DLDeviceType

        if self.requires_grad:
            raise BufferError("__dlpack__: the tensor requires grad; use tensor.detach()")
        if self.is_meta:
            raise BufferError("__dlpack__: a tensor on the meta device has no elements; use a real device")
        if not isinstance(stream, int | None):
            raise TypeError(f"__dlpack__: the stream is a {type(stream).__name__}; pass an int or None")
        is_versioned = max_version is not None and max_version[0] >= 1
        if read_only and not is_versioned:
            raise BufferError("__dlpack__: only a versioned capsule can be read-only; pass max_version=(1, 0)")

        device = self.device
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            kind, index = dl_device
            if kind not in (DLDeviceType.kDLCPU, DLDeviceType.kDLCUDA):
                raise BufferError(f"__dlpack__: Wick has no device of the type {kind}; ask for the CPU or CUDA")
            device = wick.device("cpu") if kind == DLDeviceType.kDLCPU else wick.device("cuda", index)
            if copy is False and device != self.device:
                raise ValueError(f"__dlpack__: the tensor is on {self.device}, not {device}; allow a copy")
        exported = self.to(device, copy=bool(copy))
        capsule = _C.to_capsule(exported, is_versioned, read_only, is_copied=bool(copy) or device != self.device)
        if exported.is_cuda and stream != _NO_STREAM:
            wick.cuda.current_stream(device).synchronize()
        return capsule

    def __dlpack_device__(self: Any) -> tuple[DLDeviceType, int]:
        from wick.utils.dlpack import DLDeviceType

        if self.is_meta:
            raise ValueError("__dlpack_device__: DLPack has no meta device; use a real one")
        if self.is_cuda:
            return DLDeviceType.kDLCUDA, self.device.index
        return DLDeviceType.kDLCUDAHost if self.is_pinned() else DLDeviceType.kDLCPU, 0

    def untyped_storage(self: Any) -> UntypedStorage:
        """The bytes that this tensor and its views lie in."""
        return wick.UntypedStorage._of(self)

    def storage(self: Any) -> TypedStorage:
        """The storage, as elements of the tensor's dtype."""
        return wick.TypedStorage._of(self)

    _typed_storage = storage

    def storage_type(self: Any) -> type[TypedStorage]:
        """The older class of storage for the tensor's dtype, such as `FloatStorage`."""
        return wick.storage.STORAGE_CLASSES[self.dtype]

    def set_(self: Any, source: Any = None, storage_offset: int = 0, size: Any = None, stride: Any = ()) -> Any:
        """Makes this tensor view a tensor or a storage, or the part that the other arguments describe."""
        set_from_tensor = super().set_  # type: ignore[misc]
        if source is None:
            return set_from_tensor()
        if wick.is_storage(source):
            if getattr(source, "dtype", self.dtype) != self.dtype:
                raise RuntimeError(f"set_: the storage holds {source.dtype}, not {self.dtype}; pass source.untyped()")
            source = source._elements(self.dtype)
        if size is None and (storage_offset or stride):
            raise TypeError("set_: an offset or strides were given without a size; pass that too")
        return set_from_tensor(source) if size is None else set_from_tensor(source, storage_offset, size, stride)

    def share_memory_(self: Any) -> Any:
        """Moves the storage to shared memory, where other processes see the same elements."""
        self.untyped_storage().share_memory_()
        return self

    def is_shared(self: Any) -> bool:
        """Whether the storage is in shared memory."""
        return bool(self.untyped_storage().is_shared())

    def __reduce_ex__(self: Any, protocol: SupportsIndex) -> tuple[Any, ...]:
        return wick._utils.reduce_tensor(self)

    def __deepcopy__(self: Any, memo: dict[int, Any]) -> Any:
        return wick._utils.deepcopy_tensor(self, memo)
