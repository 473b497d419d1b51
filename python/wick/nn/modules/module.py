"""`Module`: a node in a model's tree, with parameters, buffers and children, each under a name."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import wick
from wick import Tensor
from wick.nn.modules._conversion import ConversionMethods
from wick.nn.modules._hooks import (
    CallMethods,
    Hooks,
    _global_backward_hooks,
    _global_backward_pre_hooks,
    _global_buffer_registration_hooks,
    _global_forward_hooks,
    _global_forward_pre_hooks,
    _global_module_registration_hooks,
    _global_parameter_registration_hooks,
    _has_any_global_hook,
    register_module_backward_hook,
    register_module_buffer_registration_hook,
    register_module_forward_hook,
    register_module_forward_pre_hook,
    register_module_full_backward_hook,
    register_module_full_backward_pre_hook,
    register_module_module_registration_hook,
    register_module_parameter_registration_hook,
)
from wick.nn.modules._quantized import _describe_bits
from wick.nn.modules._state_dict import _EXTRA_STATE_KEY_SUFFIX, StateDictMethods, _IncompatibleKeys, _WrappedHook
from wick.nn.parameter import Buffer, Parameter

# Libraries import the private names from here too.
__all__ = [
    "_EXTRA_STATE_KEY_SUFFIX",
    "Module",
    "_IncompatibleKeys",
    "_WrappedHook",
    "_describe_bits",
    "_global_backward_hooks",
    "_global_backward_pre_hooks",
    "_global_forward_hooks",
    "_global_forward_pre_hooks",
    "_has_any_global_hook",
    "register_module_backward_hook",
    "register_module_buffer_registration_hook",
    "register_module_forward_hook",
    "register_module_forward_pre_hook",
    "register_module_full_backward_hook",
    "register_module_full_backward_pre_hook",
    "register_module_module_registration_hook",
    "register_module_parameter_registration_hook",
]

M = TypeVar("M", bound="Module")
_grad_t = tuple[Tensor, ...] | Tensor
_REGISTRIES = ("_parameters", "_buffers", "_modules")


def _initial_state() -> dict[str, Any]:
    """The attributes of a new module. Pickles hold them, so they are PyTorch's."""
    return {
        "training": True,
        "_parameters": {},
        "_buffers": {},
        "_non_persistent_buffers_set": set(),
        "_backward_pre_hooks": OrderedDict(),
        "_backward_hooks": OrderedDict(),
        "_is_full_backward_hook": None,
        "_forward_hooks": OrderedDict(),
        "_forward_hooks_with_kwargs": OrderedDict(),
        "_forward_hooks_always_called": OrderedDict(),
        "_forward_pre_hooks": OrderedDict(),
        "_forward_pre_hooks_with_kwargs": OrderedDict(),
        "_state_dict_hooks": OrderedDict(),
        "_state_dict_pre_hooks": OrderedDict(),
        "_load_state_dict_pre_hooks": OrderedDict(),
        "_load_state_dict_post_hooks": OrderedDict(),
        "_modules": {},
    }


def _addindent(s_: str, numSpaces: int) -> str:
    """Indents every line but the first."""
    return s_.replace("\n", "\n" + " " * numSpaces)


