"""A GPU's memory, in bytes. Reserved memory is what tensors use, and what is cached for them."""

from __future__ import annotations

from collections import OrderedDict

from wick import _C
from wick._C import cuda_empty_cache as empty_cache
from wick.cuda._devices import Device, _get_device_index, is_available
from wick.cuda._properties import mem_get_info

__all__ = [
    "empty_cache",
    "max_memory_allocated",
    "max_memory_reserved",
    "mem_get_info",
    "memory_allocated",
    "memory_reserved",
    "memory_stats",
    "memory_summary",
    "reset_peak_memory_stats",
]


def memory_stats(device: Device = None) -> OrderedDict[str, int]:
    """The allocator's counts, under PyTorch's keys. It is empty if there is no GPU."""
    if not is_available():
        return OrderedDict()
    stats = _C.cuda_memory_stats(_get_device_index(device))
    return OrderedDict(
        [
            ("allocated_bytes.all.current", stats.allocated),
            ("allocated_bytes.all.peak", stats.max_allocated),
            ("num_alloc_retries", stats.retries),
            ("num_device_alloc", stats.driver_allocations),
            ("reserved_bytes.all.current", stats.reserved),
            ("reserved_bytes.all.peak", stats.max_reserved),
        ]
    )


def memory_summary(device: Device = None, abbreviated: bool = False) -> str:
    """`memory_stats` as a table."""
    return "".join(f"{key:<28}{value:>18,}\n" for key, value in memory_stats(device).items())


def memory_allocated(device: Device = None) -> int:
    """What tensors are using."""
    return memory_stats(device).get("allocated_bytes.all.current", 0)


def max_memory_allocated(device: Device = None) -> int:
    """The most that tensors have used since `reset_peak_memory_stats`."""
    return memory_stats(device).get("allocated_bytes.all.peak", 0)


def memory_reserved(device: Device = None) -> int:
    """What Wick has taken from the driver."""
    return memory_stats(device).get("reserved_bytes.all.current", 0)


def max_memory_reserved(device: Device = None) -> int:
    """The most that Wick has held since `reset_peak_memory_stats`."""
    return memory_stats(device).get("reserved_bytes.all.peak", 0)


def reset_peak_memory_stats(device: Device = None) -> None:
    """Lowers the peaks to the present values."""
    if is_available():
        _C.cuda_reset_peak_memory_stats(_get_device_index(device))
