"""Loss scaling for CUDA."""

from __future__ import annotations

import functools

from wick import amp


class GradScaler(amp.GradScaler):
    """`wick.amp.GradScaler("cuda")`."""

    __init__ = functools.partialmethod(amp.GradScaler.__init__, "cuda")
