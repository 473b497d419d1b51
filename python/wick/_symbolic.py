"""What models call so that PyTorch can trace their sizes and their checks. In Wick those are plain values."""

from __future__ import annotations

import operator
from collections.abc import Callable

sym_float = float
sym_int = int
sym_max = max
sym_min = min
sym_not = operator.not_


def _assert(condition: object, message: str) -> None:
    """An `assert` statement that `python -O` does not remove."""
    if not condition:
        raise AssertionError(message)


def _check(cond: object, message: Callable[[], object] | None = None) -> None:
    """Raises RuntimeError, with what `message` returns, unless the condition holds."""
    if not cond:
        raise RuntimeError("_check: a condition does not hold; check the inputs" if message is None else message())
