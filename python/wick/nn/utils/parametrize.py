"""Parametrizations: modules that compute another module's tensor from its originals whenever it is read."""

from __future__ import annotations

import contextlib
import copy
import threading
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import wick
from wick import Tensor
from wick.nn.modules.container import ModuleDict, ModuleList
from wick.nn.modules.module import Module
from wick.nn.parameter import Parameter

__all__ = [
    "ParametrizationList",
    "cached",
    "is_parametrized",
    "register_parametrization",
    "remove_parametrizations",
    "type_before_parametrizations",
]

M = TypeVar("M", bound=Module)


class _Cache(threading.local):
    values: dict[tuple[Module, str], Tensor] | None = None


_cache = _Cache()


@contextlib.contextmanager
def cached() -> Iterator[None]:
    """A scope in which each parametrized tensor is computed only once."""
    outer = _cache.values
    _cache.values = {} if outer is None else outer
    try:
        yield
    finally:
        _cache.values = outer


def _register(module: Module, name: str, tensor: Tensor) -> None:
    if isinstance(tensor, Parameter):
        module.register_parameter(name, tensor)
    else:
        module.register_buffer(name, tensor)


def _inverse(parametrization: Module, value: Any) -> Any:
    """What the parametrization maps to `value`. One without an inverse is taken for the identity."""
    with wick.no_grad(), contextlib.suppress(NotImplementedError):
        if hasattr(parametrization, "right_inverse"):
            return parametrization.right_inverse(value)
    return value


def _require_like(source: str, result: object, tensor: Tensor, any_shape: bool = False) -> None:
    if not isinstance(result, Tensor):
        raise ValueError(f"parametrize: {source} gave a {type(result).__name__}; return a tensor")
    if result.dtype != tensor.dtype or not (any_shape or result.shape == tensor.shape):
        raise ValueError(
            f"parametrize: {source} gave {result.dtype} {list(result.shape)} for {tensor.dtype} {list(tensor.shape)}; "
            "keep the dtype and the shape, or pass unsafe=True"
        )


class ParametrizationList(ModuleList):
    """The parametrizations of one tensor, which it applies in turn to `original`, or to `original0`, `original1`..."""

    def __init__(self, modules: Sequence[Module], original: Tensor, unsafe: bool = False) -> None:
        if not modules:
            raise ValueError("ParametrizationList: there are no modules; pass at least one")
        super().__init__(modules)
        self.unsafe = unsafe
        before = original.detach()
        value: Any = original
        for module in reversed(modules):
            value = _inverse(module, value)
        self.is_tensor = isinstance(value, Tensor)
        if self.is_tensor:
            self.ntensors = 1
            _require_like("right_inverse", value, original, any_shape=True)
            original.data = value
            _register(self, "original", original)
        elif isinstance(value, Sequence) and all(isinstance(part, Tensor) for part in value):
            self.ntensors = len(value)
            for i, part in enumerate(value):
                part = Parameter(part, False) if isinstance(original, Parameter) else part
                _register(self, f"original{i}", part.requires_grad_(original.requires_grad))
        else:
            raise ValueError(f"parametrize: right_inverse gave a {type(value).__name__}; return one or more tensors")
        if not unsafe:
            try:
                _require_like("the parametrization", self(), before)
            except Exception:
                original.data = before
                raise

    def _originals(self) -> list[Tensor]:
        return [self.original] if self.is_tensor else [getattr(self, f"original{i}") for i in range(self.ntensors)]

    def forward(self) -> Tensor:
        """The parametrized tensor."""
        first, *others = self
        value: Tensor = first(*self._originals())
        for module in others:
            value = module(value)
        return value

    def right_inverse(self, value: Any) -> None:
        """Sets the originals so that the parametrized tensor is `value`."""
        with wick.no_grad():
            for module in reversed(list(self)):
                if not hasattr(module, "right_inverse"):
                    raise RuntimeError(
                        f"parametrize: {type(module).__name__} has no right_inverse; define it to assign to the tensor"
                    )
                value = module.right_inverse(value)
        parts = [value] if self.is_tensor else value
        if not isinstance(parts, Sequence) or len(parts) != self.ntensors:
            raise ValueError(f"parametrize: right_inverse must give {self.ntensors} tensors, as it did at first")
        for original, part in zip(self._originals(), parts, strict=True):
            _require_like("right_inverse", part, original, any_shape=True)
            original.data = part


