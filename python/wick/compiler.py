"""What a program can ask of `compile`, or tell it.

Wick runs the Python code in every call and traces only kernels, so the hints that PyTorch's tracer needs do nothing.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from wick._compile import BACKENDS, Graphs, Runner, compile
from wick._compile_state import EAGER, compiling
from wick.autograd.grad_mode import _Setting

__all__ = [
    "allow_in_graph",
    "assume_constant_result",
    "compile",
    "cudagraph_mark_step_begin",
    "disable",
    "is_compiling",
    "is_dynamo_compiling",
    "is_exporting",
    "list_backends",
    "nested_compile_region",
    "reset",
    "set_stance",
]

T = TypeVar("T")

_STANCES = ("default", "force_eager", "eager_on_recompile", "eager_then_compile", "aot_eager_then_compile")


def is_compiling() -> bool:
    """Whether this thread is in a call of a compiled function."""
    return compiling.level != EAGER


is_dynamo_compiling = is_compiling


def is_exporting() -> bool:
    """False: Wick loads exported models, but makes none."""
    return False


def disable(fn: Any = None, recursive: bool = True, *, reason: str | None = None) -> Any:
    """Decorates a function or a module so that its kernels run one by one, even within a compiled call.

    That always includes those of the functions that it calls.
    """
    decorate = functools.partial(Runner().wrap, "compiler.disable")
    return decorate if fn is None else decorate(fn)


def reset() -> None:
    """Drops the cached graphs and the counts of all compiled functions."""
    for graphs in list(Graphs.living):
        graphs.reset()


def list_backends(exclude_tags: object = ("debug", "experimental")) -> list[str]:
    """The names that `compile` takes as `backend`."""
    return sorted(BACKENDS)


class set_stance(_Setting):
    """With "force_eager", makes compiled functions run eagerly from now on, or within a context or a decorated call.

    Any other stance compiles as usual, since Wick itself runs a call eagerly when a new graph would not pay.
    """

    def __init__(self, stance: str = "default", *, skip_guard_eval_unsafe: bool = False) -> None:
        if stance not in _STANCES:
            raise RuntimeError(f"set_stance: Wick has no stance {stance!r}; pass one of {', '.join(_STANCES)}")
        super().__init__(stance)

    def _exchange(self, mode: str) -> str:
        previous, Graphs.stance = Graphs.stance, mode
        return previous


def allow_in_graph(fn: T) -> T:
    """Returns its argument, since a compiled function may call anything."""
    return fn


assume_constant_result = allow_in_graph


def nested_compile_region(fn: Callable[..., Any] | None = None, **options: Any) -> Any:
    """A decorator that changes nothing."""
    return allow_in_graph if fn is None else fn


def cudagraph_mark_step_begin() -> None:
    """Does nothing, since a later call never overwrites an earlier result."""
