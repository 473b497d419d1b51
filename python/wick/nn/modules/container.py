"""Modules that hold other modules, or parameters, by position or by key."""

from __future__ import annotations

import itertools
import operator
from collections import OrderedDict
from collections.abc import ItemsView, Iterable, Iterator, KeysView, Mapping, ValuesView
from typing import Any, TypeVar, overload

from wick import Tensor
from wick.nn.modules.module import Module, _require_kind
from wick.nn.parameter import Parameter

__all__ = ["ModuleDict", "ModuleList", "ParameterDict", "ParameterList", "Sequential"]

S = TypeVar("S", bound="_ModuleSequence")


def _position(container: Any, index: int) -> int:
    """The index counted from the front."""
    index, size = operator.index(index), len(container)
    if not -size <= index < size:
        raise IndexError(f"{type(container).__name__}: index {index} is out of range for {size} items")
    return index % size


def _pairs(container: Module, items: Any) -> list[tuple[str, Any]]:
    """The entries of a dictionary or of an iterable of pairs."""
    pairs = [tuple(pair) for pair in (items.items() if hasattr(items, "items") else items)]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError(f"{type(container).__name__}.update: an item is not a pair; pass keys with their values")
    return pairs


def _as_parameter(value: Any) -> Any:
    return Parameter(value) if isinstance(value, Tensor) and not isinstance(value, Parameter) else value


def _describe(name: object, value: object, kind: str) -> str:
    """A line of the repr of a container of parameters."""
    if not isinstance(value, Tensor):
        return f"  ({name}): Object of type: {type(value).__name__}"
    holder = "Parameter" if isinstance(value, Parameter) else "Tensor"
    device = f" ({value.device})" if value.is_cuda else ""
    return f"  ({name}): {holder} containing: [{kind} of size {'x'.join(map(str, value.size()))}{device}]"


class _ModuleSequence(Module):
    """Children that behave as a list. Inserting or deleting one names them all by their positions."""

    def __len__(self) -> int:
        return len(self._modules)

    def __iter__(self) -> Iterator[Module]:
        return iter(self._modules.values())

    @overload
    def __getitem__(self: S, idx: slice) -> S: ...
    @overload
    def __getitem__(self, idx: int) -> Module: ...
    def __getitem__(self, idx: int | slice) -> Any:
        return self._slice(idx) if isinstance(idx, slice) else self._modules[self._name_at(idx)]

    def __setitem__(self, idx: int, module: Module) -> None:
        setattr(self, self._name_at(idx), module)

    def __delitem__(self, idx: int | slice) -> None:
        modules = list(self)
        del modules[idx if isinstance(idx, slice) else _position(self, idx)]
        self._renumber(modules)

    def __iadd__(self: S, other: Iterable[Module]) -> S:
        return self.extend(other)

    def append(self: S, module: Module) -> S:
        """Adds a module at the end."""
        # A slice of a `Sequential` keeps its names, which may be numbers that are yet to come.
        self.add_module(next(str(i) for i in itertools.count(len(self)) if str(i) not in self._modules), module)
        return self

    def extend(self: S, modules: Iterable[Module]) -> S:
        """Adds modules at the end."""
        for module in list(modules):
            self.append(module)
        return self

    def insert(self: S, index: int, module: Module) -> S:
        """Adds a module before that position."""
        _require_kind(self, str(index), module, Module)
        modules = list(self)
        modules.insert(index if index == len(self) else _position(self, index), module)
        self._renumber(modules)
        return self

    def pop(self, key: int | slice) -> Module:
        """Removes and returns what is at that position."""
        module = self[key]
        del self[key]
        return module

    def _name_at(self, index: int) -> str:
        return next(itertools.islice(self._modules, _position(self, index), None))

    def _renumber(self, modules: list[Module]) -> None:
        self._modules = {str(i): module for i, module in enumerate(modules)}

    def _slice(self, part: slice) -> Module:
        raise NotImplementedError


