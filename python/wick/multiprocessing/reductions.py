"""How queues, pipes and a new process's arguments pass tensors: the receiver maps the sender's memory."""

from __future__ import annotations

import os
import threading
from multiprocessing.reduction import DupFd, ForkingPickler
from typing import Any

from wick import _C, Tensor
from wick.storage import UntypedStorage

__all__ = ["ForkingPickler", "reduce_storage", "reduce_tensor"]


def reduce_tensor(tensor: Tensor) -> Any:
    """The usual reduction, except for a tensor whose history would silently be lost."""
    if not tensor.is_leaf:
        raise RuntimeError("multiprocessing: autograd cannot follow a tensor into another process; detach it first")
    return tensor.__reduce_ex__(2)


def reduce_storage(storage: UntypedStorage) -> Any:
    """Moves a storage on the CPU to shared memory. Any other is copied."""
    if storage.device.type != "cpu" or storage.size() == 0:
        return storage.__reduce__()
    if threading.current_thread() is not threading.main_thread():
        # A queue pickles on its own thread while the program may be reading the old memory, which exposure keeps.
        storage.data_ptr()
    descriptor = _C.shared_descriptor(storage.share_memory_()._holder)
    assert descriptor is not None
    return _map_storage, (DupFd(descriptor), storage.size())


def _map_storage(duplicate: Any, nbytes: int) -> UntypedStorage:
    descriptor = duplicate.detach()
    try:
        return _C.map_shared(descriptor, nbytes).untyped_storage()
    finally:
        os.close(descriptor)


ForkingPickler.register(Tensor, reduce_tensor)
ForkingPickler.register(UntypedStorage, reduce_storage)
