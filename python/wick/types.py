"""Names for annotations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from wick import _types

Number: TypeAlias = int | float | bool | complex
Device: TypeAlias = _types.device | str | int | None

_bool: TypeAlias = bool
_int: TypeAlias = int
_float: TypeAlias = float
_dtype: TypeAlias = _types.dtype
_device: TypeAlias = _types.device
_layout: TypeAlias = _types.layout
_size: TypeAlias = Sequence[int]
