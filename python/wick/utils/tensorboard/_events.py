"""An event file: protocol buffers, each in a record with checksums."""

from __future__ import annotations

import itertools
import os
import struct
import time
from pathlib import Path

_FIXED64, _SIZED, _FIXED32 = 1, 2, 5
_CASTAGNOLI = 0x82F63B78
_CRC_OFFSET = 0xA282EAD8


def _varint(number: int) -> bytes:
    number %= 1 << 64
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)


def field(number: int, value: float | str | bytes) -> bytes:
    """One field of a message, which is its fields joined. A float is written as a double."""
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    if isinstance(value, float):
        return _varint(number << 3 | _FIXED64) + struct.pack("<d", value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | _SIZED) + _varint(len(data)) + data


def float32_field(number: int, value: float) -> bytes:
    """The same for a float32, to which too large a value is infinite."""
    return _varint(number << 3 | _FIXED32) + struct.pack("f", value)


def _crc_of_byte(crc: int) -> int:
    for _ in range(8):
        crc = crc >> 1 ^ _CASTAGNOLI * (crc & 1)
    return crc


_CRC_TABLE = [_crc_of_byte(byte) for byte in range(256)]


def _with_checksum(data: bytes) -> bytes:
    crc = 0xFFFFFFFF
    for byte in data:
        crc = _CRC_TABLE[(crc ^ byte) & 0xFF] ^ crc >> 8
    crc ^= 0xFFFFFFFF
    return data + struct.pack("<I", ((crc >> 15 | crc << 17) + _CRC_OFFSET) & 0xFFFFFFFF)


class EventFile:
    """A new file in a folder. It is open only during a write, so a program that dies loses no event."""

    _serials = itertools.count()

    def __init__(self, folder: Path, suffix: str, purge_step: int | None) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        name = f"events.out.tfevents.{int(time.time()):010}.{os.uname().nodename}.{os.getpid()}.{next(self._serials)}"
        self._path = folder / (name + suffix)
        self._write(field(3, "brain.Event:2"))
        if purge_step is not None:
            # A session log with the status "start".
            self._write(field(7, field(1, 1)), purge_step)

    def add(self, summary: bytes, step: int | None = None, walltime: float | None = None) -> None:
        """Appends a summary."""
        self._write(field(5, summary), step, walltime)

    def _write(self, content: bytes, step: int | None = None, walltime: float | None = None) -> None:
        event = field(1, time.time() if walltime is None else float(walltime)) + field(2, int(step or 0)) + content
        with self._path.open("ab") as file:
            file.write(_with_checksum(struct.pack("<Q", len(event))) + _with_checksum(event))
