"""Saving a module's tensors to a state dict, and loading them from one."""

from __future__ import annotations

import warnings
import weakref
from collections import OrderedDict
from collections.abc import Mapping
from typing import Any, NamedTuple

import wick
from wick import Tensor
from wick.nn.modules._hooks import Hook, Hooks
from wick.nn.modules._quantized import quantization_problem
from wick.nn.parameter import Parameter, is_lazy
from wick.utils.hooks import RemovableHandle, _add_hook

_EXTRA_STATE_KEY_SUFFIX = "_extra_state"


class _IncompatibleKeys(NamedTuple):
    """The keys that a module has and a state dict lacks, and the reverse."""

    missing_keys: list[str]
    unexpected_keys: list[str]

    def __repr__(self) -> str:
        if not self.missing_keys and not self.unexpected_keys:
            return "<All keys matched successfully>"
        return f"_IncompatibleKeys(missing_keys={self.missing_keys}, unexpected_keys={self.unexpected_keys})"


class _WrappedHook:
    """A hook that gets a module as its first argument, if one is given, and does not keep it alive."""

    # Pickles name the class by this path.
    __module__ = "wick.nn.modules.module"

    def __init__(self, hook: Hook, module: object = None) -> None:
        self.__setstate__({"hook": hook, "with_module": module is not None, "module": module})

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.hook(self.module(), *args, **kwargs) if self.with_module else self.hook(*args, **kwargs)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "module": self.module()} if self.with_module else vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.hook: Hook = state["hook"]
        self.with_module: bool = state["with_module"]
        if self.with_module:
            self.module = weakref.ref(state["module"])


def _saved_tensors(module: StateDictMethods) -> dict[str, Tensor]:
    return {
        name: tensor
        for name, tensor in (*module._parameters.items(), *module._buffers.items())
        if tensor is not None and (name in module._parameters or name not in module._non_persistent_buffers_set)
    }


def _load_tensor(
    module: StateDictMethods, key: str, name: str, target: Tensor, saved: object, assign: bool
) -> str | None:
    """Returns what went wrong, if anything did."""
    if not isinstance(saved, Tensor):
        return f"{key} has the type {type(saved).__name__} in the state dict, and must be a tensor"
    if is_lazy(saved):
        return None if is_lazy(target) else f"{key} is uninitialized in the state dict, but not in the model"
    if not is_lazy(target):
        # Old files hold a scalar as a vector of one element.
        if target.dim() == 0 and saved.shape == (1,):
            saved = saved[0]
        if saved.shape != target.shape:
            return f"size mismatch for {key}: it is {list(saved.shape)}, and {list(target.shape)} in the model"
    if target.is_meta and not saved.is_meta and not assign:
        warnings.warn(
            f"load_state_dict: {key} is on the meta device, so nothing is copied into it; pass assign=True",
            stacklevel=2,
        )
    try:
        with wick.no_grad():
            if not assign:
                target.copy_(saved)
            elif not isinstance(target, Parameter):
                setattr(module, name, saved)
            elif isinstance(saved, Parameter):
                setattr(module, name, saved.requires_grad_(target.requires_grad))
            else:
                setattr(module, name, Parameter(saved, target.requires_grad))
    except RuntimeError as error:
        return f"{key} could not be loaded: {error}"
    return None