class Sequential(_ModuleSequence):
    """Calls its children in turn, each on the result of the one before. An `OrderedDict` gives them names."""

    def __init__(self, *args: Any) -> None:
        super().__init__()
        is_named = len(args) == 1 and isinstance(args[0], OrderedDict)
        for name, module in args[0].items() if is_named else enumerate(args):
            self.add_module(str(name), module)

    def forward(self, input: Any) -> Any:
        """The result of the last child."""
        for module in self:
            input = module(input)
        return input

    def __add__(self, other: Sequential) -> Sequential:
        if not isinstance(other, Sequential):
            raise ValueError(f"Sequential: cannot add a {type(other).__name__}; add a Sequential, or use append")
        return Sequential(*self, *other)

    def __mul__(self, other: int) -> Sequential:
        if operator.index(other) <= 0:
            raise ValueError(f"Sequential: cannot repeat {other} times; pass a positive number")
        return Sequential(*list(self) * other)

    __rmul__ = __mul__

    def __imul__(self, other: int) -> Sequential:
        return self.extend(list(self * other)[len(self) :])

    def _slice(self, part: slice) -> Module:
        return type(self)(OrderedDict(list(self._modules.items())[part]))


class ModuleList(_ModuleSequence):
    """A list whose modules are registered as children."""

    def __init__(self, modules: Iterable[Module] | None = None) -> None:
        super().__init__()
        if modules is not None:
            self.extend(modules)

    def __add__(self, other: Iterable[Module]) -> ModuleList:
        return ModuleList([*self, *other])

    def _slice(self, part: slice) -> Module:
        return type(self)(list(self)[part])

    def _child_reprs(self) -> list[tuple[str, str]]:
        runs = []
        start = 0
        for text, run in itertools.groupby(map(repr, self)):
            count = len(list(run))
            runs.append((str(start), text) if count == 1 else (f"{start}-{start + count - 1}", f"{count} x {text}"))
            start += count
        return runs


class ModuleDict(Module):
    """A dictionary whose modules are registered as children, in the order of insertion."""

    def __init__(self, modules: Mapping[str, Module] | Iterable[Any] | None = None) -> None:
        super().__init__()
        if modules is not None:
            self.update(modules)

    def __getitem__(self, key: str) -> Module:
        module: Module = self._modules[key]
        return module

    def __setitem__(self, key: str, module: Module) -> None:
        self.add_module(key, module)

    def __delitem__(self, key: str) -> None:
        del self._modules[key]

    def __len__(self) -> int:
        return len(self._modules)

    def __iter__(self) -> Iterator[str]:
        return iter(self._modules)

    def __contains__(self, key: str) -> bool:
        return key in self._modules

    def clear(self) -> None:
        """Removes all modules."""
        self._modules.clear()

    def pop(self, key: str) -> Module:
        """Removes and returns a module."""
        module = self[key]
        del self[key]
        return module

    def keys(self) -> KeysView[str]:
        """The names."""
        return self._modules.keys()

    def items(self) -> ItemsView[str, Module]:
        """The names with their modules."""
        return self._modules.items()

    def values(self) -> ValuesView[Module]:
        """The modules."""
        return self._modules.values()

    def update(self, modules: Mapping[str, Module] | Iterable[Any]) -> None:
        """Adds or replaces the entries of a dictionary, or of an iterable of pairs."""
        for key, module in _pairs(self, modules):
            self[key] = module


