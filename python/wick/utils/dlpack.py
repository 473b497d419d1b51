"""Sharing tensors with other libraries through DLPack."""

from __future__ import annotations

import enum

from wick._arrays import from_dlpack, to_dlpack

__all__ = ["DLDeviceType", "from_dlpack", "to_dlpack"]


class DLDeviceType(enum.IntEnum):
    """DLPack's codes for the kinds of memory that Wick has."""

    kDLCPU = 1
    kDLCUDA = 2
    kDLCUDAHost = 3
