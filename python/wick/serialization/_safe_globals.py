"""The globals that a file may name when it is loaded with `weights_only`."""

from __future__ import annotations

import collections
from collections.abc import Iterable
from typing import Any

import wick
from wick import _utils
from wick._lazy import is_within
from wick.serialization import _numpy
from wick.serialization._names import torch_name, wick_name
from wick.serialization._pickler import _get_layout
from wick.storage import STORAGE_CLASSES, UntypedStorage

_added: list[Any] = []


def add_safe_globals(safe_globals: Iterable[Any]) -> None:
    """Lets `load` call these classes and functions with whatever a file asks, and set their instances' attributes.

    An entry may also be a pair of the object and the dotted name under which files have it.
    """
    _added.extend(entry for entry in list(safe_globals) if entry not in _added)


def get_safe_globals() -> list[Any]:
    """What `add_safe_globals` has added."""
    return list(_added)


def clear_safe_globals() -> None:
    """Undoes every `add_safe_globals`."""
    _added.clear()


class safe_globals:
    """Applies `add_safe_globals` within a `with` block."""

    def __init__(self, safe_globals: Iterable[Any]) -> None:
        self.safe_globals = list(safe_globals)

    def __enter__(self) -> None:
        _added.extend(self.safe_globals)

    def __exit__(self, *exception: object) -> None:
        for entry in self.safe_globals:
            if entry in _added:
                _added.remove(entry)


def _encode(text: str, encoding: str) -> bytes:
    if encoding != "latin1":
        raise ValueError(f"bytes are pickled as latin1, not as {encoding!r}")
    return text.encode(encoding)


def _bytes() -> bytes:
    return b""


def _bytearray(data: bytes | str = b"", encoding: str = "latin1") -> bytearray:
    # `bytearray` itself would take a number as a size to allocate.
    return bytearray(data.encode("latin1") if isinstance(data, str) else memoryview(data))


_TENSOR_REBUILDERS = (
    _utils._rebuild_tensor,
    _utils._rebuild_tensor_v2,
    _utils._rebuild_tensor_v3,
    _utils._rebuild_meta_tensor_no_storage,
    _utils._rebuild_device_tensor_from_cpu_tensor,
    _utils._rebuild_parameter,
    _utils._rebuild_parameter_with_state,
    _utils._refuse_tensor,
)


def _rebuild_from_type(func: Any, new_type: Any, args: Any, state: Any) -> Any:
    if not any(func is rebuilder for rebuilder in _TENSOR_REBUILDERS):
        raise TypeError(f"a tensor is to be rebuilt by {func!r}")
    return _utils._rebuild_from_type_v2(func, new_type, args, state)


def _key(module: str, name: str) -> str:
    return ".".join(wick_name(module, name))


def _entry(entry: Any) -> tuple[str, Any]:
    if isinstance(entry, tuple):
        obj, path = entry
        module, _, name = path.rpartition(".")
        return _key(module, name), obj
    return _key(*torch_name(entry) or (entry.__module__, entry.__qualname__)), entry


class AllowList:
    """What one file may reach."""

    def __init__(self) -> None:
        added = dict(map(_entry, _added))
        plain = (collections.OrderedDict, collections.Counter, set, complex, wick.Size, wick.device, _get_layout)
        callables = {
            **dict(map(_entry, (*plain, wick.nn.Parameter))),
            **{f"wick._utils.{name}": obj for name, obj in vars(_utils).items() if obj in _TENSOR_REBUILDERS},
            "wick._utils._rebuild_from_type_v2": _rebuild_from_type,
            "_codecs.encode": _encode,
            "builtins.bytes": _bytes,
            "builtins.bytearray": _bytearray,
            **_numpy.CALLABLES,
            **added,
        }
        # Calling one of these would give uninitialised memory, of any size.
        markers = dict(map(_entry, (wick.Tensor, UntypedStorage, *STORAGE_CLASSES.values())))
        self._globals = markers | _numpy.MARKERS | callables
        self._callable_ids = set(map(id, callables.values()))
        stateful = (collections.OrderedDict, collections.Counter, wick.Tensor, wick.nn.Parameter, *added.values())
        self._stateful_ids = set(map(id, stateful))

    def find(self, module: str, name: str) -> Any:
        """The global, or None if it is not allowed. Nothing is imported."""
        key = _key(module, name)
        if key in self._globals:
            return self._globals[key]
        if not is_within(key, "wick"):
            return None
        path, _, name = key.rpartition(".")
        found = vars(wick).get(name)
        if path == "wick" and isinstance(found, wick.dtype | wick.memory_format):
            return found
        # A function such as `gelu` has one name here and another in PyTorch.
        found = vars(wick.nn.functional).get(name) if path == "wick.nn.functional" else None
        return found if id(found) in self._callable_ids else None

    def may_call(self, obj: object) -> bool:
        """Whether the file may call the object, or make an instance of it."""
        return id(obj) in self._callable_ids

    def may_change(self, obj: object) -> bool:
        """Whether the file may set the object's attributes and items. It may never change a class or a function."""
        return id(type(obj)) in self._stateful_ids and not isinstance(obj, type)
