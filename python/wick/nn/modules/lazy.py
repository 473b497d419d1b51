"""Modules that learn the shapes of their tensors from their first input."""

from __future__ import annotations

from typing import Any

import wick
from wick.nn.modules._state_dict import _saved_tensors
from wick.nn.parameter import is_lazy

__all__ = ["LazyModuleMixin"]


class LazyModuleMixin:
    """Calls `initialize_parameters` before a module's first call, and then turns the module into `cls_to_become`.

    List it before the module's class among the bases. Loading a state dict also gives the tensors their shapes.
    """

    cls_to_become: type[Any] | None = None

    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._load_hook = self._register_load_state_dict_pre_hook(self._lazy_load_hook)
        self._initialize_hook = self.register_forward_pre_hook(self._infer_parameters, with_kwargs=True)

    def initialize_parameters(self, *args: Any, **kwargs: Any) -> None:
        """Materializes and fills the uninitialized tensors. It gets the arguments of `forward`."""
        raise NotImplementedError(f"{type(self).__name__}: the module has no initialize_parameters method; define one")

    def has_uninitialized_params(self: Any) -> bool:
        """Whether any of the module's own parameters and buffers has no shape yet."""
        return any(map(is_lazy, (*self._parameters.values(), *self._buffers.values())))

    def _lazy_load_hook(self: Any, state_dict: dict[str, Any], prefix: str, *unused: Any) -> None:
        for name, tensor in _saved_tensors(self).items():
            saved = state_dict.get(prefix + name)
            if is_lazy(tensor) and isinstance(saved, wick.Tensor) and not is_lazy(saved):
                tensor.materialize(saved.shape)

    def _infer_parameters(self, module: Any, args: tuple[Any, ...], kwargs: dict[str, Any] | None = None) -> None:
        module.initialize_parameters(*args, **(kwargs or {}))
        if module.has_uninitialized_params():
            raise RuntimeError(
                f"{module._get_name()}: initialize_parameters left a tensor uninitialized; materialize each of them"
            )
        for name in ("_initialize_hook", "_load_hook"):
            vars(module).pop(name).remove()
        if module.cls_to_become is not None:
            module.__class__ = module.cls_to_become
