"""Loads a package's submodules on first use, which keeps `import wick` short."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any


def lazy_attributes(namespace: dict[str, Any], sources: Mapping[str, str] | None = None) -> Callable[[str], Any]:
    """Returns the `__getattr__` for the module whose globals are `namespace`.

    It finds any submodule, and each name in `sources` in the module given for it, which may be relative.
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
        raise AttributeError(f"Wick lacks {owner}.{name}", name=name, obj=sys.modules.get(owner))

    return find
