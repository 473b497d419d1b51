"""Loads a package's submodules on first use, which keeps `import wick` short."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from types import FrameType
from typing import Any


def is_within(module: str, package: str) -> bool:
    """Whether the module is the package or lies in it."""
    return f"{module}.".startswith(f"{package}.")


def _is_from_import(frame: FrameType) -> bool:
    from opcode import opname

    if frame.f_code.co_name == "__getattr__" and frame.f_back:
        return _is_from_import(frame.f_back)
    return opname[frame.f_code.co_code[frame.f_lasti]] == "IMPORT_FROM"


def lazy_attributes(namespace: dict[str, Any], sources: Mapping[str, str] | None = None) -> Callable[[str], Any]:
    """Returns the `__getattr__` for the module whose globals are `namespace`.

    It finds any submodule or placeholder, and each name in `sources` in the module given for it, which may be relative.
    """
    owner: str = namespace["__name__"]

    def find(name: str) -> Any:
        if sources and name in sources:
            namespace[name] = getattr(import_module(sources[name], owner), name)
            return namespace[name]
        if "__path__" in namespace and name.isidentifier() and not name.startswith("__"):
            try:
                return import_module(f"{owner}.{name}")
            except ModuleNotFoundError as error:
                if error.name != f"{owner}.{name}":
                    raise
        message = f"Wick lacks {owner}.{name}"
        if not name.startswith("__"):
            if placeholder := import_module("wick._placeholders").find(owner, name):
                return namespace.setdefault(name, placeholder)
            # `from ... import` would replace an AttributeError with a message of its own.
            if _is_from_import(sys._getframe(1)):
                raise ImportError(message, name=owner)
        raise AttributeError(message, name=name, obj=sys.modules.get(owner))

    return find
