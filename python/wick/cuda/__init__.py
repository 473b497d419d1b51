"""NVIDIA's GPUs. The backend is loaded on first use; a function that needs a GPU says why if there is none."""

from __future__ import annotations

from wick import OutOfMemoryError
from wick._creation import _TYPES
from wick._placeholders import placeholder
from wick.cuda import amp, memory, random, streams
from wick.cuda._devices import current_device, device, device_count, device_of, is_available, set_device, synchronize
from wick.cuda._properties import (
    get_device_capability,
    get_device_name,
    get_device_properties,
    is_bf16_supported,
    is_tf32_supported,
)
from wick.cuda.memory import *  # noqa: F403
from wick.cuda.random import *  # noqa: F403
from wick.cuda.streams import *  # noqa: F403

__all__ = [
    "CUDAGraph",
    "OutOfMemoryError",
    "amp",
    "current_device",
    "device",
    "device_count",
    "device_of",
    "get_device_capability",
    "get_device_name",
    "get_device_properties",
    "graph",
    "init",
    "ipc_collect",
    "is_available",
    "is_bf16_supported",
    "is_current_stream_capturing",
    "is_initialized",
    "is_tf32_supported",
    "set_device",
    "synchronize",
    *memory.__all__,
    *random.__all__,
    *streams.__all__,
]

# Wick makes CUDA graphs only in `compile(mode="reduce-overhead")`.
CUDAGraph = placeholder("wick.cuda.CUDAGraph")
graph = placeholder("wick.cuda.graph")

# Older names, and the classes such as `FloatTensor`.
globals().update({kind.__name__: kind for kind in _TYPES.values() if kind.is_cuda})
memory_cached = memory.memory_reserved
max_memory_cached = memory.max_memory_reserved
reset_max_memory_allocated = reset_max_memory_cached = memory.reset_peak_memory_stats


def init() -> None:
    """Loads the backend, or raises the reason why it cannot be loaded."""
    current_device()


def is_initialized() -> bool:
    """Whether the backend is ready. Asking loads it, so this is `is_available`."""
    return is_available()


def ipc_collect() -> None:
    """Does nothing, since Wick shares no GPU memory between processes."""


def is_current_stream_capturing() -> bool:
    """False: Python code never runs while Wick records a CUDA graph."""
    return False
