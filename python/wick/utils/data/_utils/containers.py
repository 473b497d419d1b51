"""Rebuilding the containers of a sample around new contents."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable, Mapping, MutableMapping, MutableSequence, Sequence
from typing import Any


def mapping_like(model: Mapping[Any, Any], items: dict[Any, Any]) -> Any:
    """The items in a mapping of the model's type, or in a dict if none can be made."""
    with contextlib.suppress(TypeError):
        if not isinstance(model, MutableMapping):
            return type(model)(items)  # type: ignore[call-arg]
        result = copy.copy(model)
        result.update(items)
        return result
    return items


def sequence_like(model: Sequence[Any], items: list[Any]) -> Any:
    """The items in a sequence of the model's type, or in a list if none can be made. A plain tuple becomes a list."""
    if isinstance(model, tuple):
        return type(model)(*items) if hasattr(model, "_fields") else items
    with contextlib.suppress(TypeError):
        if not isinstance(model, MutableSequence):
            return type(model)(items)  # type: ignore[call-arg]
        result = copy.copy(model)
        for position, item in enumerate(items):
            result[position] = item
        return result
    return items


def map_items(function: Callable[[Any], Any], data: Any) -> Any:
    """Applies a function to the items of a mapping or a sequence. Text and all else is returned as it is."""
    if isinstance(data, Mapping):
        return mapping_like(data, {key: function(data[key]) for key in data})
    if isinstance(data, Sequence) and not isinstance(data, str | bytes):
        return sequence_like(data, [function(item) for item in data])
    return data
