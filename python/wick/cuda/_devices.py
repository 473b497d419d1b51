"""The GPUs, and which of them this thread uses."""

from __future__ import annotations

import wick
from wick import _C, Tensor

Device = wick.device | str | int | None


def _get_device_index(device: Device) -> int:
    """The index of a GPU, or -1 for the current one."""
    if device is None or isinstance(device, int):
        return -1 if device is None else device
    named = wick.device(device)
    if named.type != "cuda":
        raise ValueError(f"cuda: {named} is not a GPU; pass a CUDA device or its index")
    return -1 if named.index is None else named.index


def _resolved_index(device: Device) -> int:
    """The index of a GPU that exists."""
    return int(_C.cuda_default_stream(_get_device_index(device)).device.index or 0)


def device_count() -> int:
    """The number of GPUs that Wick can use."""
    return _C.cuda_device_count()


def is_available() -> bool:
    """Whether there is a GPU that Wick can use."""
    return device_count() > 0


def current_device() -> int:
    """The index of the GPU that "cuda" means on this thread."""
    return _C.cuda_current_device()


def set_device(device: Device) -> None:
    """Chooses this thread's GPU. A negative index changes nothing."""
    if (index := _get_device_index(device)) >= 0:
        _C.cuda_set_device(index)


def synchronize(device: Device = None) -> None:
    """Waits for all work on a GPU."""
    _C.cuda_synchronize(_get_device_index(device))


class device:
    """A context in which a GPU is the current one. None or a negative index changes nothing."""

    def __init__(self, device: Device) -> None:
        self.idx = _get_device_index(device)
        self.prev_idx = -1

    def __enter__(self) -> None:
        if self.idx >= 0:
            self.prev_idx = current_device()
            set_device(self.idx)

    def __exit__(self, *exception: object) -> None:
        set_device(self.prev_idx)


class device_of(device):
    """A context in which a tensor's GPU, if it is on one, is the current one."""

    def __init__(self, obj: Tensor) -> None:
        super().__init__(obj.device if obj.is_cuda else None)
