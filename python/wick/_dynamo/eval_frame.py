"""What `compile` makes of a module."""

from __future__ import annotations

from typing import Any

from wick._compile import Runner
from wick.nn.modules.module import Module

__all__ = ["OptimizedModule"]


class OptimizedModule(Module):
    """Calls its one child, `_orig_mod`, compiled. Other attributes are read from that module and written to it."""

    def __init__(self, module: Module, runner: Runner) -> None:
        super().__init__()
        self._modules["_orig_mod"] = module
        vars(self)["_runner"] = runner

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        """Calls the module, with its hooks."""
        return self._runner.run(self._modules["_orig_mod"], args, kwargs)

    @property
    def training(self) -> bool:
        """The module's mode."""
        return bool(self._orig_mod.training)

    @training.setter
    def training(self, mode: bool) -> None:
        self._orig_mod.training = mode

    def _is_own(self, name: str) -> bool:
        return name in ("_orig_mod", "forward", "_compiled_call_impl") or name in vars(self)

    def __getattr__(self, name: str) -> Any:
        # Unpickling and copying ask for special methods, the former before there is a module.
        if name == "_orig_mod" or name.startswith("__") or "_runner" not in vars(self):
            return super().__getattr__(name)
        module = self._modules["_orig_mod"]
        if name in ("stats", "explain") and not hasattr(module, name) and (reports := self._runner.reports()):
            return reports[name]
        return getattr(module, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if self._is_own(name):
            super().__setattr__(name, value)
        else:
            setattr(self._orig_mod, name, value)

    def __delattr__(self, name: str) -> None:
        if self._is_own(name):
            super().__delattr__(name)
        else:
            delattr(self._orig_mod, name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *dir(self._orig_mod)})

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        return len(self._orig_mod)
