"""A loaded model as a `Module`. Its state stays in the C++ library, where its code reads and changes it."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterator, MutableMapping
from types import MappingProxyType
from typing import IO, Any, NoReturn, cast

from wick import _C, Tensor
from wick.nn.modules.module import Module

File = str | os.PathLike[str] | IO[bytes]


class ScriptModule(Module):
    """The base of loaded models. A subclass of your own is an ordinary module."""


class _Tensors(MutableMapping[str, Tensor]):
    """The parameters or the buffers of a loaded module. They can be replaced, but none can be added or removed."""

    def __init__(self, handle: _C.LoadedModule, names: list[str]) -> None:
        self._handle, self._names = handle, names

    def __len__(self) -> int:
        return len(self._names)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __getitem__(self, name: str) -> Tensor:
        if name not in self._names:
            raise KeyError(name)
        return cast(Tensor, self._handle.getattr(name))

    def __setitem__(self, name: str, tensor: Tensor) -> None:
        self._handle.setattr(name, tensor)

    def __delitem__(self, name: str) -> NoReturn:
        raise RuntimeError(f"ScriptModule: its code needs '{name}'; remove that before the model is saved")


class RecursiveScriptModule(ScriptModule):
    """A model that `load` has read, or one of its submodules. It has the methods and attributes that were saved."""

    _c: _C.LoadedModule

    def __init__(self, handle: _C.LoadedModule, known: dict[int, RecursiveScriptModule] | None = None) -> None:
        super().__init__()
        known = {} if known is None else known
        known[handle.address()] = self
        children = {
            name: known.get(child.address()) or RecursiveScriptModule(child, known) for name, child in handle.children()
        }
        vars(self).update(
            _c=handle,
            _parameters=_Tensors(handle, handle.parameter_names()),
            _buffers=_Tensors(handle, handle.buffer_names()),
            _modules=MappingProxyType(children),
            original_name=handle.class_name(),
        )
        # A frozen module has no mode of its own.
        vars(self)["training"] = False

    @property
    def training(self) -> bool:
        """The mode. Only scripted code reads it: a trace or an export keeps the one that it was made in."""
        return bool(self._c.getattr("training") if self._c.hasattr("training") else vars(self)["training"])

    @training.setter
    def training(self, mode: bool) -> None:
        vars(self)["training"] = mode

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        """Runs the saved `forward`, with the hooks that were saved with it."""
        return self._c.run_method("forward", args, kwargs, with_hooks=not kwargs)

    def _run_method(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        return self._c.run_method(name, args, kwargs, with_hooks=False)

    def __getattr__(self, name: str) -> Any:
        if (handle := vars(self).get("_c")) is not None and name not in self._modules:
            if handle.hasattr(name):
                return handle.getattr(name)
            if handle.schema(name) is not None:
                return functools.partial(self._run_method, name)
        return super().__getattr__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self._modules or isinstance(value, Module):
            raise RuntimeError(f"ScriptModule: cannot set the submodule '{name}'; do that before the model is saved")
        if self._c.hasattr(name):
            self._c.setattr(name, value)
        else:
            object.__setattr__(self, name, value)

    def __deepcopy__(self, memo: dict[int, Any]) -> RecursiveScriptModule:
        return RecursiveScriptModule(self._c.deepcopy())

    def __getstate__(self) -> NoReturn:
        raise RuntimeError("ScriptModule: a loaded model cannot be pickled; use jit.save, or save its state_dict()")

    def _refuse_hook(self, hook: Callable[..., Any], *args: Any, **kwargs: Any) -> NoReturn:
        raise RuntimeError("ScriptModule: saved code calls no Python hooks; put the model in a module of your own")

    register_forward_hook = register_forward_pre_hook = _refuse_hook
    register_backward_hook = register_full_backward_hook = register_full_backward_pre_hook = _refuse_hook

    def extra_repr(self) -> str:
        """The name of the class that it was saved from."""
        return f"original_name={self.original_name}"

    def save(self, f: File, _extra_files: dict[str, str | bytes] | None = None) -> None:
        """Writes the model with its present weights, in the format that it was loaded from."""
        files = {name: text.encode() if isinstance(text, str) else text for name, text in (_extra_files or {}).items()}
        if isinstance(f, str | os.PathLike):
            self._c.save(os.fspath(f), files)
        else:
            f.write(self._c.save(None, files) or b"")
