"""Calling a module with other tensors in the places of its own."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

from wick import Tensor
from wick.nn.modules.module import Module

__all__ = ["functional_call"]


def _named_tensors(module: Module) -> dict[str, Tensor]:
    return dict([*module.named_parameters(remove_duplicate=False), *module.named_buffers(remove_duplicate=False)])


def _with_tied_names(module: Module, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The tensors, also under the other names of those that they replace."""
    own = _named_tensors(module)
    replacements: dict[int, Tensor] = {}
    for name, tensor in tensors.items():
        if name in own and replacements.setdefault(id(own[name]), tensor) is not tensor:
            raise ValueError(
                f"functional_call: '{name}' is tied to another name that has a different value; "
                "give one value, or pass tie_weights=False"
            )
    return {name: replacements[id(tensor)] for name, tensor in own.items() if id(tensor) in replacements} | dict(
        tensors
    )


@contextlib.contextmanager
def _swapped(module: Module, name: str, tensor: Tensor, results: dict[str, Tensor]) -> Iterator[None]:
    path, _, attribute = name.rpartition(".")
    owner = module.get_submodule(path)
    registry: dict[str, Any] = next((d for d in (owner._parameters, owner._buffers) if attribute in d), vars(owner))
    before = {attribute: registry[attribute]} if attribute in registry else {}
    if not all(isinstance(value, Tensor | None) for value in (tensor, *before.values())):
        raise TypeError(f"functional_call: '{name}' or its value is not a tensor; replace only tensors, by tensors")
    registry[attribute] = tensor
    try:
        yield
    finally:
        # The module may have assigned a new tensor, such as a running statistic.
        if name in results and registry.get(attribute, tensor) is not tensor:
            results[name] = registry[attribute]
        if not before:
            registry.pop(attribute, None)
        registry.update(before)


@contextlib.contextmanager
def _reparametrize_module(
    module: Module, parameters_and_buffers: dict[str, Tensor], tie_weights: bool = False, strict: bool = False
) -> Iterator[None]:
    tensors = _with_tied_names(module, parameters_and_buffers) if tie_weights else dict(parameters_and_buffers)
    if strict and (names := _named_tensors(module).keys()) != tensors.keys():
        raise RuntimeError(
            f"functional_call: the keys {sorted(names - tensors.keys())} are missing and "
            f"{sorted(tensors.keys() - names)} are unexpected; give each tensor, or pass strict=False"
        )
    with contextlib.ExitStack() as stack:
        for name, tensor in tensors.items():
            stack.enter_context(_swapped(module, name, tensor, parameters_and_buffers))
        yield


def functional_call(
    module: Module,
    parameters_and_buffers: dict[str, Tensor],
    args: Any = None,
    kwargs: dict[str, Any] | None = None,
    *,
    tie_weights: bool = True,
    strict: bool = False,
) -> Any:
    """Calls the module with these tensors in the places that their keys name, and then puts its own back.

    With `tie_weights`, one value replaces a tensor under all its names. With `strict`, each tensor needs a value.
    """
    if not isinstance(args, tuple):
        args = () if args is None else (args,)
    with _reparametrize_module(module, parameters_and_buffers, tie_weights, strict):
        return module(*args, **(kwargs or {}))
