"""Makes `torch` and `torch.x.y` other names for the modules `wick` and `wick.x.y`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING, Any

import wick
from wick import torch_version
from wick._finders import find_with_callback, missing_module
from wick._lazy import is_within

if TYPE_CHECKING:
    from importlib.metadata import Distribution, DistributionFinder


def _own_name(alias: str) -> str:
    return "wick" + alias.removeprefix("torch")


def _publish(package: str) -> None:
    """Enters a module, and the loaded ones inside it, in `sys.modules` under their aliases.

    Importing an inner one later would bind it in its package, which may have a function of that name.
    """
    for name, module in sys.modules.copy().items():
        if is_within(name, package):
            sys.modules["torch" + name.removeprefix("wick")] = module


class _CallOnUnpickling:
    def __init__(self, function: Callable[..., object], *arguments: object) -> None:
        self.call = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self.call


def _pass_to_children(spawn: Any) -> None:
    """Adds the alias to the data that `multiprocessing` sends a new process before that imports the main module."""
    describe = spawn.get_preparation_data

    def get_preparation_data(name: str) -> dict[str, object]:
        if forkserver := sys.modules.get("multiprocessing.forkserver"):
            # The server has no alias, so it must import nothing of the program's.
            forkserver.set_forkserver_preload([])
        data: dict[str, object] = describe(name)
        set_path = _CallOnUnpickling(spawn.prepare, {"sys_path": data["sys_path"]})
        return data | {"wick": (set_path, _CallOnUnpickling(install_as_torch))}

    spawn.get_preparation_data = get_preparation_data


class _AliasFinder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name == "multiprocessing.spawn":
            return find_with_callback(name, path, _pass_to_children)
        if is_within(name, "torch"):
            if own := find_spec(_own_name(name)):
                spec = ModuleSpec(name, self, origin=own.origin)  # type: ignore[arg-type]
                spec.submodule_search_locations = own.submodule_search_locations
                return spec
            missing_module(name)
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        """Python makes an empty module. Given Wick's own, it would overwrite its `__spec__`."""

    def exec_module(self, module: ModuleType) -> None:
        _publish(import_module(_own_name(module.__name__)).__name__)

    def find_distributions(self, context: DistributionFinder.Context | None = None) -> Iterator[Distribution]:
        """Answers `importlib.metadata`, which libraries ask for PyTorch's version."""
        if not context or str(context.name).lower() != "torch":
            return
        from importlib.metadata import Distribution
        from pathlib import Path

        class Torch(Distribution):
            def read_text(self, filename: str) -> str | None:
                return f"Name: torch\nVersion: {torch_version.__version__}\n" if filename == "METADATA" else None

            def locate_file(self, path: Any) -> Any:
                return Path(wick.__file__).parents[1] / path

        yield Torch()


def install_as_torch() -> None:
    """Makes `import torch` give Wick from now on, here and in the processes that `multiprocessing` starts.

    `__version__` becomes that of the PyTorch whose API Wick follows. Raises if the real PyTorch is already imported.
    """
    if (torch := sys.modules.get("torch")) is wick:
        return
    if torch:
        raise RuntimeError(
            f"install_as_torch: {torch} is already imported; restart Python, and call this before any `import torch`"
        )
    wick.__version__ = torch_version.__version__
    sys.meta_path.insert(0, _AliasFinder())
    _publish("wick")
    if spawn := sys.modules.get("multiprocessing.spawn"):
        _pass_to_children(spawn)
