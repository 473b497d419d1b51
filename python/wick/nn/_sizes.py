"""Settings that have a value for each dimension."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeVar

_Value = TypeVar("_Value")


def expand(setting: _Value | Iterable[_Value], dims: int) -> tuple[_Value, ...]:
    """The values as a tuple, in which a single one is repeated `dims` times."""
    return tuple(setting) if isinstance(setting, Iterable) else (setting,) * dims


def spatial_sizes(name: str, output_size: Sequence[int], dims: int, rank: int) -> list[int]:
    """The last `dims` of the sizes that were asked for, which may include those of the batch and the channels."""
    if len(output_size) not in (dims, rank):
        raise ValueError(f"{name}: output_size is {list(output_size)}; give {dims} or {rank} sizes")
    return list(output_size[-dims:])