def _refuse_pickling(module: Module) -> None:
    raise RuntimeError(f"{type(module).__name__}: a parametrized module cannot be pickled; save its state_dict()")


def _deepcopy(module: Module, memo: dict[int, Any]) -> Module:
    """A copy with a class of its own, as removing a parametrization removes a property from the class."""
    twin: Module = object.__new__(_parametrized_class(type_before_parametrizations(module)))
    for name in module.parametrizations:
        setattr(type(twin), name, _parametrized_property(name))
    memo[id(module)] = twin
    vars(twin).update(copy.deepcopy(Module.__getstate__(module), memo))
    return twin


def _parametrized_class(cls: type) -> type:
    members: dict[str, Any] = {"__getstate__": _refuse_pickling, "__module__": __name__}
    if not hasattr(cls, "__deepcopy__"):
        members["__deepcopy__"] = _deepcopy
    return type(f"Parametrized{cls.__name__}", (cls,), members)


def _parametrized_property(name: str) -> property:
    def read(module: Module) -> Any:
        values = {} if _cache.values is None else _cache.values
        if (module, name) not in values:
            values[module, name] = module.parametrizations[name]()
        return values[module, name]

    return property(read, lambda module, value: module.parametrizations[name].right_inverse(value))


def register_parametrization(module: M, tensor_name: str, parametrization: Module, *, unsafe: bool = False) -> M:
    """Makes a module's tensor the result of `parametrization`, applied to what it was.

    A method `right_inverse` gives the originals their first values, and lets the tensor be assigned. Unless `unsafe`,
    the result must have the tensor's dtype and shape.
    """
    parametrization.train(module.training)
    if is_parametrized(module, tensor_name):
        if not unsafe:
            tensor = getattr(module, tensor_name)
            _require_like("the parametrization", parametrization(tensor), tensor)
            _require_like("right_inverse", _inverse(parametrization, tensor), tensor)
        module.parametrizations[tensor_name].append(parametrization).unsafe |= unsafe
        return module
    original = module._parameters.get(tensor_name, module._buffers.get(tensor_name))
    if original is None:
        raise ValueError(f"register_parametrization: {type(module).__name__} has no tensor '{tensor_name}'; name one")
    parametrizations = ParametrizationList([parametrization], original, unsafe=unsafe)
    delattr(module, tensor_name)
    if not is_parametrized(module):
        module.__class__ = _parametrized_class(type(module))
        module.parametrizations = ModuleDict()
    setattr(type(module), tensor_name, _parametrized_property(tensor_name))
    module.parametrizations[tensor_name] = parametrizations
    return module


def is_parametrized(module: Module, tensor_name: str | None = None) -> bool:
    """Whether that tensor of the module has a parametrization, or with no name whether any has."""
    parametrizations = getattr(module, "parametrizations", None)
    if not isinstance(parametrizations, ModuleDict):
        return False
    return len(parametrizations) > 0 if tensor_name is None else tensor_name in parametrizations


def remove_parametrizations(module: M, tensor_name: str, leave_parametrized: bool = True) -> M:
    """Makes the tensor an ordinary one again, with its present value if `leave_parametrized` and else its original."""
    if not is_parametrized(module, tensor_name):
        raise ValueError(f"remove_parametrizations: '{tensor_name}' of this {type(module).__name__} has none")
    parametrizations = module.parametrizations[tensor_name]
    if parametrizations.is_tensor:
        tensor = parametrizations.original
        if leave_parametrized:
            tensor.data = getattr(module, tensor_name).detach()
    elif leave_parametrized:
        first = parametrizations.original0
        tensor = getattr(module, tensor_name).detach()
        tensor = Parameter(tensor, first.requires_grad) if isinstance(first, Parameter) else tensor
    else:
        raise ValueError(
            f"remove_parametrizations: '{tensor_name}' has several originals; pass leave_parametrized=True"
        )
    delattr(type(module), tensor_name)
    del module.parametrizations[tensor_name]
    _register(module, tensor_name, tensor)
    if not is_parametrized(module):
        del module.parametrizations
        module.__class__ = type(module).__bases__[0]
    return module


def type_before_parametrizations(module: Module) -> type:
    """The module's class, or the one that it had before it was parametrized."""
    return type(module).__bases__[0] if is_parametrized(module) else type(module)
