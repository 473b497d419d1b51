"""Python's `multiprocessing`, through which tensors pass in shared memory."""

from __future__ import annotations

import multiprocessing
from multiprocessing import *  # noqa: F403

from wick.multiprocessing import reductions
from wick.multiprocessing.spawn import (
    ProcessContext,
    ProcessException,
    ProcessExitedException,
    ProcessRaisedException,
    spawn,
    start_processes,
)

__all__ = [
    "ProcessContext",
    "ProcessException",
    "ProcessExitedException",
    "ProcessRaisedException",
    "get_all_sharing_strategies",
    "get_sharing_strategy",
    "reductions",
    "set_sharing_strategy",
    "spawn",
    "start_processes",
]
__all__ += multiprocessing.__all__

_sharing_strategy = "file_descriptor"


def get_all_sharing_strategies() -> set[str]:
    """The names that `set_sharing_strategy` takes."""
    return {"file_descriptor", "file_system"}


def get_sharing_strategy() -> str:
    """What `set_sharing_strategy` was last given."""
    return _sharing_strategy


def set_sharing_strategy(new_strategy: str) -> None:
    """Only notes the name. Programs change it when a loader's batches use up descriptors, and Wick's use none."""
    global _sharing_strategy
    if new_strategy not in get_all_sharing_strategies():
        raise AssertionError(f"set_sharing_strategy: got {new_strategy!r}; choose from {get_all_sharing_strategies()}")
    _sharing_strategy = new_strategy
