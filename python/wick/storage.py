"""The blocks of memory that tensors view."""

from __future__ import annotations

import io
import os
import weakref
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import wick
from wick import _C, Tensor, _arrays

if TYPE_CHECKING:
    from wick.types import Device

_S = TypeVar("_S", bound="_StorageBase")


def _new_elements(args: Sequence[Any], dtype: wick.dtype, device: Device) -> Tensor:
    """The elements for a storage's constructor, which takes nothing, a size or a sequence."""
    if len(args) > 1:
        raise TypeError(f"Storage: got {len(args)} positional arguments; pass a size or a sequence")
    contents: Any = args[0] if args else 0
    if hasattr(contents, "__len__"):
        return wick.tensor(list(contents), dtype=dtype, device=device or "cpu")
    return wick.empty(contents, dtype=dtype, device=device or "cpu")


def _teach_multiprocessing() -> None:
    """Python's own `multiprocessing` would copy shared memory, and the writes of other processes would be lost."""
    import_module("wick.multiprocessing.reductions")


class _StorageBase:
    """What untyped and typed storages have in common."""

    is_sparse = False
    _dtype: wick.dtype

    @classmethod
    def _of(cls: type[_S], tensor: Tensor) -> _S:
        """The storage of a tensor."""
        raise NotImplementedError

    def untyped(self) -> UntypedStorage:
        """The same memory as bytes."""
        raise NotImplementedError

    def _elements(self, dtype: wick.dtype | None = None) -> Tensor:
        """A vector on the whole storage."""
        return _C.storage_elements(self.untyped()._holder, dtype or self._dtype)

    @property
    def device(self) -> wick.device:
        """Where the memory is."""
        return self._elements().device

    @property
    def is_cuda(self) -> bool:
        """Whether the memory is on a GPU."""
        return self.device.type == "cuda"

    @property
    def _cdata(self) -> int:
        return _C.storage_id(self._elements())

    def size(self) -> int:
        """The number of elements."""
        return self._elements().numel()

    def element_size(self) -> int:
        """The bytes of one element."""
        return self._dtype.itemsize

    def nbytes(self) -> int:
        """The number of bytes."""
        return self.untyped().size()

    def data_ptr(self) -> int:
        """The address of the memory. `compile` no longer packs or folds weights whose address has been taken."""
        return _C.storage_pointer(self._elements())

    def get_device(self) -> int:
        """The index of the GPU, or -1."""
        return self._elements().get_device()

    def tolist(self) -> Any:
        """The elements as Python's numbers."""
        return self._elements().tolist()

    def fill_(self: _S, value: complex) -> _S:
        """Sets every element."""
        self._elements().fill_(value)
        return self

    def copy_(self: _S, source: _StorageBase, non_blocking: bool = False) -> _S:
        """Copies the bytes of a storage of the same length."""
        if source.nbytes() != self.nbytes():
            raise RuntimeError(f"copy_: the source has {source.nbytes()} bytes, not {self.nbytes()}; resize it first")
        self._elements(wick.uint8).copy_(source._elements(wick.uint8), non_blocking)
        return self

    def clone(self: _S) -> _S:
        """A copy in new memory."""
        return self._of(self._elements().clone())

    def to(self: _S, *, device: Device, non_blocking: bool = False) -> _S:
        """This storage if it is on `device`, and otherwise a copy there."""
        elements = self._elements()
        moved = elements.to(device, non_blocking=non_blocking)
        return self if moved is elements else self._of(moved)

    def cpu(self: _S) -> _S:
        """`to` the CPU."""
        return self.to(device="cpu")

    def cuda(self: _S, device: Device = None, non_blocking: bool = False) -> _S:
        """`to` a GPU, by default the current one."""
        return self.to(device="cuda" if device is None else device, non_blocking=non_blocking)

    def pin_memory(self: _S) -> _S:
        """The same elements in pinned memory."""
        return self._of(self._elements().pin_memory())

    def is_pinned(self) -> bool:
        """Whether the memory is pinned."""
        return self._elements().is_pinned()

    def resizable(self) -> bool:
        """Whether it can grow, which memory that is shared with another library or process cannot."""
        return not _C.storage_is_borrowed(self._elements())

    def resize_(self: _S, size: int) -> _S:
        """Changes the number of elements and keeps the first ones. It can shrink only while no tensor views it."""
        self.untyped()._resize(size * self.element_size())
        return self

    def share_memory_(self: _S) -> _S:
        """Moves a storage on the CPU to shared memory, which goes when the last process lets go of it."""
        self.untyped()._share()
        return self

    def is_shared(self) -> bool:
        """Whether other processes can map it, which they never need to if it is empty."""
        return _C.shared_descriptor(self._elements()) is not None

    def __len__(self) -> int:
        return self.size()

    def __iter__(self) -> Iterator[Any]:
        yield from self.tolist()

    def __getitem__(self, index: int | slice) -> Any:
        if not isinstance(index, slice):
            return self._elements()[index].item()
        start, stop, step = index.indices(self.size())
        if step != 1:
            raise RuntimeError(f"Storage: a slice has the step {step}; only 1 is possible")
        width = self.element_size()
        part = _C.borrow_range(self._elements(), start * width, max(stop - start, 0) * width)
        return self._of(_C.storage_elements(part, self._dtype))

    def __setitem__(self, index: int | slice, value: complex) -> None:
        self._elements()[index] = value

    def __copy__(self: _S) -> _S:
        return self.clone()

    def _repr(self, description: str) -> str:
        elements = "..." if self.device.type == "meta" else " " + "\n ".join(map(str, self))
        return f"{elements}\n[torch.storage.{description} of size {self.size()}]"