class ParameterList(Module):
    """A list whose tensors become parameters, and are registered."""

    def __init__(self, values: Iterable[Any] | None = None) -> None:
        super().__init__()
        self._size = 0
        if values is not None:
            self.extend(values)

    def __getitem__(self, idx: int | slice) -> Any:
        return type(self)(list(self)[idx]) if isinstance(idx, slice) else getattr(self, str(_position(self, idx)))

    def __setitem__(self, idx: int, param: Any) -> None:
        setattr(self, str(_position(self, idx)), _as_parameter(param))

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))

    def __iadd__(self, parameters: Iterable[Any]) -> ParameterList:
        return self.extend(parameters)

    def append(self, value: Any) -> ParameterList:
        """Adds a value at the end."""
        setattr(self, str(self._size), _as_parameter(value))
        self._size += 1
        return self

    def extend(self, values: Iterable[Any]) -> ParameterList:
        """Adds values at the end."""
        if isinstance(values, Tensor):
            raise TypeError("ParameterList.extend: got one tensor; pass a list of them, or use append")
        for value in list(values):
            self.append(value)
        return self

    def extra_repr(self) -> str:
        """A line for each value."""
        return "\n".join(_describe(i, value, str(getattr(value, "dtype", ""))) for i, value in enumerate(self))


class ParameterDict(Module):
    """A dictionary whose tensors become parameters, and are registered. A plain `dict` is added in sorted order."""

    def __init__(self, parameters: Any = None) -> None:
        super().__init__()
        self._keys: dict[str, None] = {}
        if parameters is not None:
            self.update(parameters)

    def __getitem__(self, key: str) -> Any:
        return getattr(self, key)

    def __setitem__(self, key: str, value: Any) -> None:
        setattr(self, key, _as_parameter(value))
        self._keys[key] = None

    def __delitem__(self, key: str) -> None:
        del self._keys[key]
        delattr(self, key)

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __reversed__(self) -> Iterator[str]:
        return reversed(self._keys)

    def __contains__(self, key: str) -> bool:
        return key in self._keys

    def __or__(self, other: Any) -> ParameterDict:
        return self.copy().__ior__(other)

    def __ror__(self, other: Any) -> ParameterDict:
        return ParameterDict(other).__ior__(self)

    def __ior__(self, other: Any) -> ParameterDict:
        self.update(other)
        return self

    def copy(self) -> ParameterDict:
        """Another dictionary of the same parameters."""
        return ParameterDict(self)

    def get(self, key: str, default: Any = None) -> Any:
        """The value of a key, or `default`."""
        return self[key] if key in self._keys else default

    def setdefault(self, key: str, default: Any = None) -> Any:
        """The value of a key, which is first set to `default` if it is absent."""
        if key not in self:
            self[key] = default
        return self[key]

    def clear(self) -> None:
        """Removes all entries."""
        for key in list(self):
            del self[key]

    def pop(self, key: str) -> Any:
        """Removes and returns a value."""
        value = self[key]
        del self[key]
        return value

    def popitem(self) -> tuple[str, Any]:
        """Removes and returns the last entry."""
        if not self._keys:
            raise KeyError("ParameterDict.popitem: the dictionary is empty")
        key = next(reversed(self))
        return key, self.pop(key)

    def fromkeys(self, keys: Iterable[str], default: Any = None) -> ParameterDict:
        """A new dictionary in which each key has the value `default`."""
        return ParameterDict((key, default) for key in keys)

    def keys(self) -> KeysView[str]:
        """The names."""
        return self._keys.keys()

    def items(self) -> Iterator[tuple[str, Any]]:
        """The names with their values."""
        return ((key, self[key]) for key in self)

    def values(self) -> Iterator[Any]:
        """The values."""
        return (self[key] for key in self)

    def update(self, parameters: Any) -> None:
        """Adds or replaces the entries of a dictionary, or of an iterable of pairs."""
        pairs = _pairs(self, parameters)
        if isinstance(parameters, Mapping) and not isinstance(parameters, OrderedDict):
            pairs.sort(key=operator.itemgetter(0))
        for key, value in pairs:
            self[key] = value

    def extra_repr(self) -> str:
        """A line for each value."""
        return "\n".join(
            _describe(key, value, value.type() if isinstance(value, Tensor) else "") for key, value in self.items()
        )
