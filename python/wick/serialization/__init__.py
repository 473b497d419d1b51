"""Saving and loading Python objects that hold tensors, in PyTorch's format."""

from __future__ import annotations

import io
import os
import pickle
import warnings
from collections.abc import Callable
from typing import Any

import wick
from wick import _C, Tensor
from wick.serialization import _formats, _pickler
from wick.serialization._formats import MAGIC_NUMBER, PROTOCOL_VERSION, FileLike
from wick.serialization._pickler import _get_layout as _get_layout
from wick.serialization._safe_globals import (
    AllowList,
    add_safe_globals,
    clear_safe_globals,
    get_safe_globals,
    safe_globals,
)
from wick.serialization._unpickler import DataUnpickler, Scanner, trusting_unpickler
from wick.storage import STORAGE_CLASSES, TypedStorage, UntypedStorage

__all__ = [
    "DEFAULT_PROTOCOL",
    "MAGIC_NUMBER",
    "MAP_LOCATION",
    "PROTOCOL_VERSION",
    "SourceChangeWarning",
    "add_safe_globals",
    "clear_safe_globals",
    "default_restore_location",
    "get_safe_globals",
    "get_unsafe_globals_in_checkpoint",
    "load",
    "location_tag",
    "safe_globals",
    "save",
]

DEFAULT_PROTOCOL = 2
MAP_LOCATION = Callable[[UntypedStorage, str], UntypedStorage | None] | wick.device | str | dict[str, str] | None


class SourceChangeWarning(Warning):
    """PyTorch's warning that a saved class has changed. Wick does not compare sources, and never gives it."""


def save(
    obj: object,
    f: FileLike,
    pickle_module: Any = pickle,
    pickle_protocol: int = DEFAULT_PROTOCOL,
    _use_new_zipfile_serialization: bool = True,
) -> None:
    """Writes any object that can be pickled to a path or a binary file, as `torch.load` reads it.

    Tensors are saved with their whole storages, and still share them when they are loaded. A file at the path is
    replaced only once the new one is complete.
    """
    if not _formats.is_path(f) and not hasattr(f, "write"):
        raise AttributeError(f"save: a {type(f).__name__} has no attribute 'write'; pass a path or a binary file")
    data, storages = _pickler.dump(obj, pickle_module, pickle_protocol, _use_new_zipfile_serialization)
    _formats.write(f, data, storages, _use_new_zipfile_serialization)


def location_tag(storage: UntypedStorage | TypedStorage) -> str:
    """The name under which a file has the storage's device."""
    return str(storage.device)


def default_restore_location(storage: UntypedStorage, location: str) -> UntypedStorage:
    """Moves a storage to the device that a file names."""
    kind = location.partition(":")[0]
    if kind not in ("cpu", "meta") and not (kind == "cuda" and wick.cuda.is_available()):
        raise RuntimeError(f"load: a tensor belongs on {location}, which is not available; pass map_location='cpu'")
    return storage.to(device=location)


def _restore(elements: Tensor, location: str, map_location: MAP_LOCATION) -> UntypedStorage:
    storage = elements.untyped_storage()
    if isinstance(map_location, dict):
        location = str(map_location.get(location, location))
    elif isinstance(map_location, str | wick.device):
        location = str(map_location)
    elif map_location is not None and (moved := map_location(storage, location)) is not None:
        return moved.untyped()
    return default_restore_location(storage, location)


