"""The kind of compiled call that a thread is in. It does not depend on whether that call's graph is cached."""

from __future__ import annotations

import _thread
import sys
from collections.abc import Callable
from types import CodeType
from typing import Any, TypeVar

T = TypeVar("T")

EAGER, COMPILED, FULLGRAPH = range(3)


class _Compiling(_thread._local):
    level = EAGER

    def run(self, level: int, function: Callable[..., T], *args: Any) -> T:
        outer, self.level = self.level, level
        try:
            return function(*args)
        finally:
            self.level = outer


compiling = _Compiling()
_branches: dict[tuple[CodeType, int], bool] = {}


def _is_branch(code: CodeType, offset: int) -> bool:
    """Whether the instruction chooses a path, other than that of an `assert`."""
    from dis import get_instructions

    first, *following = [each.opname for each in get_instructions(code) if each.offset >= offset][:4]
    is_assert = "LOAD_ASSERTION_ERROR" in following or "LOAD_COMMON_CONSTANT" in following
    # From Python 3.13, the truth is taken before the jump, by an instruction of its own or by a comparison.
    takes_truth = first == "TO_BOOL" or (first == "COMPARE_OP" and "JUMP" in following[0])
    return ("JUMP" in first or takes_truth) and not is_assert


def refuse_branch() -> None:
    """Raises if the program's own code is branching on the tensor whose `__bool__` calls this.

    That is what `fullgraph` forbids in PyTorch too. It allows `item` and masks there, so the C++ library's option,
    which refuses any read of elements, would stop programs that PyTorch runs.
    """
    frame = sys._getframe(2)
    place = frame.f_code, frame.f_lasti
    if place not in _branches:
        _branches[place] = not frame.f_globals.get("__name__", "").startswith("wick.") and _is_branch(*place)
    if _branches[place]:
        raise RuntimeError(
            "compile: a branch on a tensor's value breaks the graph; use where(), or leave out fullgraph"
        )
