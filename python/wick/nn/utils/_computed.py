"""What the forward pre-hooks that compute a module's tensor from others have in common."""

from __future__ import annotations

from typing import Any

from wick import Tensor
from wick.nn.modules.module import Module
from wick.nn.parameter import Parameter, is_lazy


def parameter_to_replace(caller: str, module: Module, name: str) -> Parameter:
    """The parameter of that name, which must not be computed already."""
    parameter: Tensor = getattr(module, name)
    if parameter is None or is_lazy(parameter):
        raise ValueError(f"{caller}: '{name}' is {parameter!r}; name a parameter that has values")
    if not isinstance(parameter, Parameter):
        raise RuntimeError(f"{caller}: '{name}' is not a parameter, or is already computed by a hook; apply only one")
    return parameter


def find_hook(module: Module, kind: type, name: str, attribute: str = "name") -> tuple[int, Any] | None:
    """The key and the hook of that class whose `attribute` is the tensor's name."""
    for key, hook in module._forward_pre_hooks.items():
        if isinstance(hook, kind) and getattr(hook, attribute) == name:
            return key, hook
    return None


def remove_hook(caller: str, module: Module, kind: type, name: str, attribute: str = "name") -> None:
    """Has that hook make the tensor a parameter again, and removes it."""
    found = find_hook(module, kind, name, attribute)
    if found is None:
        raise ValueError(f"{caller}: '{name}' of this {type(module).__name__} has no such hook; apply it first")
    key, hook = found
    hook.remove(module)
    del module._forward_pre_hooks[key]