class _StorageLoader:
    """Resolves the persistent ids of a pickle, and reads each storage once."""

    def __init__(self, checkpoint: _formats.Checkpoint, map_location: MAP_LOCATION) -> None:
        self._checkpoint = checkpoint
        self._map_location = map_location
        self._storages: dict[str, TypedStorage] = {}

    def __call__(self, identity: Any) -> Any:
        match identity:
            case ("module", module_class, *_):
                return module_class
            case ("storage", kind, str(key), str(location), int(count), *view) if count >= 0:
                storage = self._storage(kind, key, location, count)
                if not view or view[0] is None:
                    return storage
                _, start, length = view[0]
                return storage[start : start + length]
        raise pickle.UnpicklingError("load: the pickle refers to something other than a storage; write it again")

    def _storage(self, kind: Any, key: str, location: str, count: int) -> TypedStorage:
        if kind is not UntypedStorage and not any(kind is known for known in STORAGE_CLASSES.values()):
            raise pickle.UnpicklingError(f"load: the storage {key!r} is of no class that Wick has; write it again")
        dtype = wick.uint8 if kind is UntypedStorage else kind.dtype
        known = self._storages.get(key)
        if known is None or known.nbytes() == 0:
            storage = _restore(self._checkpoint.read(key, dtype, count), location, self._map_location)
            known = self._storages[key] = TypedStorage(wrap_storage=storage, dtype=dtype)
        elif known.dtype != dtype:
            raise pickle.UnpicklingError(f"load: the storage {key!r} is both {known.dtype} and {dtype}; write it again")
        return known


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "y", "yes", "true")


def _loads_only_weights(weights_only: bool | None, pickle_module: Any) -> bool:
    if weights_only is None:
        weights_only = pickle_module is None and not _is_set("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD")
    weights_only = weights_only or _is_set("TORCH_FORCE_WEIGHTS_ONLY_LOAD")
    if weights_only and pickle_module is not None:
        raise RuntimeError("load: weights_only uses an unpickler of its own; leave pickle_module out")
    return weights_only


def _load_weights(f: Any, map_location: MAP_LOCATION, is_mapped: bool) -> dict[str, Tensor]:
    if not _formats.is_path(f):
        raise pickle.UnpicklingError("load: save did not write this file; if it is safetensors, pass its path")
    weights = dict(_C.read_weights(os.fsencode(f), is_mapped))
    for weight in weights.values():
        storage = _restore(weight, "cpu", map_location)
        weight.data = storage._elements(weight.dtype).as_strided(weight.shape, weight.stride(), weight.storage_offset())
    return weights


def load(
    f: FileLike,
    map_location: MAP_LOCATION = None,
    pickle_module: Any = None,
    *,
    weights_only: bool | None = None,
    mmap: bool | None = None,
    **pickle_load_args: Any,
) -> Any:
    """Reads what `save` or `torch.save` wrote, or the tensors of a safetensors file.

    By default a file may hold only tensors, plain values, containers and what `add_safe_globals` allows, and none of
    its code is run. With `weights_only=False` it may hold anything, and can run any code.

    `map_location` is a device for all tensors, a dict from saved devices to new ones, or a function of a storage and
    its saved device. With `mmap` the tensors stay in the file until they are used, and writes never reach it.
    """
    weights_only = _loads_only_weights(weights_only, pickle_module)
    if not isinstance(map_location, str | wick.device | dict | None) and not callable(map_location):
        raise TypeError(f"load: map_location is a {type(map_location).__name__}; pass a device, a dict or a function")
    with _formats.open_checkpoint(f, bool(mmap)) as checkpoint:
        if checkpoint is None:
            return _load_weights(f, map_location, bool(mmap))
        if not checkpoint.is_script:
            stream, options = io.BytesIO(checkpoint.pickle), {"encoding": "utf-8", **pickle_load_args}
            unpickler: Any = (
                DataUnpickler(stream, **options)
                if weights_only
                else trusting_unpickler(stream, pickle_module or pickle, **options)
            )
            unpickler.persistent_load = _StorageLoader(checkpoint, map_location)
            return unpickler.load()
    if weights_only:
        raise RuntimeError("load: the file is TorchScript, which weights_only refuses; use wick.jit.load")
    warnings.warn("load: the file is TorchScript, and is passed on to wick.jit.load", stacklevel=2)
    return wick.jit.load(f, map_location)  # type: ignore[arg-type]


def get_unsafe_globals_in_checkpoint(f: FileLike) -> list[str]:
    """The classes and functions that a file names and `weights_only` refuses. Nothing of the file is run."""
    with _formats.open_checkpoint(f) as checkpoint:
        if checkpoint is None:
            return []
        scanner = Scanner(io.BytesIO(checkpoint.pickle))
        scanner.load()
    allowed = AllowList()
    return sorted(f"{module}.{name}" for module, name in scanner.globals if allowed.find(module, name) is None)
