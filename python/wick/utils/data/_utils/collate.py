"""Turning a list of samples into a batch of tensors."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import wick
from wick import Tensor
from wick.utils.data._utils.containers import map_items, mapping_like, sequence_like

CollateMap = dict[type | tuple[type, ...], Callable[..., Any]]

default_collate_err_msg_format = (
    "default_collate: batch must contain tensors, numpy arrays, numbers, dicts or lists, but has {}; pass a collate_fn"
)

# NumPy's kinds of element that are not numbers: bytes, text and objects.
_OTHER_KINDS = "SUO"


def _is_from_numpy(data: object) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(data, numpy.ndarray | numpy.number | numpy.bool_)


def default_convert(data: Any) -> Any:
    """Turns the NumPy arrays and numbers of one sample into tensors."""
    if _is_from_numpy(data):
        return data if data.dtype.kind in _OTHER_KINDS else wick.as_tensor(data)
    return map_items(default_convert, data)


def collate_tensor_fn(batch: Sequence[Tensor], *, collate_fn_map: CollateMap | None = None) -> Tensor:
    """Stacks tensors."""
    return wick.stack(list(batch))


def collate_numpy_array_fn(batch: Sequence[Any], *, collate_fn_map: CollateMap | None = None) -> Any:
    """Stacks NumPy's arrays, as tensors."""
    if batch[0].dtype.kind in _OTHER_KINDS:
        raise TypeError(default_collate_err_msg_format.format(batch[0].dtype))
    return collate([wick.as_tensor(array) for array in batch], collate_fn_map=collate_fn_map)


def collate_numpy_scalar_fn(batch: Sequence[Any], *, collate_fn_map: CollateMap | None = None) -> Tensor:
    """A vector of NumPy's numbers, in their own dtype."""
    return wick.as_tensor(batch)


def collate_float_fn(batch: Sequence[float], *, collate_fn_map: CollateMap | None = None) -> Tensor:
    """A vector of float64."""
    return wick.tensor(batch, dtype=wick.float64)


def collate_int_fn(batch: Sequence[int], *, collate_fn_map: CollateMap | None = None) -> Tensor:
    """A vector of integers or bools."""
    return wick.tensor(batch)


def collate_str_fn(batch: Sequence[Any], *, collate_fn_map: CollateMap | None = None) -> Sequence[Any]:
    """Leaves text as it is."""
    return batch


# How `default_collate` treats each type. A program may add its own.
default_collate_fn_map: CollateMap = {
    Tensor: collate_tensor_fn,
    float: collate_float_fn,
    int: collate_int_fn,
    str: collate_str_fn,
    bytes: collate_str_fn,
}


def _function_for(sample: Any, functions: CollateMap) -> Callable[..., Any] | None:
    found = functions.get(type(sample)) or next(
        (functions[kind] for kind in functions if isinstance(sample, kind)), None
    )
    # NumPy's types are not in the map, since NumPy may not be installed.
    if found is None and functions.get(Tensor) and _is_from_numpy(sample):
        return collate_numpy_array_fn if isinstance(sample, sys.modules["numpy"].ndarray) else collate_numpy_scalar_fn
    return found


def collate(batch: Sequence[Any], *, collate_fn_map: CollateMap | None = None) -> Any:
    """Combines samples with the function that the map has for their type, or else field by field."""
    first = batch[0]
    function = _function_for(first, collate_fn_map or {})
    if function is not None:
        return function(batch, collate_fn_map=collate_fn_map)
    if isinstance(first, Mapping):
        fields = {key: collate([sample[key] for sample in batch], collate_fn_map=collate_fn_map) for key in first}
        return mapping_like(first, fields)
    if not isinstance(first, Sequence) or isinstance(first, str):
        raise TypeError(default_collate_err_msg_format.format(type(first)))
    if len(lengths := set(map(len, batch))) > 1:
        raise RuntimeError(
            f"default_collate: the samples should be of equal size, but have {sorted(lengths)} items; "
            "pad them in a collate_fn"
        )
    return sequence_like(first, [collate(field, collate_fn_map=collate_fn_map) for field in zip(*batch, strict=True)])


def default_collate(batch: Sequence[Any]) -> Any:
    """Makes one sample-shaped structure, in which each tensor, array or number has a new first dimension."""
    return collate(batch, collate_fn_map=default_collate_fn_map)