class StateDictMethods:
    """The part of `Module` that saves and loads."""

    _version = 1
    _parameters: dict[str, Parameter | None]
    _buffers: dict[str, Tensor | None]
    _non_persistent_buffers_set: set[str]
    _modules: dict[str, Any]
    _state_dict_pre_hooks: Hooks
    _state_dict_hooks: Hooks
    _load_state_dict_pre_hooks: Hooks
    _load_state_dict_post_hooks: Hooks

    def get_extra_state(self) -> Any:
        """Override this and `set_extra_state` to keep any object in the state dict."""
        raise RuntimeError(f"get_extra_state: {type(self).__name__} has no extra state; override this method")

    def set_extra_state(self, state: Any) -> None:
        """Receives what `get_extra_state` returned, when a state dict is loaded."""
        raise RuntimeError(f"set_extra_state: {type(self).__name__} has no extra state; override this method")

    def register_state_dict_pre_hook(self, hook: Hook) -> RemovableHandle:
        """Calls `hook(module, prefix, keep_vars)` before the module is saved."""
        return _add_hook(self._state_dict_pre_hooks, hook)

    def register_state_dict_post_hook(self, hook: Hook) -> RemovableHandle:
        """Calls `hook(module, state_dict, prefix, local_metadata)` after the module and its children are saved."""
        return _add_hook(self._state_dict_hooks, hook)

    _register_state_dict_hook = register_state_dict_post_hook

    def register_load_state_dict_pre_hook(self, hook: Hook) -> RemovableHandle:
        """Calls `hook` with the module and the arguments of `_load_from_state_dict`, before that loads anything."""
        return self._register_load_state_dict_pre_hook(hook, with_module=True)

    def _register_load_state_dict_pre_hook(self, hook: Hook, with_module: bool = False) -> RemovableHandle:
        return _add_hook(self._load_state_dict_pre_hooks, _WrappedHook(hook, self if with_module else None))

    def register_load_state_dict_post_hook(self, hook: Hook) -> RemovableHandle:
        """Calls `hook(module, incompatible_keys)` after the module and its children are loaded. It may edit those."""
        return _add_hook(self._load_state_dict_post_hooks, hook)

    def _save_to_state_dict(self, destination: dict[str, Any], prefix: str, keep_vars: bool) -> None:
        """Saves this module's own state, and not its children's."""
        for name, tensor in _saved_tensors(self).items():
            destination[prefix + name] = tensor if keep_vars or is_lazy(tensor) else tensor.detach()
        if type(self).get_extra_state is not StateDictMethods.get_extra_state:
            destination[prefix + _EXTRA_STATE_KEY_SUFFIX] = self.get_extra_state()

    def state_dict(self, destination: Any = None, prefix: str = "", keep_vars: bool = False) -> dict[str, Any]:
        """The tree's parameters and persistent buffers by name: not copied, and detached unless `keep_vars`."""
        if destination is None:
            destination = OrderedDict()
            destination._metadata = OrderedDict()
        metadata = {"version": self._version}
        if hasattr(destination, "_metadata"):
            destination._metadata[prefix[:-1]] = metadata
        for hook in tuple(self._state_dict_pre_hooks.values()):
            hook(self, prefix, keep_vars)
        self._save_to_state_dict(destination, prefix, keep_vars)
        for name, child in self._modules.items():
            if child is not None:
                child.state_dict(destination=destination, prefix=f"{prefix}{name}.", keep_vars=keep_vars)
        for hook in tuple(self._state_dict_hooks.values()):
            if (result := hook(self, destination, prefix, metadata)) is not None:
                destination = result
        return destination  # type: ignore[no-any-return]

    def _load_from_state_dict(
        self,
        state_dict: dict[str, Any],
        prefix: str,
        local_metadata: dict[str, Any],
        strict: bool,
        missing_keys: list[str],
        unexpected_keys: list[str],
        error_msgs: list[str],
    ) -> None:
        """Loads this module's own state, and not its children's. What goes wrong is added to the three lists."""
        for hook in tuple(self._load_state_dict_pre_hooks.values()):
            hook(state_dict, prefix, local_metadata, strict, missing_keys, unexpected_keys, error_msgs)
        if problem := quantization_problem(self, state_dict, prefix):
            error_msgs.append(f"{prefix}weight {problem}")
            return
        tensors = _saved_tensors(self)
        names = list(tensors)
        if type(self).set_extra_state is not StateDictMethods.set_extra_state:
            names.append(_EXTRA_STATE_KEY_SUFFIX)
        assign = local_metadata.get("assign_to_params_buffers", False)
        for name in names:
            key = prefix + name
            if key not in state_dict:
                if strict:
                    missing_keys.append(key)
            elif name not in tensors:
                self.set_extra_state(state_dict[key])
            elif problem := _load_tensor(self, key, name, tensors[name], state_dict[key], assign):
                error_msgs.append(problem)
        if strict:
            for key in state_dict:
                if key.startswith(prefix):
                    name, dot, _ = key[len(prefix) :].partition(".")
                    if name not in (self._modules if dot else names):
                        unexpected_keys.append(key)

    def load_state_dict(
        self, state_dict: Mapping[str, Any], strict: bool = True, assign: bool = False
    ) -> _IncompatibleKeys:
        """Copies a state dict into the tree's tensors, or with `assign` puts its tensors in their places.

        It raises if a shape differs, or if `strict` and the keys do. It returns the keys that differ.
        """
        if not isinstance(state_dict, Mapping):
            raise TypeError(f"load_state_dict: state_dict is a {type(state_dict).__name__}; pass a dictionary")
        keys = _IncompatibleKeys([], [])
        errors: list[str] = []
        metadata = getattr(state_dict, "_metadata", None) or {}

        def load(module: StateDictMethods, entries: dict[str, Any], prefix: str) -> None:
            local_metadata = dict(metadata.get(prefix[:-1], {}))
            if assign:
                local_metadata["assign_to_params_buffers"] = True
            module._load_from_state_dict(entries, prefix, local_metadata, True, *keys, errors)
            for name, child in module._modules.items():
                if child is not None:
                    start = f"{prefix}{name}."
                    load(child, {key: value for key, value in entries.items() if key.startswith(start)}, start)
            for hook in tuple(module._load_state_dict_post_hooks.values()):
                hook(module, keys)

        # Hooks and overrides edit the dictionary that they are given.
        entries = OrderedDict(state_dict)
        vars(entries)["_metadata"] = metadata
        load(self, entries, "")
        if strict:
            kinds = zip(("missing", "unexpected"), keys, strict=True)
            errors[:0] = [f"{kind} keys: {', '.join(map(repr, names))}" for kind, names in kinds if names]
        if errors:
            raise RuntimeError(
                "\n  ".join([f"load_state_dict: the state dict does not fit {type(self).__name__}:", *errors])
            )
        return keys
