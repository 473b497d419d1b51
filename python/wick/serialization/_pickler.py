"""Writes the pickle of a checkpoint, and collects the storages that it names."""

from __future__ import annotations

import io
import pickle
import types
from typing import Any

import wick
from wick import Tensor
from wick.serialization._names import torch_name
from wick.storage import STORAGE_CLASSES, TypedStorage, UntypedStorage


def _get_layout(name: str) -> wick.layout:
    layout = vars(wick).get(name.removeprefix("torch."))
    if not isinstance(layout, wick.layout):
        raise NotImplementedError(f"load: Wick has no layout {name}; in PyTorch, save a dense tensor instead")
    return layout


_get_layout.__module__ = "wick.serialization"


class _TorchPickling:
    """What a pickler needs in order to write PyTorch's format."""

    is_zip: bool
    # The elements of each storage, by its key in the file.
    records: dict[str, Tensor]
    _keys: dict[int, str]

    def persistent_id(self, obj: object) -> tuple[Any, ...] | None:
        if not isinstance(obj, TypedStorage | UntypedStorage):
            return None
        elements = obj._elements()
        if elements.is_meta:
            raise RuntimeError("save: a storage on the meta device has no elements; save its tensors instead")
        key = self._keys.setdefault(obj._cdata, str(len(self._keys)))
        first = self.records.setdefault(key, elements)
        if first.dtype != elements.dtype and obj.nbytes() > 0:
            raise RuntimeError(f"save: one storage is viewed as {first.dtype} and as {elements.dtype}; clone one view")
        kind = STORAGE_CLASSES[obj.dtype] if isinstance(obj, TypedStorage) else UntypedStorage
        identity = ("storage", kind, key, str(obj.device), elements.numel())
        return identity if self.is_zip else (*identity, None)

    def save(self: Any, obj: object, save_persistent_id: bool = True) -> None:
        name = None
        if isinstance(obj, wick.dtype | wick.memory_format) or (callable(obj) and not isinstance(obj, Tensor)):
            name = None if id(obj) in self.memo or isinstance(obj, types.MethodType) else torch_name(obj)
        if name is not None:
            self.write(pickle.GLOBAL + "{}\n{}\n".format(*name).encode())
            self.memoize(obj)
        elif isinstance(obj, wick.layout):
            self.save_reduce(_get_layout, (str(obj),))
        else:
            super().save(obj, save_persistent_id)  # type: ignore[misc]


def dump(obj: object, pickle_module: Any, protocol: int, is_zip: bool) -> tuple[bytes, dict[str, Tensor]]:
    """The pickle of an object, and the elements of its storages by their keys."""
    # The pickler that is written in C cannot give a global another name than its own.
    base = pickle._Pickler if pickle_module is pickle else pickle_module.Pickler
    stream = io.BytesIO()
    pickler = type("Pickler", (_TorchPickling, base), {})(stream, protocol=protocol)
    pickler.is_zip, pickler.records, pickler._keys = is_zip, {}, {}
    pickler.dump(obj)
    return stream.getvalue(), pickler.records
