"""The base class of optimizers."""

from __future__ import annotations

import functools
import warnings
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable, Iterable
from copy import deepcopy
from typing import Any, TypeAlias

import wick
from wick import Tensor
from wick.utils.hooks import RemovableHandle

__all__ = ["Optimizer", "register_optimizer_step_post_hook", "register_optimizer_step_pre_hook"]

ParamsT: TypeAlias = Iterable[Tensor] | Iterable[dict[str, Any]] | Iterable[tuple[str, Tensor]]
StateDict: TypeAlias = dict[str, Any]
Hook: TypeAlias = Callable[..., Any]
Hooks: TypeAlias = OrderedDict[int, Hook]


class _RequiredParameter:
    def __repr__(self) -> str:
        return "<required parameter>"


# The default of an option for which each parameter group must give a value.
required = _RequiredParameter()

_global_optimizer_pre_hooks: Hooks = OrderedDict()
_global_optimizer_post_hooks: Hooks = OrderedDict()


def _register(hooks: Hooks, hook: Hook, prepend: bool = False) -> RemovableHandle:
    handle = RemovableHandle(hooks)
    hooks[handle.id] = hook
    hooks.move_to_end(handle.id, last=not prepend)
    return handle


def register_optimizer_step_pre_hook(hook: Hook) -> RemovableHandle:
    """Like `Optimizer.register_step_pre_hook`, for every optimizer."""
    return _register(_global_optimizer_pre_hooks, hook)


def register_optimizer_step_post_hook(hook: Hook) -> RemovableHandle:
    """Like `Optimizer.register_step_post_hook`, for every optimizer."""
    return _register(_global_optimizer_post_hooks, hook)


def _use_grad_for_differentiable(step: Hook) -> Hook:
    """Decorates a `step`, so that autograd records it only if the optimizer is `differentiable`."""

    @functools.wraps(step)
    def wrapper(self: Optimizer, *args: Any, **kwargs: Any) -> Any:
        with wick.set_grad_enabled(self.defaults["differentiable"]):
            return step(self, *args, **kwargs)

    return wrapper


def _default_to_fused_or_foreach(
    params: list[Tensor], differentiable: bool, use_fused: bool = False
) -> tuple[bool, bool]:
    """Tells other libraries' optimizers whether to use fused or `_foreach` functions. The latter gain nothing here."""
    return False, False


def _flattened(params: Any) -> list[Any]:
    if isinstance(params, set):
        raise TypeError("Optimizer: the parameters are in a set, whose order changes between runs; pass a list")
    return [params] if isinstance(params, Tensor) else list(params)


