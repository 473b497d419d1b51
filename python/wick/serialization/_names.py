"""Files name Wick's classes and functions as PyTorch names its own, so that each library reads the other's."""

from __future__ import annotations

import sys
from typing import Any

import wick
from wick._lazy import is_within

_REBUILD_FROM_TYPE = "_rebuild_from_type_v2"


def torch_name(obj: Any) -> tuple[str, str] | None:
    """The module and the name that a file gives a global of Wick's, and None for any other object."""
    if isinstance(obj, wick.dtype | wick.memory_format):
        return "torch", str(obj).rpartition(".")[2]
    module, name = getattr(obj, "__module__", None), getattr(obj, "__name__", None)
    if not isinstance(module, str) or not isinstance(name, str) or not is_within(module, "wick"):
        return None
    if getattr(sys.modules.get(module), name, None) is not obj:
        return None
    if name == _REBUILD_FROM_TYPE:
        return "torch._tensor", name
    if obj is wick.Generator:  # Its state means nothing to PyTorch's.
        return None
    # PyTorch lacks the private modules that Wick's packages are split into.
    package, _, last = module.rpartition(".")
    if last.startswith("_") and not name.startswith("_") and getattr(sys.modules[package], name, None) is obj:
        module = package
    return "torch" + module.removeprefix("wick"), name


def wick_name(module: str, name: str) -> tuple[str, str]:
    """Where to find a global that a file names."""
    if not is_within(module, "torch"):
        return module, name
    if name == _REBUILD_FROM_TYPE:
        return "wick._utils", name
    if name.startswith("torch."):
        return "wick", name.removeprefix("torch.")
    if module == "torch._C._nn":
        return "wick.nn.functional", name
    return "wick" + module.removeprefix("torch"), name
