"""The CPU's kernels."""

from __future__ import annotations

import sys
from types import ModuleType

from wick import _C
from wick.backends._flags import flag

__all__ = ["get_cpu_capability"]

#: Whether wide 3x3 convolutions may use Winograd's algorithm, which is about twice as fast and rounds more.
allow_winograd: bool


def get_cpu_capability() -> str:
    """The instruction set whose kernels are in use: "AVX512", "AVX2" or, for any other, "DEFAULT"."""
    target = _C.cpu_target()
    return target.upper() if target.startswith("avx") else "DEFAULT"


class _Settings(ModuleType):
    allow_winograd = flag(_C.get_allow_winograd, _C.set_allow_winograd)


sys.modules[__name__].__class__ = _Settings
