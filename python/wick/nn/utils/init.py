"""Building a module without filling its weights."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from wick.nn.modules.module import Module

M = TypeVar("M", bound=Module)


def skip_init(module_cls: Callable[..., M], *args: Any, **kwargs: Any) -> M:
    """Builds a module whose tensors have arbitrary elements. Its constructor must take `device`."""
    device = kwargs.pop("device", "cpu")
    return module_cls(*args, **kwargs, device="meta").to_empty(device=device)
