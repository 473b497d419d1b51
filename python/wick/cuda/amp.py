"""`wick.amp` with the device type given: the older spelling."""

from __future__ import annotations

import functools

import wick
from wick import amp

__all__ = ["GradScaler", "autocast", "custom_bwd", "custom_fwd"]


class autocast(amp.autocast):
    """`wick.autocast("cuda")`."""

    def __init__(self, enabled: bool = True, dtype: wick.dtype = wick.float16, cache_enabled: bool = True) -> None:
        super().__init__("cuda", dtype, enabled, cache_enabled)


class GradScaler(amp.GradScaler):
    """`wick.amp.GradScaler("cuda")`."""

    __init__ = functools.partialmethod(amp.GradScaler.__init__, "cuda")


custom_fwd = functools.partial(amp.custom_fwd, device_type="cuda")
custom_bwd = functools.partial(amp.custom_bwd, device_type="cuda")
