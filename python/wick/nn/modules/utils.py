"""What libraries import from this path of PyTorch's."""

from __future__ import annotations

from collections.abc import Callable, MutableMapping, Sequence
from typing import Any

from wick.nn._sizes import expand

__all__ = ["consume_prefix_in_state_dict_if_present"]


def _ntuple(n: int, name: str = "parse") -> Callable[[Any], tuple[Any, ...]]:
    """A function that repeats a single value `n` times, and makes a tuple of several."""

    def parse(x: Any) -> tuple[Any, ...]:
        return expand(x, n)

    parse.__name__ = name
    return parse


_single = _ntuple(1, "_single")
_pair = _ntuple(2, "_pair")
_triple = _ntuple(3, "_triple")
_quadruple = _ntuple(4, "_quadruple")


def _reverse_repeat_tuple(t: Sequence[int], n: int) -> tuple[int, ...]:
    """The values from last to first, each `n` times."""
    return tuple(value for value in reversed(t) for _ in range(n))


def consume_prefix_in_state_dict_if_present(state_dict: MutableMapping[str, Any], prefix: str) -> None:
    """Strips a prefix, such as `DataParallel`'s 'module.', from the keys of a state dict and of its metadata."""
    for key in [key for key in state_dict if key.startswith(prefix)]:
        state_dict[key.removeprefix(prefix)] = state_dict.pop(key)
    metadata = getattr(state_dict, "_metadata", {})
    # The metadata's keys are the names of modules, without the last dot.
    for name in [name for name in metadata if name and f"{name}.".startswith(prefix)]:
        metadata[name[len(prefix) :]] = metadata.pop(name)
