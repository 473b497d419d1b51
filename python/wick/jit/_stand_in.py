"""What `script` and `trace` make of a module: a second tree of modules on the same tensors, which runs as Python."""

from __future__ import annotations

import copy
from typing import Any, NoReturn

from wick.jit._script import ScriptModule
from wick.nn.modules.module import Module


def refuse_to_save(*args: Any, **kwargs: Any) -> NoReturn:
    raise NotImplementedError(
        "jit.save: Wick lacks a compiler for TorchScript, so only a loaded model can be saved; "
        "save the state_dict(), or script the model with PyTorch"
    )


class Scripted(ScriptModule):
    """The first base of a scripted module's class. The second is the class of the original."""

    save = refuse_to_save


class Traced(Scripted):
    """A trace records one mode, so its dropout and its batch norms keep that."""

    def train(self, mode: bool = True) -> Traced:
        """Changes nothing."""
        return self


def _twin(module: Module, twins: dict[int, Module]) -> Module:
    # A loaded model's state is in the C++ library.
    if not isinstance(module._modules, dict):
        return module
    if id(module) not in twins:
        twin = twins[id(module)] = object.__new__(type(module))
        for name, value in Module.__getstate__(module).items():
            vars(twin)[name] = copy.copy(value) if isinstance(value, dict | list | set) else value
        twin._modules.update({name: _twin(child, twins) for name, child in twin._modules.items() if child is not None})
    return twins[id(module)]


def stand_in(module: Module, base: type[ScriptModule]) -> Module:
    """A module that shares the tensors of another, but has its own modes, attributes and children."""
    if isinstance(module, ScriptModule):
        return module
    twin = _twin(module, {})
    name = type(module).__name__
    object.__setattr__(twin, "__class__", type(name, (base, type(module)), {"original_name": name}))
    return twin
