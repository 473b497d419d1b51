"""cuDNN, which runs convolutions and attention on a GPU."""

from __future__ import annotations

import sys
from contextlib import AbstractContextManager
from types import ModuleType

from wick import _C
from wick.backends._flags import changed, cudnn_deterministic, flag, precision_flag

__all__ = ["conv", "flags", "is_available", "rnn", "version"]

#: Whether it is used at all. Otherwise those operators are matrix products.
enabled: bool
#: Whether each new shape of convolution times several engines and keeps the fastest.
benchmark: bool
#: Whether it keeps to algorithms that give the same bits in every run.
deterministic: bool
#: Whether float32 convolutions may use TF32. Unlike in PyTorch it starts off.
allow_tf32: bool
fp32_precision: str


class _Convolutions:
    fp32_precision = precision_flag(_C.get_cudnn_allow_tf32, _C.set_cudnn_allow_tf32)


class _Recurrences:
    """Recurrent layers are matrix products and follow the setting of those, so this only holds its value."""

    fp32_precision = "none"


conv = _Convolutions()
rnn = _Recurrences()


def is_available() -> bool:
    """Whether there is a GPU, since the CUDA backend does not load without cuDNN."""
    return _C.cuda_device_count() > 0


def version() -> int | None:
    """cuDNN's version as one number, such as 91002, or None if there is no GPU."""
    if not is_available():
        return None
    import ctypes

    # The backend has loaded it under this name.
    return int(ctypes.CDLL("libcudnn.so.9").cudnnGetVersion())


def flags(
    enabled: bool | None = False,
    benchmark: bool | None = False,
    benchmark_limit: int | None = 10,
    deterministic: bool | None = False,
    allow_tf32: bool | None = True,
) -> AbstractContextManager[None]:
    """A context in which the settings have these values."""
    module = sys.modules[__name__]
    return changed(module, enabled=enabled, benchmark=benchmark, deterministic=deterministic, allow_tf32=allow_tf32)


class _Settings(_Convolutions, ModuleType):
    enabled = flag(_C.get_cudnn_enabled, _C.set_cudnn_enabled)
    benchmark = flag(_C.get_cudnn_benchmark, _C.set_cudnn_benchmark)
    deterministic = cudnn_deterministic
    allow_tf32 = flag(_C.get_cudnn_allow_tf32, _C.set_cudnn_allow_tf32)


sys.modules[__name__].__class__ = _Settings
