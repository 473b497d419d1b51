"""PyTorch's two kinds of file: a zip of a pickle and its storages, and the older stream of the same parts."""

from __future__ import annotations

import contextlib
import io
import os
import pickle
import struct
from collections.abc import Iterator
from typing import IO, Any

import wick
from wick import _C, Tensor
from wick._arrays import bytes_view
from wick.serialization._unpickler import SIGNS_OF_DAMAGE, Scanner
from wick.storage import STORAGE_CLASSES

FileLike = str | os.PathLike[str] | IO[bytes]

MAGIC_NUMBER = 0x1950A86A20F9469CFC6C
PROTOCOL_VERSION = 1001
_MACHINE = {
    "protocol_version": PROTOCOL_VERSION,
    "little_endian": True,
    "type_sizes": {"short": 2, "int": 4, "long": 4},
}
_COUNT = struct.Struct("<q")
_ZIP_SIGNATURE = b"PK\3\4"
_STORAGE_DTYPES = {"UntypedStorage": wick.uint8} | {kind.__name__: dtype for dtype, kind in STORAGE_CLASSES.items()}


def is_path(f: object) -> bool:
    """Whether `f` names a file, and is not one that is open."""
    return isinstance(f, str | bytes | os.PathLike)


def _zip_records(data: bytes, storages: dict[str, Tensor]) -> Iterator[tuple[str, bytes | Tensor]]:
    yield "data.pkl", data
    yield "byteorder", b"little"
    for key, elements in storages.items():
        yield f"data/{key}", elements
    yield "version", b"3\n"


def _stream_records(data: bytes, storages: dict[str, Tensor]) -> Iterator[tuple[str, bytes | Tensor]]:
    for value in (MAGIC_NUMBER, PROTOCOL_VERSION, _MACHINE):
        yield "", pickle.dumps(value, 2)
    yield "", data
    yield "", pickle.dumps(list(storages), 2)
    for elements in storages.values():
        yield "", _COUNT.pack(elements.numel())
        yield "", elements


def write(f: Any, data: bytes, storages: dict[str, Tensor], is_zip: bool) -> None:
    """Writes a pickle and the storages that it names."""
    parts = (_zip_records if is_zip else _stream_records)(data, storages)
    records = [(name, bytes_view(part) if isinstance(part, bytes) else part) for name, part in parts]
    if is_path(f):
        _C.write_records(records, is_zip, os.fsencode(f))
        return

    def write_all(piece: bytes) -> None:
        # An unbuffered file may take only a part.
        while (written := f.write(piece)) is not None and isinstance(f, io.RawIOBase) and written < len(piece):
            piece = piece[written:]

    _C.write_records(records, is_zip, write_all)
    if hasattr(f, "flush"):
        f.flush()


class ZipCheckpoint:
    """A file in the present format."""

    def __init__(self, reader: _C.RecordReader) -> None:
        self._reader = reader
        self.is_script = "constants.pkl" in reader
        self.pickle = _C.copy_to_bytes(reader.record("data.pkl", wick.uint8))

    def read(self, key: str, dtype: wick.dtype, count: int) -> Tensor:
        """The elements of a storage."""
        return self._reader.record(f"data/{key}", dtype, count)


class StreamCheckpoint:
    """A file in the format before PyTorch 1.6. Only its pickle tells how long each storage is."""

    is_script = False

    def __init__(self, reader: _C.RecordReader, file: IO[bytes], start: int) -> None:
        self._reader = reader
        file.seek(start)
        if Scanner(file).load() != MAGIC_NUMBER:
            raise RuntimeError("load: the file is a pickle that save did not write; read it with pickle.load")
        for _ in ("version", "machine"):
            Scanner(file).load()
        first, scanner = file.tell(), Scanner(file)
        scanner.load()
        length = file.tell() - first
        file.seek(first)
        self.pickle = file.read(length)
        try:
            self._offsets = self._find_storages(file, start, scanner.persistent_ids)
        except (*SIGNS_OF_DAMAGE, OSError) as error:
            raise RuntimeError(
                "load: the file is truncated or damaged, or has a kind of storage that Wick lacks; write it again"
            ) from error
        self.end = file.tell()

    @staticmethod
    def _find_storages(file: IO[bytes], start: int, identities: list[Any]) -> dict[str, tuple[int, int]]:
        dtypes = {each[2]: _STORAGE_DTYPES[each[1].name] for each in identities if each[0] == "storage"}
        places = {}
        for key in Scanner(file).load():
            (count,) = _COUNT.unpack(file.read(_COUNT.size))
            if count < 0:
                raise ValueError(count)
            places[key] = file.tell() - start, count * dtypes[key].itemsize
            file.seek(places[key][1], os.SEEK_CUR)
        return places

    def read(self, key: str, dtype: wick.dtype, count: int) -> Tensor:
        """The elements of a storage."""
        offset, nbytes = self._offsets.get(key, (0, -1))
        if nbytes != count * dtype.itemsize:
            raise RuntimeError(f"load: the storage {key!r} lacks its {count} elements; fetch or write the file again")
        return self._reader.elements(offset, dtype, count)


Checkpoint = ZipCheckpoint | StreamCheckpoint


def _reader_of(file: IO[bytes], start: int) -> _C.RecordReader:
    def read(offset: int, count: int) -> bytes:
        file.seek(start + offset)
        return bytes(file.read(count))

    file.seek(0, os.SEEK_END)
    return _C.RecordReader(file.tell() - start, read)


@contextlib.contextmanager
def open_checkpoint(f: Any, is_mapped: bool = False) -> Iterator[Checkpoint | None]:
    """Gives None for weights in a format that has no pickle. An open file is read from its position."""
    if not is_path(f) and not hasattr(f, "read"):
        raise AttributeError(f"load: a {type(f).__name__} has no attribute 'read'; pass a path or a binary file")
    if is_mapped and not is_path(f):
        raise ValueError("load: only a file that is given by its path can be mapped; pass that, or leave mmap out")
    with open(f, "rb") if is_path(f) else contextlib.nullcontext(f) as opened:  # noqa: PTH123
        can_seek = opened.seekable() if hasattr(opened, "seekable") else hasattr(opened, "seek")
        file = opened if can_seek else io.BytesIO(opened.read())
        start = file.tell()
        signature = file.read(len(_ZIP_SIGNATURE))
        if not signature:
            raise EOFError("load: the file is empty, or is at its end; write it again, or seek to its start")
        if isinstance(signature, str):
            raise TypeError("load: the file is open as text; open it with 'rb'")

        if signature == _ZIP_SIGNATURE:
            reader = _C.RecordReader(os.fsencode(f), is_mapped) if is_path(f) and can_seek else _reader_of(file, start)
            yield ZipCheckpoint(reader) if reader.is_zip else None
            file.seek(start)
            return
        try:
            reader = _reader_of(file, start)
        except RuntimeError as error:
            raise pickle.UnpicklingError(str(error)) from None
        if not reader.is_stream:
            yield None
        elif is_mapped:
            raise RuntimeError("load: a file of the older format cannot be mapped; save it again, or leave mmap out")
        else:
            checkpoint = StreamCheckpoint(reader, file, start)
            yield checkpoint
            file.seek(checkpoint.end)
