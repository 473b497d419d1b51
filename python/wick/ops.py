"""Operators by namespace: Wick's own as `aten.name`, with no overloads to choose from, and those of `library`."""

from __future__ import annotations

from typing import NoReturn

from wick._C import aten

__all__ = ["aten", "load_library"]


def load_library(path: str) -> NoReturn:
    """Raises `OSError`, as for any library that cannot be loaded, so that a package goes on without its extension."""
    raise OSError(f"load_library: cannot load {path}, since Wick lacks support for PyTorch's binary extensions")