class UntypedStorage(_StorageBase):
    """A block of bytes on a device. It is made from a size or from a sequence of bytes."""

    _dtype = wick.uint8
    # One object stands for a storage, so that the memos of pickle and deepcopy keep views together.
    _living: ClassVar[weakref.WeakValueDictionary[int, UntypedStorage]] = weakref.WeakValueDictionary()
    filename: str | None = None

    def __init__(self, *args: Any, device: Device = None) -> None:
        self._hold(_new_elements(args, wick.uint8, device))

    def _hold(self, tensor: Tensor) -> None:
        self._holder = _C.storage_elements(tensor, wick.uint8)
        self._living[_C.storage_id(tensor)] = self

    @classmethod
    def _of(cls, tensor: Tensor) -> UntypedStorage:
        storage = cls._living.get(_C.storage_id(tensor))
        if storage is None:
            storage = cls.__new__(cls)
            storage._hold(tensor)
        return storage

    @staticmethod
    def from_file(filename: str | os.PathLike[str], shared: bool = False, nbytes: int = 0) -> UntypedStorage:
        """Maps the first bytes of a file. If it is `shared`, writes reach the file, which grows if it must."""
        mapped = wick.from_file(os.fspath(filename), shared, nbytes, dtype=wick.uint8, device="cpu")
        if not shared or nbytes == 0:
            return UntypedStorage._of(mapped)
        with open(filename, "r+b") as file:  # noqa: PTH123
            storage = UntypedStorage._of(_C.map_shared(file.fileno(), nbytes))
        storage.filename = os.fspath(filename)
        _teach_multiprocessing()
        return storage

    @staticmethod
    def from_buffer(
        buffer: Any, byte_order: str = "native", count: int = -1, offset: int = 0, *, dtype: wick.dtype
    ) -> UntypedStorage:
        """A copy of `count` elements of a buffer, whose byte order is "native", "little" or "big"."""
        if byte_order not in ("native", "little", "big"):
            raise ValueError(f"from_buffer: the byte order is {byte_order!r}; choose 'native', 'little' or 'big'")
        data = memoryview(buffer).cast("B")
        length = len(data) - offset if count < 0 else count * dtype.itemsize
        if not 0 <= offset <= offset + length <= len(data) or length % dtype.itemsize != 0:
            raise ValueError(f"from_buffer: count={count} and offset={offset} do not fit {len(data)} bytes of {dtype}")
        storage = UntypedStorage._of(_arrays.bytes_view(data[offset : offset + length]).clone())
        if byte_order == "big":
            storage.byteswap(dtype)
        return storage

    def untyped(self) -> UntypedStorage:
        """This storage."""
        return self

    def byteswap(self, dtype: wick.dtype) -> None:
        """Reverses the bytes of each number, taking the contents as elements of `dtype`."""
        numbers = self._elements().view(-1, dtype.itemsize // 2 if dtype.is_complex else dtype.itemsize)
        numbers.copy_(numbers.flip(1))

    def _resize(self, nbytes: int) -> None:
        if nbytes >= self.size():
            self._holder.resize_(nbytes)
            return
        if nbytes < 0 or _C.storage_use_count(self._holder) > 1 or not self.resizable():
            raise RuntimeError(
                f"resize_: a storage of {self.size()} bytes cannot shrink to {nbytes} while tensors view it; "
                "drop them, or point them elsewhere with set_()"
            )
        del self._living[self._cdata]
        self._hold(self._elements()[:nbytes].clone())

    def _share(self) -> None:

        if self.is_cuda:
            raise NotImplementedError("share_memory_: processes cannot share a GPU's memory; move it to the CPU")
        if self.device.type != "cpu" or self.size() == 0 or self.is_shared():
            return
        with io.FileIO(os.memfd_create("wick"), "r+") as file:
            os.posix_fallocate(file.fileno(), 0, self.size())
            _C.move_to_shared(self._holder, file.fileno())
        _teach_multiprocessing()

    def __deepcopy__(self, memo: dict[int, Any]) -> UntypedStorage:
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild_untyped, (_C.copy_to_bytes(self._elements().cpu()), str(self.device))

    def __repr__(self) -> str:
        return self._repr(f"UntypedStorage(device={self.device})")


class TypedStorage(_StorageBase):
    """An `UntypedStorage` and a dtype. It is made from a size, from a sequence, or around `wrap_storage`."""

    dtype: wick.dtype

    def __init__(
        self,
        *args: Any,
        device: Device = None,
        dtype: wick.dtype | None = None,
        wrap_storage: UntypedStorage | None = None,
        _internal: bool = False,
    ) -> None:
        self.dtype = self._dtype = dtype or getattr(self, "dtype", None) or wick.get_default_dtype()
        if wrap_storage is None:
            wrap_storage = UntypedStorage._of(_new_elements(args, self.dtype, device))
        self._untyped_storage = wrap_storage

    @classmethod
    def _of(cls, tensor: Tensor) -> TypedStorage:
        return _rebuild_typed(UntypedStorage._of(tensor), tensor.dtype)

    @classmethod
    def from_file(cls, filename: str | os.PathLike[str], shared: bool = False, size: int = 0) -> TypedStorage:
        """`UntypedStorage.from_file`, for a class such as `FloatStorage`. The size counts elements."""
        return cls(wrap_storage=UntypedStorage.from_file(filename, shared, size * cls.dtype.itemsize))

    @classmethod
    def from_buffer(cls, *args: Any, dtype: wick.dtype | None = None, **kwargs: Any) -> TypedStorage:
        """`UntypedStorage.from_buffer`. A class such as `ByteStorage` needs no dtype."""
        dtype = dtype or cls.dtype
        return cls(wrap_storage=UntypedStorage.from_buffer(*args, dtype=dtype, **kwargs), dtype=dtype)

    def untyped(self) -> UntypedStorage:
        """The same memory as bytes."""
        return self._untyped_storage

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild_typed, (self._untyped_storage, self.dtype)

    def __repr__(self) -> str:
        return self._repr(f"TypedStorage(dtype={self.dtype}, device={self.device})")


def _rebuild_untyped(data: bytes, device: str) -> UntypedStorage:
    return UntypedStorage._of(_arrays.bytes_view(data).to(device, copy=True))


def _rebuild_typed(storage: UntypedStorage, dtype: wick.dtype) -> TypedStorage:
    return TypedStorage(wrap_storage=storage, dtype=dtype)


def _load_from_bytes(data: bytes) -> Any:
    """Rebuilds a storage that PyTorch put in a plain pickle."""
    return wick.load(io.BytesIO(data), weights_only=True)


class _StorageOfDtype(type):
    """The type of classes such as `FloatStorage`, to which any typed storage of their dtype belongs."""

    dtype: wick.dtype

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, TypedStorage) and instance.dtype == cls.dtype


