"""The hooks around a module's call, and those that apply to every module."""

from __future__ import annotations

import warnings
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

from wick.utils.hooks import RemovableHandle, _add_hook

Hook = Callable[..., Any]
Hooks = OrderedDict[int, Hook]

_global_parameter_registration_hooks = Hooks()
_global_buffer_registration_hooks = Hooks()
_global_module_registration_hooks = Hooks()
_global_forward_pre_hooks = Hooks()
_global_forward_hooks = Hooks()
_global_forward_hooks_with_kwargs = OrderedDict[int, bool]()
_global_forward_hooks_always_called = OrderedDict[int, bool]()
_global_backward_pre_hooks = Hooks()
_global_backward_hooks = Hooks()
_global_legacy_backward_hooks = OrderedDict[int, bool]()


def register_module_parameter_registration_hook(hook: Hook) -> RemovableHandle:
    """Calls `hook(module, name, param)` when any module registers a parameter. It may return another."""
    return _add_hook(_global_parameter_registration_hooks, hook)


def register_module_buffer_registration_hook(hook: Hook) -> RemovableHandle:
    """Calls `hook(module, name, buffer)` when any module registers a buffer. It may return another."""
    return _add_hook(_global_buffer_registration_hooks, hook)


def register_module_module_registration_hook(hook: Hook) -> RemovableHandle:
    """Calls `hook(module, name, child)` when any module registers a child. It may return another."""
    return _add_hook(_global_module_registration_hooks, hook)


def register_module_forward_pre_hook(hook: Hook) -> RemovableHandle:
    """`Module.register_forward_pre_hook` for every module. It runs before a module's own hooks."""
    return _add_hook(_global_forward_pre_hooks, hook)


def register_module_forward_hook(
    hook: Hook, *, with_kwargs: bool = False, always_call: bool = False
) -> RemovableHandle:
    """`Module.register_forward_hook` for every module. It runs before a module's own hooks."""
    flags = (_global_forward_hooks_with_kwargs, with_kwargs), (_global_forward_hooks_always_called, always_call)
    return _add_hook(_global_forward_hooks, hook, False, *flags)


def register_module_full_backward_pre_hook(hook: Hook) -> RemovableHandle:
    """`Module.register_full_backward_pre_hook` for every module. It runs before a module's own hooks."""
    return _add_hook(_global_backward_pre_hooks, hook)


def register_module_full_backward_hook(hook: Hook) -> RemovableHandle:
    """`Module.register_full_backward_hook` for every module. It runs before a module's own hooks."""
    return _add_hook(_global_backward_hooks, hook)


def register_module_backward_hook(hook: Hook) -> RemovableHandle:
    """`Module.register_backward_hook` for every module. It runs before a module's own hooks."""
    return _add_hook(_global_backward_hooks, hook, False, (_global_legacy_backward_hooks, True))


def _has_any_global_hook() -> bool:
    return bool(
        _global_forward_hooks or _global_forward_pre_hooks or _global_backward_hooks or _global_backward_pre_hooks
    )


def _add_backward_hook(module: CallMethods, hook: Hook, prepend: bool, is_full: bool) -> RemovableHandle:
    if module._is_full_backward_hook not in (None, is_full):
        raise RuntimeError(
            f"{type(module).__name__}: register_backward_hook and register_full_backward_hook were both called on "
            "one module; use only one of them"
        )
    module._is_full_backward_hook = is_full
    return _add_hook(module._backward_hooks, hook, prepend)


