"""The older names of `wick.compiler`, under the name of PyTorch's tracer."""

from __future__ import annotations

from typing import Any

from wick._compile import compile
from wick._dynamo import config, eval_frame
from wick._dynamo.eval_frame import OptimizedModule
from wick.compiler import allow_in_graph, assume_constant_result, disable, is_compiling, list_backends, reset

__all__ = [
    "OptimizedModule",
    "allow_in_graph",
    "assume_constant_result",
    "config",
    "disable",
    "eval_frame",
    "graph_break",
    "is_compiling",
    "is_dynamo_supported",
    "list_backends",
    "mark_dynamic",
    "mark_static",
    "mark_static_address",
    "maybe_mark_dynamic",
    "optimize",
    "reset",
]


def optimize(backend: str = "inductor", *, nopython: bool = False, **settings: Any) -> Any:
    """`compile` as a decorator, with `nopython` for `fullgraph`."""
    return compile(backend=backend, fullgraph=nopython, **settings)


@disable
def graph_break(msg: str = "") -> None:
    """Runs the kernels that have been deferred so far, as a graph of their own."""


def is_dynamo_supported() -> bool:
    """True, since `compile` needs nothing that a machine could lack."""
    return True


def mark_dynamic(t: object, *args: Any, **kwargs: Any) -> None:
    """Does nothing, since Wick finds out by itself which sizes and addresses change."""


maybe_mark_dynamic = mark_static = mark_static_address = mark_dynamic
