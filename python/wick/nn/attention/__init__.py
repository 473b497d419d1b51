"""PyTorch's way to choose a kernel for `scaled_dot_product_attention`."""

from __future__ import annotations

import contextlib
import enum
from collections.abc import Iterator

__all__ = ["SDPBackend", "sdpa_kernel"]


class SDPBackend(enum.Enum):
    """The names of PyTorch's attention kernels."""

    ERROR = -1
    MATH = 0
    FLASH_ATTENTION = 1
    EFFICIENT_ATTENTION = 2
    CUDNN_ATTENTION = 3
    OVERRIDEABLE = 4


@contextlib.contextmanager
def sdpa_kernel(backends: SDPBackend | list[SDPBackend], set_priority: bool = False) -> Iterator[None]:
    """A scope that changes nothing: Wick's one attention operator takes all that any of the backends takes."""
    listed = backends if isinstance(backends, list) else [backends]
    if not all(isinstance(backend, SDPBackend) for backend in listed):
        raise AssertionError(f"sdpa_kernel: got {backends!r}; pass an SDPBackend or a list of them")
    yield