def _run_forward_pre_hook(
    module: CallMethods, key: int, hook: Hook, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    with_kwargs = key in module._forward_pre_hooks_with_kwargs
    result = hook(module, args, kwargs) if with_kwargs else hook(module, args)
    if result is None:
        return args, kwargs
    if not with_kwargs:
        return result if isinstance(result, tuple) else (result,), kwargs
    if not (isinstance(result, tuple) and len(result) == 2):
        raise RuntimeError(
            f"{type(module).__name__}: a forward pre-hook returned a {type(result).__name__}; "
            "return None or the pair (args, kwargs)"
        )
    return result


def _run_forward_hook(
    module: CallMethods, key: int, hook: Hook, args: tuple[Any, ...], kwargs: dict[str, Any], output: Any
) -> Any:
    with_kwargs = key in module._forward_hooks_with_kwargs or key in _global_forward_hooks_with_kwargs
    result = hook(module, args, kwargs, output) if with_kwargs else hook(module, args, output)
    return output if result is None else result


def _backward_hooks_of_call(module: CallMethods) -> Any:
    pre_hooks = [*_global_backward_pre_hooks.values(), *module._backward_pre_hooks.values()]
    hooks: list[Hook] = []
    legacy_hooks: list[Hook] = []
    for key, hook in _global_backward_hooks.items():
        (legacy_hooks if key in _global_legacy_backward_hooks else hooks).append(hook)
    (hooks if module._is_full_backward_hook else legacy_hooks).extend(module._backward_hooks.values())
    if not (pre_hooks or hooks or legacy_hooks):
        return None
    from wick.nn.modules._backward_hooks import BackwardHooks

    return BackwardHooks(module, pre_hooks, hooks, legacy_hooks)


class CallMethods:
    """The part of `Module` that calls `forward`, with the hooks around it."""

    forward: Callable[..., Any]
    _compiled_call_impl: Callable[..., Any] | None = None
    _forward_pre_hooks: Hooks
    _forward_pre_hooks_with_kwargs: OrderedDict[int, bool]
    _forward_hooks: Hooks
    _forward_hooks_with_kwargs: OrderedDict[int, bool]
    _forward_hooks_always_called: OrderedDict[int, bool]
    _backward_pre_hooks: Hooks
    _backward_hooks: Hooks
    _is_full_backward_hook: bool | None

    def register_forward_pre_hook(
        self, hook: Hook, *, prepend: bool = False, with_kwargs: bool = False
    ) -> RemovableHandle:
        """Calls `hook(module, args)` before `forward`. It may return other `args`.

        With `with_kwargs` it is `hook(module, args, kwargs)`, and may return a pair of them.
        """
        return _add_hook(self._forward_pre_hooks, hook, prepend, (self._forward_pre_hooks_with_kwargs, with_kwargs))

    def register_forward_hook(
        self, hook: Hook, *, prepend: bool = False, with_kwargs: bool = False, always_call: bool = False
    ) -> RemovableHandle:
        """Calls `hook(module, args, output)` after `forward`. It may return another output.

        With `with_kwargs` it is `hook(module, args, kwargs, output)`. With `always_call` it runs after an error too.
        """
        flags = (self._forward_hooks_with_kwargs, with_kwargs), (self._forward_hooks_always_called, always_call)
        return _add_hook(self._forward_hooks, hook, prepend, *flags)

    def register_full_backward_pre_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Calls `hook(module, grad_output)` when backward reaches the outputs. It may return other gradients."""
        return _add_hook(self._backward_pre_hooks, hook, prepend)

    def register_full_backward_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Calls `hook(module, grad_input, grad_output)` when backward reaches the positional inputs.

        It may return another `grad_input`. If no input needs a gradient, it runs when backward reaches the outputs.
        """
        return _add_backward_hook(self, hook, prepend, is_full=True)

    def register_backward_hook(self, hook: Hook) -> RemovableHandle:
        """Like `register_full_backward_hook`, but the gradients are those of the last operator in `forward`."""
        return _add_backward_hook(self, hook, prepend=False, is_full=False)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._compiled_call_impl is not None:
            return self._compiled_call_impl(*args, **kwargs)
        # Most calls have no hooks, and save a frame by this test.
        if (
            self._forward_hooks
            or self._forward_pre_hooks
            or self._backward_hooks
            or self._backward_pre_hooks
            or _global_forward_hooks
            or _global_forward_pre_hooks
            or _global_backward_hooks
            or _global_backward_pre_hooks
        ):
            return self._call_impl(*args, **kwargs)
        return self.forward(*args, **kwargs)

    _wrapped_call_impl = __call__

    def _call_impl(self, *args: Any, **kwargs: Any) -> Any:
        output = None
        called: set[int] = set()
        try:
            for key, hook in (*_global_forward_pre_hooks.items(), *self._forward_pre_hooks.items()):
                args, kwargs = _run_forward_pre_hook(self, key, hook, args, kwargs)
            backward_hooks = _backward_hooks_of_call(self)
            if backward_hooks is not None:
                args = backward_hooks.watch_inputs(args)
            output = self.forward(*args, **kwargs)
            for key, hook in (*_global_forward_hooks.items(), *self._forward_hooks.items()):
                called.add(key)
                output = _run_forward_hook(self, key, hook, args, kwargs, output)
            return output if backward_hooks is None else backward_hooks.watch_outputs(output)
        except Exception:
            for key, hook in (*_global_forward_hooks.items(), *self._forward_hooks.items()):
                is_owed = key in _global_forward_hooks_always_called or key in self._forward_hooks_always_called
                if is_owed and key not in called:
                    try:
                        output = _run_forward_hook(self, key, hook, args, kwargs, output)
                    except Exception as error:
                        warnings.warn(f"a hook with always_call raised {error!r} after an earlier error", stacklevel=2)
            raise
