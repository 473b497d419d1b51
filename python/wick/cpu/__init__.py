"""The CPU's memory, and the functions of `wick.cuda` that code for any device calls."""

from __future__ import annotations

from wick._C import (
    cpu_empty_cache as empty_cache,
    cpu_memory_allocated as memory_allocated,
    cpu_memory_cached as memory_cached,
)
from wick.cpu import amp

__all__ = [
    "amp",
    "current_device",
    "device_count",
    "empty_cache",
    "is_available",
    "memory_allocated",
    "memory_cached",
    "set_device",
    "synchronize",
]


def is_available() -> bool:
    """True."""
    return True


def device_count() -> int:
    """1, however many cores there are."""
    return 1


def current_device() -> str:
    """The name of the one device."""
    return "cpu"


def set_device(device: object) -> None:
    """Does nothing, since there is one device."""


def synchronize(device: object = None) -> None:
    """Does nothing, since an operator on the CPU has finished when it returns."""
