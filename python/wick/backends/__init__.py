"""The libraries that kernels run on, and their settings."""

from __future__ import annotations

import sys
from types import ModuleType

from wick import _C
from wick.backends import cpu, cuda, cudnn, mkl, mkldnn, mps, openmp
from wick.backends._flags import precision_flag

__all__ = ["cpu", "cuda", "cudnn", "mkl", "mkldnn", "mps", "openmp"]

#: "tf32" if both matrix products and convolutions may use it, and else "ieee". Setting it sets both.
fp32_precision: str


def _allow_tf32(allow: bool) -> None:
    _C.set_matmul_allow_tf32(allow)
    _C.set_cudnn_allow_tf32(allow)


class _Settings(ModuleType):
    fp32_precision = precision_flag(lambda: _C.get_matmul_allow_tf32() and _C.get_cudnn_allow_tf32(), _allow_tf32)


sys.modules[__name__].__class__ = _Settings
