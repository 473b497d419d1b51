"""Matrix products and attention on a GPU."""

from __future__ import annotations

import functools
from contextlib import AbstractContextManager
from types import SimpleNamespace

from wick import _C
from wick.backends._flags import changed, flag, precision_flag
from wick.backends.cudnn import is_available as is_built

__all__ = [
    "cudnn_sdp_enabled",
    "enable_cudnn_sdp",
    "enable_flash_sdp",
    "enable_math_sdp",
    "enable_mem_efficient_sdp",
    "flash_sdp_enabled",
    "is_built",
    "math_sdp_enabled",
    "matmul",
    "mem_efficient_sdp_enabled",
    "sdp_kernel",
]


class cuBLASModule:
    """The settings of matrix products. Wick always sums them in float32, so it uses no leave to do otherwise."""

    allow_tf32 = flag(_C.get_matmul_allow_tf32, _C.set_matmul_allow_tf32)
    fp32_precision = precision_flag(_C.get_matmul_allow_tf32, _C.set_matmul_allow_tf32)
    allow_fp16_reduced_precision_reduction = True
    allow_bf16_reduced_precision_reduction = True
    allow_fp16_accumulation = False


matmul = cuBLASModule()

# PyTorch's choice among its attention kernels. Wick has one operator for all of them, so these only hold their values.
_attention = SimpleNamespace(flash=True, math=True, mem_efficient=True, cudnn=True)

enable_flash_sdp = functools.partial(setattr, _attention, "flash")
enable_math_sdp = functools.partial(setattr, _attention, "math")
enable_mem_efficient_sdp = functools.partial(setattr, _attention, "mem_efficient")
enable_cudnn_sdp = functools.partial(setattr, _attention, "cudnn")
flash_sdp_enabled = functools.partial(getattr, _attention, "flash")
math_sdp_enabled = functools.partial(getattr, _attention, "math")
mem_efficient_sdp_enabled = functools.partial(getattr, _attention, "mem_efficient")
cudnn_sdp_enabled = functools.partial(getattr, _attention, "cudnn")


def sdp_kernel(
    enable_flash: bool = True, enable_math: bool = True, enable_mem_efficient: bool = True, enable_cudnn: bool = True
) -> AbstractContextManager[None]:
    """A context in which the four flags of attention have these values."""
    return changed(
        _attention, flash=enable_flash, math=enable_math, mem_efficient=enable_mem_efficient, cudnn=enable_cudnn
    )