def _join(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else name


def _forward_unimplemented(self: Any, *input: Any, **kwargs: Any) -> Any:
    """Computes the module's result. Every subclass defines it; call the module itself, so that hooks run."""
    raise NotImplementedError(f"{type(self).__name__}: the module has no forward method; define one")


# These are not methods, whose names could clash with a subclass's attributes.


def _require_initialized(module: Module, name: str) -> None:
    if "_modules" not in module.__dict__:
        raise AttributeError(f"{type(module).__name__}: cannot register '{name}' yet; call super().__init__() first")


def _require_kind(module: Module, name: str, value: object, kind: type) -> None:
    if value is not None and not isinstance(value, kind):
        raise TypeError(
            f"{type(module).__name__}: cannot assign a {type(value).__name__} to '{name}'; "
            f"give it a {kind.__name__} or None"
        )


def _require_free_name(module: Module, name: str, registry: str) -> None:
    _require_initialized(module, name)
    if not isinstance(name, str):
        raise TypeError(f"{type(module).__name__}: the name {name!r} is a {type(name).__name__}; pass a string")
    if not name or "." in name:
        raise KeyError(f"{type(module).__name__}: the name '{name}' is empty or has a dot; choose another")
    if name not in module.__dict__[registry] and hasattr(module, name):
        raise KeyError(f"{type(module).__name__}: it already has an attribute '{name}'; choose another name")


def _release_name(module: Module, name: str, kept_registry: str | None = None) -> None:
    _require_initialized(module, name)
    module.__dict__.pop(name, None)
    module._non_persistent_buffers_set.discard(name)
    for registry in _REGISTRIES:
        if registry != kept_registry:
            module.__dict__[registry].pop(name, None)


def _after_hooks(module: Module, hooks: Hooks, name: str, value: Any) -> Any:
    for hook in hooks.values():
        if (result := hook(module, name, value)) is not None:
            value = result
    return value


class Module(CallMethods, StateDictMethods, ConversionMethods):
    """The base of all layers and models.

    A subclass calls `super().__init__()`, assigns its parameters and children to attributes, and defines `forward`.
    Listings go depth first in the order of registration, and show a shared tensor or module once.
    """

    training: bool
    forward: Callable[..., Any] = _forward_unimplemented
    #: Whether `__init__` goes on to the next class of a multiple inheritance.
    call_super_init = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if (args or kwargs) and not self.call_super_init:
            raise TypeError(f"{type(self).__name__}: Module.__init__ got {args or kwargs}; call it with no arguments")
        vars(self).update(_initial_state())
        if self.call_super_init:
            super().__init__(*args, **kwargs)

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        wick._C.speed_up_getattr(cls)

    def __getattr__(self, name: str) -> Any:
        state = self.__dict__
        if "_modules" in state:
            if name in (registry := state["_parameters"]):
                return registry[name]
            if name in (registry := state["_modules"]):
                return registry[name]
            if name in (registry := state["_buffers"]):
                return registry[name]
        raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'", name=name, obj=self)

    def __setattr__(self, name: str, value: Any) -> None:
        state = self.__dict__
        # Asking whether anything else is a `Parameter` or a `Buffer` would run Python code.
        is_tensor = isinstance(value, Tensor)
        if is_tensor and isinstance(value, Parameter):
            _release_name(self, name, "_parameters")
            self.register_parameter(name, value)
        elif name in state.get("_parameters", ()):
            self.register_parameter(name, value)
        elif isinstance(value, Module) or name in state.get("_modules", ()):
            _require_kind(self, name, value, Module)
            _release_name(self, name, "_modules")
            self._modules[name] = _after_hooks(self, _global_module_registration_hooks, name, value)
        elif is_tensor and isinstance(value, Buffer):
            _release_name(self, name, "_buffers")
            self.register_buffer(name, value, value.persistent)
        elif name in state.get("_buffers", ()):
            self.register_buffer(name, value, name not in self._non_persistent_buffers_set)
        else:
            super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        if any(name in vars(self).get(registry, ()) for registry in _REGISTRIES):
            _release_name(self, name)
        else:
            super().__delattr__(name)

    def __dir__(self) -> list[str]:
        names = {*super().__dir__(), *self._parameters, *self._buffers, *self._modules}
        return sorted(name for name in names if not name[0].isdigit())

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_compiled_call_impl"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle from an older PyTorch lacks some of the attributes.
        vars(self).update(_initial_state() | state)

    def register_parameter(self, name: str, param: Parameter | None) -> None:
        """Adds a tensor to train. None reserves the name, and is not listed."""
        _require_free_name(self, name, "_parameters")
        _require_kind(self, name, param, Parameter)
        if param is not None:
            if not param.is_leaf:
                raise ValueError(f"{type(self).__name__}: '{name}' has a history; wrap it in a new Parameter")
            param = _after_hooks(self, _global_parameter_registration_hooks, name, param)
        self._parameters[name] = param

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        """Adds a tensor that is state but is not trained. Unless `persistent`, it is not in the state dict."""
        _require_free_name(self, name, "_buffers")
        _require_kind(self, name, tensor, Tensor)
        self._buffers[name] = _after_hooks(self, _global_buffer_registration_hooks, name, tensor)
        if persistent:
            self._non_persistent_buffers_set.discard(name)
        else:
            self._non_persistent_buffers_set.add(name)

    def add_module(self, name: str, module: Module | None) -> None:
        """Adds a child."""
        _require_kind(self, name, module, Module)
        _require_free_name(self, name, "_modules")
        self._modules[name] = _after_hooks(self, _global_module_registration_hooks, name, module)

    def register_module(self, name: str, module: Module | None) -> None:
        """Another name for `add_module`."""
        self.add_module(name, module)

    def get_submodule(self, target: str) -> Module:
        """The descendant with that dotted name. The empty name is this module."""
        module = self
        for name in target.split(".") if target else ():
            module = getattr(module, name)
            if not isinstance(module, Module):
                raise AttributeError(
                    f"get_submodule: '{name}' in '{target}' is a {type(module).__name__}, not a module"
                )
        return module

    def set_submodule(self, target: str, module: Module, strict: bool = False) -> None:
        """Replaces the descendant with that dotted name. Unless `strict`, it may also add one to an existing parent."""
        if not target or not isinstance(module, Module):
            raise ValueError(f"set_submodule: got '{target}' and a {type(module).__name__}; pass a name and a module")
        path, _, name = target.rpartition(".")
        parent = self.get_submodule(path)
        if strict or hasattr(parent, name):
            parent.get_submodule(name)
        setattr(parent, name, module)

    def get_parameter(self, target: str) -> Parameter:
        """The parameter with that dotted name."""
        path, _, name = target.rpartition(".")
        parameter = getattr(self.get_submodule(path), name)
        if not isinstance(parameter, Parameter):
            raise AttributeError(f"get_parameter: '{target}' is a {type(parameter).__name__}, not a parameter")
        return parameter

    def get_buffer(self, target: str) -> Tensor:
        """The buffer with that dotted name."""
        path, _, name = target.rpartition(".")
        owner = self.get_submodule(path)
        buffer: Tensor = getattr(owner, name)
        if name not in owner._buffers:
            raise AttributeError(f"get_buffer: '{target}' is not a buffer; use a name from named_buffers()")
        return buffer

    def _named_members(
        self,
        get_members_fn: Callable[[Module], Iterable[tuple[str, Any]]],
        prefix: str = "",
        recurse: bool = True,
        remove_duplicate: bool = True,
    ) -> Iterator[tuple[str, Any]]:
        # It holds the members, so that the id of one that is replaced meanwhile is not used again.
        seen: dict[int, object] = {}
        modules = self.named_modules(prefix=prefix, remove_duplicate=remove_duplicate) if recurse else [(prefix, self)]
        for path, module in modules:
            for name, member in get_members_fn(module):
                if member is not None and id(member) not in seen:
                    if remove_duplicate:
                        seen[id(member)] = member
                    yield _join(path, name), member

    def named_parameters(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Parameter]]:
        """The parameters with their dotted names: this module's and, if `recurse`, its descendants'."""
        return self._named_members(lambda module: module._parameters.items(), prefix, recurse, remove_duplicate)

    def parameters(self, recurse: bool = True) -> Iterator[Parameter]:
        """This module's parameters and, if `recurse`, its descendants'."""
        for _, parameter in self.named_parameters(recurse=recurse):
            yield parameter

    def named_buffers(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Tensor]]:
        """The buffers with their dotted names: this module's and, if `recurse`, its descendants'."""
        return self._named_members(lambda module: module._buffers.items(), prefix, recurse, remove_duplicate)

    def buffers(self, recurse: bool = True) -> Iterator[Tensor]:
        """This module's buffers and, if `recurse`, its descendants'."""
        for _, buffer in self.named_buffers(recurse=recurse):
            yield buffer

    def named_children(self) -> Iterator[tuple[str, Module]]:
        """The direct children with their names."""
        seen = {None}
        for name, child in self._modules.items():
            if child not in seen:
                seen.add(child)
                yield name, child

    def children(self) -> Iterator[Module]:
        """The direct children."""
        for _, child in self.named_children():
            yield child

    def named_modules(
        self, memo: set[Module] | None = None, prefix: str = "", remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Module]]:
        """This module and its descendants with their dotted names, except those in `memo`."""
        if memo is None:
            memo = set()
        if self in memo:
            return
        if remove_duplicate:
            memo.add(self)
        yield prefix, self
        for name, child in self._modules.items():
            if child is not None:
                yield from child.named_modules(memo, _join(prefix, name), remove_duplicate)

    def modules(self, remove_duplicate: bool = True) -> Iterator[Module]:
        """This module and its descendants."""
        for _, module in self.named_modules(remove_duplicate=remove_duplicate):
            yield module

    def apply(self: M, fn: Callable[[Module], object]) -> M:
        """Calls `fn` on each module of the tree, children before their parent."""
        for child in self.children():
            child.apply(fn)
        fn(self)
        return self

    def train(self: M, mode: bool = True) -> M:
        """Switches the tree between training, in which it starts, and evaluation."""
        if not isinstance(mode, bool):
            raise ValueError(f"Module.train: mode is {mode!r}; pass True or False")
        self.training = mode
        for child in self.children():
            child.train(mode)
        return self

    def eval(self: M) -> M:
        """Switches the tree to evaluation."""
        return self.train(False)

    def requires_grad_(self: M, requires_grad: bool = True) -> M:
        """Freezes the tree's parameters, or lets them train."""
        for parameter in self.parameters():
            parameter.requires_grad_(requires_grad)
        return self

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Drops the gradients of the tree's parameters, or fills them with zeros."""
        for parameter in self.parameters():
            if set_to_none:
                parameter.grad = None
            elif (grad := parameter.grad) is not None:
                parameter.grad = (grad.detach() if grad.requires_grad else grad).zero_()

    def compile(self, *args: Any, **kwargs: Any) -> None:
        """Makes calls of this module go through `wick.compile`, with these options."""
        self._compiled_call_impl = wick.compile(self._call_impl, *args, **kwargs)

    def _get_name(self) -> str:
        return type(self).__name__

    def extra_repr(self) -> str:
        """The settings that `repr` shows between the parentheses."""
        return ""

    def _child_reprs(self) -> list[tuple[str, str]]:
        return [(name, repr(child)) for name, child in self._modules.items()]

    def __repr__(self) -> str:
        settings = self.extra_repr()
        if not self._modules and "\n" not in settings:
            return f"{self._get_name()}({settings})"
        lines = [settings] if settings else []
        lines += [f"({name}): {text}" for name, text in self._child_reprs()]
        return _addindent("\n".join([f"{self._get_name()}(", *lines]), 2) + "\n)"
