"""A place in memory where one process leaves an object for another."""

from __future__ import annotations

import io
import os
import pickle
import struct
from multiprocessing.reduction import DupFd, ForkingPickler
from typing import Any

import wick
from wick import _C, Tensor
from wick._arrays import bytes_view
from wick.storage import UntypedStorage

# The file has the position and the length of the pickle, then the tensors' elements, and then the pickle.
_HEADER = struct.Struct("=QQ")


def _flat(dense: Tensor) -> Tensor:
    return dense.as_strided((dense.numel(),), (1,))


class _Writer(ForkingPickler):
    def __init__(self, stream: io.BytesIO, descriptor: int) -> None:
        super().__init__(stream, pickle.HIGHEST_PROTOCOL)
        self.descriptor = descriptor
        self.end = _HEADER.size
        self._written: dict[int, tuple[object, tuple[Any, ...]]] = {}

    def persistent_id(self, obj: Any) -> tuple[Any, ...] | None:
        # A plain tensor goes without the rest of its storage, which may be a whole dataset.
        if type(obj) is Tensor and obj.is_cpu and not obj.requires_grad and not vars(obj):
            tensor = obj
        elif type(obj) is UntypedStorage and obj.device.type == "cpu":
            tensor = obj._elements()
        else:
            return None
        if id(obj) not in self._written:
            dense = tensor if tensor.is_contiguous() else tensor.clone()
            _C.write_elements(_flat(dense), self.descriptor, self.end)
            place = (len(self._written), self.end, dense.dtype, tuple(dense.shape), dense.stride(), tensor is obj)
            self._written[id(obj)] = obj, place
            self.end += dense.nbytes
        return self._written[id(obj)][1]


class _Reader(pickle.Unpickler):
    def __init__(self, stream: io.BytesIO, descriptor: int, pin_memory: bool) -> None:
        super().__init__(stream)
        self.descriptor, self.pin_memory = descriptor, pin_memory
        self._read: dict[int, Tensor | UntypedStorage] = {}

    def persistent_load(self, place: Any) -> Tensor | UntypedStorage:
        number, offset, dtype, size, stride, is_tensor = place
        if number not in self._read:
            tensor = wick.empty_strided(size, stride, dtype=dtype, device="cpu", pin_memory=self.pin_memory)
            _C.read_elements(_flat(tensor), self.descriptor, offset)
            self._read[number] = tensor if is_tensor else tensor.untyped_storage()
        return self._read[number]


class Mailbox:
    """Holds one object at a time. The processes must agree by other means on whose turn it is.

    It is a file in memory that has no name, so nothing is left of it when they end, however they do. Its pages serve
    again and again, and the tensors that are taken from it own ordinary memory.
    """

    def __init__(self, duplicate: Any = None) -> None:
        self._file = io.FileIO(os.memfd_create("wick-mailbox") if duplicate is None else duplicate.detach(), "r+")

    def put(self, obj: object) -> None:
        """Replaces the contents."""
        stream = io.BytesIO()
        writer = _Writer(stream, self._file.fileno())
        writer.dump(obj)
        _C.write_elements(bytes_view(stream.getbuffer()), writer.descriptor, writer.end)
        os.pwrite(writer.descriptor, _HEADER.pack(writer.end, stream.tell()), 0)

    def is_empty(self) -> bool:
        """Whether nothing has ever been put in it."""
        return not any(os.pread(self._file.fileno(), _HEADER.size, 0))

    def take(self, pin_memory: bool = False) -> Any:
        """A copy of the contents."""
        descriptor = self._file.fileno()
        offset, length = _HEADER.unpack(os.pread(descriptor, _HEADER.size, 0))
        stream = io.BytesIO(bytes(length))
        _C.read_elements(bytes_view(stream.getbuffer()), descriptor, offset)
        return _Reader(stream, descriptor, pin_memory).load()

    def close(self) -> None:
        """Lets go of the memory."""
        self._file.close()

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Mailbox, (DupFd(self._file.fileno()),)