class Optimizer:
    """Holds groups of parameters, their options and their state. A subclass defines `step`.

    `params` gives tensors, pairs of a name and a tensor, or dicts that have those under "params" beside any options
    that differ from `defaults`.
    """

    _optimizer_step_pre_hooks: Hooks
    _optimizer_step_post_hooks: Hooks
    _optimizer_state_dict_pre_hooks: Hooks
    _optimizer_state_dict_post_hooks: Hooks
    _optimizer_load_state_dict_pre_hooks: Hooks
    _optimizer_load_state_dict_post_hooks: Hooks
    _is_in_hooked_step = False

    def __init__(self, params: ParamsT, defaults: dict[str, Any]) -> None:
        if isinstance(params, Tensor):
            raise TypeError("Optimizer: params is one tensor; pass a list of tensors, or of dicts")
        given: list[Any] = list(params)
        if not given:
            raise ValueError("Optimizer: the list of parameters is empty; pass at least one")
        self.defaults = defaults
        self.state: defaultdict[Tensor, Any] = defaultdict(dict)
        self.param_groups: list[dict[str, Any]] = []
        self._opt_called = False
        self._prepare_hooks()
        for group in given if isinstance(given[0], dict) else [{"params": given}]:
            self.add_param_group(group)

    def __getstate__(self) -> dict[str, Any]:
        return {"defaults": self.defaults, "state": self.state, "param_groups": self.param_groups}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._prepare_hooks()
        self.defaults.setdefault("differentiable", False)

    def __repr__(self) -> str:
        lines = [f"{type(self).__name__} ("]
        for index, group in enumerate(self.param_groups):
            lines += [""] * (index > 0) + [f"Parameter Group {index}"]
            lines += [f"    {key}: {group[key]}" for key in sorted(group) if key != "params"]
        return "\n".join([*lines, ")"])

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Updates the parameters. The closure, if any, computes the gradients and returns the loss."""
        raise NotImplementedError(f"{type(self).__name__}: there is no step method; define one")

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Drops the parameters' gradients, or else fills them with zeros."""
        for group in self.param_groups:
            for param in group["params"]:
                if set_to_none:
                    param.grad = None
                elif (grad := param.grad) is not None:
                    (grad.requires_grad_(False) if grad.is_leaf else grad.detach_()).zero_()

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        """Adds a group, which takes from `defaults` the options that it lacks."""
        if not isinstance(param_group, dict):
            raise TypeError(f"Optimizer: a parameter group is a {type(param_group).__name__}; pass a dict")
        entries = _flattened(param_group["params"])
        params = [entry[1] if isinstance(entry, tuple) else entry for entry in entries]
        names = [entry[0] for entry in entries if isinstance(entry, tuple)]
        self._check_new_parameters(params)
        is_named = bool(names) or "param_names" in param_group
        is_unlike_others = self.param_groups and is_named != ("param_names" in self.param_groups[0])
        if is_unlike_others or 0 < len(names) < len(params):
            raise ValueError("Optimizer: only some of the parameters have names; name all of them, or none")

        param_group["params"] = params
        if names:
            param_group["param_names"] = names
        for option, default in self.defaults.items():
            if param_group.setdefault(option, default) is required:
                raise ValueError(f"Optimizer: a group has no '{option}', and that has no default; give it one")
        self.param_groups.append(param_group)

    def _check_new_parameters(self, params: list[Any]) -> None:
        for param in params:
            if not isinstance(param, Tensor):
                raise TypeError(f"Optimizer: a parameter is a {type(param).__name__}; pass only tensors")
            if not (param.is_leaf or param.retains_grad or self.defaults.get("differentiable")):
                raise ValueError(
                    "Optimizer: a parameter is not a leaf, so it gets no gradient; pass its .detach().requires_grad_()"
                )
        distinct = set(map(id, params))
        if any(id(param) in distinct for group in self.param_groups for param in group["params"]):
            raise ValueError("Optimizer: a parameter is in two groups, so it would be stepped twice; list it in one")
        if len(distinct) < len(params):
            warnings.warn("Optimizer: a group lists a parameter twice, so it is stepped twice", stacklevel=4)

    def state_dict(self) -> StateDict:
        """The "state" and the "param_groups", with an index in place of each parameter. No tensor is copied."""
        for hook in self._optimizer_state_dict_pre_hooks.values():
            hook(self)
        indices: dict[int, int] = {}
        for index, param in enumerate(param for group in self.param_groups for param in group["params"]):
            indices.setdefault(id(param), index)
        result: StateDict = {
            "state": {indices[id(key)] if isinstance(key, Tensor) else key: kept for key, kept in self.state.items()},
            "param_groups": [
                {key: value for key, value in group.items() if key != "params"}
                | {"params": [indices[id(param)] for param in group["params"]]}
                for group in self.param_groups
            ],
        }
        return self._passed_through(self._optimizer_state_dict_post_hooks, result)

    def load_state_dict(self, state_dict: StateDict) -> None:
        """Takes over the options and the state. The state goes to its parameter's device and dtype."""
        state_dict = self._passed_through(self._optimizer_load_state_dict_pre_hooks, state_dict.copy())
        groups = deepcopy(state_dict["param_groups"])
        saved_sizes, sizes = ([len(group["params"]) for group in each] for each in (groups, self.param_groups))
        if saved_sizes != sizes:
            raise ValueError(
                f"load_state_dict: the saved groups have {saved_sizes} parameters, and this optimizer's have {sizes}; "
                "group the parameters as they were"
            )

        params: dict[Hashable, Tensor] = {}
        for saved, group in zip(groups, self.param_groups, strict=True):
            params.update(zip(saved["params"], group["params"], strict=True))
            saved["params"] = group["params"]
            if "param_names" in group:
                saved.setdefault("param_names", group["param_names"])
        state: defaultdict[Any, Any] = defaultdict(dict)
        for key, kept in state_dict["state"].items():
            state[params.get(key, key)] = self._fitted(kept, params[key]) if key in params else kept
        self.__setstate__({"state": state, "param_groups": groups})
        for hook in self._optimizer_load_state_dict_post_hooks.values():
            hook(self)

    def _fitted(self, value: Any, param: Tensor, key: Hashable = None) -> Any:
        """A part of a saved state, with its tensors made to suit the parameter."""
        if isinstance(value, Tensor):
            return self._fitted_tensor(value, param, key)
        if isinstance(value, dict):
            return {name: self._fitted(item, param, name) for name, item in value.items()}
        if type(value) in (list, tuple):
            return type(value)(self._fitted(item, param) for item in value)
        return value

    def _fitted_tensor(self, tensor: Tensor, param: Tensor, key: Hashable) -> Tensor:
        if key == "step":
            return tensor
        return tensor.to(param.device, param.dtype if param.is_floating_point() else tensor.dtype)

    def _passed_through(self, hooks: Hooks, state_dict: StateDict) -> StateDict:
        for hook in hooks.values():
            if (replacement := hook(self, state_dict)) is not None:
                state_dict = replacement
        return state_dict

    def register_step_pre_hook(self, hook: Hook) -> RemovableHandle:
        """Calls `hook(optimizer, args, kwargs)` before each step. It may return new `(args, kwargs)`."""
        return _register(self._optimizer_step_pre_hooks, hook)

    def register_step_post_hook(self, hook: Hook) -> RemovableHandle:
        """Calls `hook(optimizer, args, kwargs)` after each step."""
        return _register(self._optimizer_step_post_hooks, hook)

    def register_state_dict_pre_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Calls `hook(optimizer)` before `state_dict`."""
        return _register(self._optimizer_state_dict_pre_hooks, hook, prepend)

    def register_state_dict_post_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Calls `hook(optimizer, state_dict)` on the result of `state_dict`. It may return another."""
        return _register(self._optimizer_state_dict_post_hooks, hook, prepend)

    def register_load_state_dict_pre_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Calls `hook(optimizer, state_dict)` on a shallow copy of what is to be loaded. It may return another."""
        return _register(self._optimizer_load_state_dict_pre_hooks, hook, prepend)

    def register_load_state_dict_post_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Calls `hook(optimizer)` after `load_state_dict`."""
        return _register(self._optimizer_load_state_dict_post_hooks, hook, prepend)

    def _prepare_hooks(self) -> None:
        for method in ("step", "state_dict", "load_state_dict"):
            for moment in ("pre", "post"):
                self.__dict__.setdefault(f"_optimizer_{method}_{moment}_hooks", OrderedDict())
        # This waits for an instance, since wrappers of optimizers derive from this class and never initialise it.
        if not getattr(type(self).step, "hooked", False):
            type(self).step = self.profile_hook_step(type(self).step)  # type: ignore[method-assign]

    @staticmethod
    def profile_hook_step(func: Hook) -> Hook:
        """Decorates a `step`, so that it calls the hooks: once, even if it calls its base class's `step`."""

        @functools.wraps(func)
        def step(self: Optimizer, *args: Any, **kwargs: Any) -> Any:
            self._opt_called = True
            has_hooks = (
                self._optimizer_step_pre_hooks
                or self._optimizer_step_post_hooks
                or _global_optimizer_pre_hooks
                or _global_optimizer_post_hooks
            )
            if has_hooks and not self._is_in_hooked_step:
                return self._step_between_hooks(func, (self, *args), kwargs)
            return func(self, *args, **kwargs)

        step.hooked = True  # type: ignore[attr-defined]
        return step

    def _step_between_hooks(self, step: Hook, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        for hook in (*_global_optimizer_pre_hooks.values(), *self._optimizer_step_pre_hooks.values()):
            if (replacement := hook(self, args, kwargs)) is not None:
                if not (isinstance(replacement, tuple) and len(replacement) == 2):
                    raise RuntimeError(f"step: a hook returned {replacement!r}; return None or (args, kwargs)")
                args, kwargs = replacement
        self._is_in_hooked_step = True
        try:
            result = step(*args, **kwargs)
        finally:
            self._is_in_hooked_step = False
        for hook in (*self._optimizer_step_post_hooks.values(), *_global_optimizer_post_hooks.values()):
            hook(self, args, kwargs)
        return result

    @staticmethod
    def _group_tensors_by_device_and_dtype(
        tensorlistlist: list[list[Any]], with_indices: bool = False
    ) -> dict[tuple[wick.device, wick.dtype], tuple[list[list[Any]], list[int]]]:
        """Splits parallel lists by the device and the dtype of the first one's tensors. An empty list stays empty."""
        positions = defaultdict(list)
        for index, tensor in enumerate(tensorlistlist[0]):
            positions[tensor.device, tensor.dtype].append(index)
        return {
            kind: (
                [[each[index] for index in indices if each] for each in tensorlistlist],
                indices if with_indices else [],
            )
            for kind, indices in positions.items()
        }

    def _accelerator_graph_capture_health_check(self) -> None:
        """Other libraries call this to refuse a step while a CUDA graph is captured. Python captures none here."""

    _cuda_graph_capture_health_check = _accelerator_graph_capture_health_check
