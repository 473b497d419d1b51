"""Import hooks for Wick's own modules: they supply the placeholders, and errors that say what Wick lacks."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

from wick._lazy import lazy_attributes


def answer_for_missing_names(module: ModuleType) -> None:
    vars(module).setdefault("__getattr__", lazy_attributes(vars(module)))


def missing_module(name: str) -> None:
    """For a finder that has not found `name`: raises in an import, but lets `importlib.util.find_spec` give None."""
    # The frames are those of this function, the finder, importlib's search, and whatever asked for the search.
    if sys._getframe(3).f_code.co_name == "_find_and_load_unlocked":
        raise ModuleNotFoundError(f"No module named {name!r}: Wick lacks it", name=name)


class _CallbackLoader(SourceFileLoader):
    callback: Callable[[ModuleType], None]

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        self.callback(module)


def find_with_callback(
    name: str, path: Sequence[str] | None, callback: Callable[[ModuleType], None]
) -> ModuleSpec | None:
    """The spec of a source file on `path`, which hands the module to `callback` once it has run."""
    spec = PathFinder.find_spec(name, path)
    if not spec or type(spec.loader) is not SourceFileLoader:
        return None
    spec.loader = _CallbackLoader(name, spec.loader.path)
    spec.loader.callback = callback
    return spec


def _is_public(name: str) -> bool:
    """Libraries treat two of the private modules as public."""
    return name.startswith("wick.") and ("._" not in name or name in ("wick._C", "wick._dynamo"))


class _SourceFinder:
    """Comes before the other finders, and completes each public module."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        return find_with_callback(name, path, answer_for_missing_names) if _is_public(name) else None


class _PlaceholderFinder:
    """Comes after the other finders, so it is asked only for a module that has no file."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name.startswith("wick."):
            if import_module("wick._placeholders").has_module(name):
                return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
            missing_module(name)
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return ModuleType(spec.name, "Wick lacks this module, and has its names only so that libraries import.")

    def exec_module(self, module: ModuleType) -> None:
        answer_for_missing_names(module)


def install_finders() -> None:
    """Also completes the modules that `import wick` has loaded so far."""
    for name, module in sys.modules.copy().items():
        if _is_public(name):
            answer_for_missing_names(module)
    sys.meta_path[:] = [_SourceFinder(), *sys.meta_path, _PlaceholderFinder()]
