"""The handle that every `register_*_hook` method returns."""

from __future__ import annotations

import weakref
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, TypeVar

__all__ = ["RemovableHandle", "unserializable_hook"]

Hook = TypeVar("Hook", bound=Callable[..., Any])


class RemovableHandle:
    """Removes the entry `id` from a dictionary of hooks, and from those in `extra_dict`.

    The handle does not keep the dictionaries alive, so they must allow weak references, as an `OrderedDict` does.
    """

    next_id = 0

    def __init__(self, hooks_dict: Any, *, extra_dict: Any = None) -> None:
        # A dictionary that was unpickled holds the ids of another process.
        while RemovableHandle.next_id in hooks_dict:
            RemovableHandle.next_id += 1
        extras = [extra_dict] if isinstance(extra_dict, dict) else extra_dict or ()
        self.__setstate__((hooks_dict, RemovableHandle.next_id, extras))

    def remove(self) -> None:
        """Removes the hook, if it is still there."""
        for reference in (self.hooks_dict_ref, *self.extra_dict_ref):
            if (hooks := reference()) is not None:
                hooks.pop(self.id, None)

    def __getstate__(self) -> tuple[Any, ...]:
        return self.hooks_dict_ref(), self.id, tuple(reference() for reference in self.extra_dict_ref)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        dicts = (state[0], *(state[2] if len(state) > 2 else ()))
        references: list[Callable[[], Any]] = [
            weakref.ref(OrderedDict() if hooks is None else hooks) for hooks in dicts
        ]
        self.hooks_dict_ref, self.extra_dict_ref = references[0], tuple(references[1:])
        self.id: int = state[1]
        RemovableHandle.next_id = max(RemovableHandle.next_id, self.id + 1)

    def __enter__(self) -> RemovableHandle:
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()


def _add_hook(
    hooks: OrderedDict[int, Any], hook: Any, prepend: bool = False, *flags: tuple[OrderedDict[int, bool], bool]
) -> RemovableHandle:
    """Puts `hook` last or first in `hooks`, and its id in each dictionary of `flags` whose flag is set."""
    marked = [ids for ids, is_set in flags if is_set]
    handle = RemovableHandle(hooks, extra_dict=marked)
    hooks[handle.id] = hook
    if prepend:
        hooks.move_to_end(handle.id, last=False)
    for ids in marked:
        ids[handle.id] = True
    return handle


def unserializable_hook(f: Hook) -> Hook:
    """Marks a tensor's hook as one that is meant to be left out when the tensor is saved."""
    vars(f)["__torch_unserializable__"] = True
    return f
