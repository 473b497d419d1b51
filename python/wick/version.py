"""What this build was made with."""

from __future__ import annotations

import wick

__all__ = ["cuda", "debug", "hip", "xpu"]

__version__ = wick.__version__
debug = False
#: None, as in a build of PyTorch for the CPU. CUDA is a module that is loaded later: ask `wick.cuda.is_available`.
cuda: str | None = None
hip: str | None = None
xpu: str | None = None
