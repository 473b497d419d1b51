"""`wick.amp` with the device type given: the older spelling."""

from __future__ import annotations

import functools

import wick
from wick import amp

__all__ = ["GradScaler", "autocast"]


class autocast(amp.autocast):
    """`wick.autocast("cpu")`."""

    def __init__(self, enabled: bool = True, dtype: wick.dtype = wick.bfloat16, cache_enabled: bool = True) -> None:
        super().__init__("cpu", dtype, enabled, cache_enabled)


class GradScaler(amp.GradScaler):
    """`wick.amp.GradScaler("cpu")`."""

    __init__ = functools.partialmethod(amp.GradScaler.__init__, "cpu")