def _storage_class(name: str, dtype: wick.dtype) -> Any:
    members = {"dtype": dtype, "__module__": "wick", "__doc__": f"A `TypedStorage` of {dtype}."}
    return _StorageOfDtype(name, (TypedStorage,), members)


BoolStorage = _storage_class("BoolStorage", wick.bool)
ByteStorage = _storage_class("ByteStorage", wick.uint8)
CharStorage = _storage_class("CharStorage", wick.int8)
ShortStorage = _storage_class("ShortStorage", wick.int16)
IntStorage = _storage_class("IntStorage", wick.int32)
LongStorage = _storage_class("LongStorage", wick.int64)
HalfStorage = _storage_class("HalfStorage", wick.float16)
BFloat16Storage = _storage_class("BFloat16Storage", wick.bfloat16)
FloatStorage = Storage = _storage_class("FloatStorage", wick.float32)
DoubleStorage = _storage_class("DoubleStorage", wick.float64)
ComplexFloatStorage = _storage_class("ComplexFloatStorage", wick.complex64)
ComplexDoubleStorage = _storage_class("ComplexDoubleStorage", wick.complex128)

STORAGE_CLASSES: dict[wick.dtype, type[TypedStorage]] = {kind.dtype: kind for kind in TypedStorage.__subclasses__()}


def is_storage(obj: object) -> bool:
    """Whether it is a typed or an untyped storage."""
    return isinstance(obj, _StorageBase)
