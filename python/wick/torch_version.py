"""The version that Wick reports when it stands in for PyTorch."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any


def _order(version: object) -> tuple[list[int], int] | None:
    """The release's numbers, then -1 for a prerelease or 1 for any other suffix. None if it is no version."""
    text = ".".join(map(str, version)) if isinstance(version, tuple) else str(version).removeprefix("v")
    suffix = text.lstrip("0123456789.")
    numbers = [int(part) for part in text.removesuffix(suffix).split(".") if part]
    if not numbers:
        return None
    while numbers and not numbers[-1]:
        numbers.pop()
    return numbers, -1 if suffix.startswith(("a", "b", "rc", "dev")) else bool(suffix)


def _comparison(name: str) -> Callable[[Any, object], bool]:
    def compare(self: TorchVersion, other: object) -> Any:
        ours, theirs = _order(self), _order(other)
        return getattr(operator, name)(ours, theirs) if ours and theirs else getattr(str, name)(self, other)

    return compare


class TorchVersion(str):
    """A string that compares as a version does, with a string, a tuple of numbers or a `packaging` version."""

    __slots__ = ()
    __hash__ = str.__hash__
    __eq__ = _comparison("__eq__")
    __ne__ = _comparison("__ne__")
    __lt__ = _comparison("__lt__")
    __le__ = _comparison("__le__")
    __gt__ = _comparison("__gt__")
    __ge__ = _comparison("__ge__")


# The release of PyTorch whose API Wick follows.
__version__ = TorchVersion("2.14.1")
