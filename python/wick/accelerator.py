"""The machine's accelerator, for code that does not name its type. In Wick it is always CUDA."""

from __future__ import annotations

from types import ModuleType
from typing import cast

import wick
from wick.cuda._devices import (
    current_device as current_device_index,
    device as device_index,
    device_count,
    is_available,
    set_device as set_device_index,
    synchronize,
)
from wick.cuda.memory import (
    empty_cache,
    max_memory_allocated,
    max_memory_reserved,
    mem_get_info as get_memory_info,
    memory_allocated,
    memory_reserved,
    memory_stats,
    reset_peak_memory_stats,
)
from wick.cuda.streams import current_stream, set_stream

__all__ = [
    "current_accelerator",
    "current_device_index",
    "current_stream",
    "device_count",
    "device_index",
    "empty_cache",
    "get_memory_info",
    "is_available",
    "max_memory_allocated",
    "max_memory_reserved",
    "memory_allocated",
    "memory_reserved",
    "memory_stats",
    "reset_peak_memory_stats",
    "set_device_index",
    "set_stream",
    "synchronize",
]


def current_accelerator(check_available: bool = False) -> wick.device | None:
    """The device "cuda", or None if there is no GPU."""
    return wick.device("cuda") if is_available() else None


def get_device_module(device: wick.device | str | None = None) -> ModuleType:
    """`wick.cuda` or `wick.cpu`, for a device. The default is the accelerator, if there is one."""
    kind = wick.device(device or current_accelerator() or "cpu").type
    if kind not in ("cpu", "cuda"):
        raise RuntimeError(f"get_device_module: there is no module for {kind}; pass 'cpu' or 'cuda'")
    return cast(ModuleType, getattr(wick, kind))
