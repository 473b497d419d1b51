"""Pinning the tensors of a batch."""

from __future__ import annotations

from typing import Any

from wick.utils.data._utils.containers import map_items


def pin_memory(data: Any) -> Any:
    """Calls `pin_memory` on each part of a batch that has that method."""
    return data.pin_memory() if hasattr(type(data), "pin_memory") else map_items(pin_memory, data)
