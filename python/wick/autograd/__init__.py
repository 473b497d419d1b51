"""Automatic differentiation: backward passes, the modes that control recording, and custom functions."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import wick
from wick import _C, Tensor
from wick._lazy import lazy_attributes
from wick.autograd import function, functional, grad_mode, graph
from wick.autograd.anomaly_mode import detect_anomaly, set_detect_anomaly
from wick.autograd.function import Function
from wick.autograd.grad_mode import enable_grad, inference_mode, no_grad, set_grad_enabled, set_multithreading_enabled
from wick.autograd.gradcheck import gradcheck, gradgradcheck
from wick.autograd.variable import Variable

if TYPE_CHECKING:
    from wick.autograd import profiler as profiler

__all__ = [
    "Function",
    "Variable",
    "backward",
    "detect_anomaly",
    "enable_grad",
    "function",
    "functional",
    "grad",
    "grad_mode",
    "gradcheck",
    "gradgradcheck",
    "graph",
    "inference_mode",
    "no_grad",
    "set_detect_anomaly",
    "set_grad_enabled",
    "set_multithreading_enabled",
]

Tensors = Tensor | Iterable[Tensor] | Mapping[str, Tensor]
Gradients = Tensor | Iterable[Tensor | None] | None

__getattr__ = lazy_attributes(globals())


def _listed(caller: str, role: str, values: Any, allows_none: bool = False) -> list[Any]:
    if isinstance(values, Tensor):
        return [values]
    if values is None and allows_none:
        return []
    listed = list(values.values() if isinstance(values, Mapping) else values)
    for value in listed:
        if not isinstance(value, Tensor) and not (allows_none and value is None):
            raise TypeError(f"{caller}: one of the {role} is a {type(value).__name__}; pass tensors")
    return listed


def backward(
    tensors: Tensors,
    grad_tensors: Gradients = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    grad_variables: Gradients = None,
    inputs: Tensors | None = None,
) -> None:
    """Adds the summed gradients of `tensors` to the `grad` of each leaf, or of each of `inputs`.

    What the graph saved is freed unless `retain_graph`, which defaults to `create_graph`. With `create_graph` the
    gradients can be differentiated in turn.
    """
    if grad_variables is not None:
        if grad_tensors is not None:
            raise RuntimeError("backward: it got both grad_tensors and grad_variables; pass only grad_tensors")
        warnings.warn("backward: grad_variables is an old name; pass grad_tensors", FutureWarning, stacklevel=2)
        grad_tensors = grad_variables
    targets = [] if inputs is None else _listed("backward", "inputs", inputs)
    if inputs is not None and not targets:
        raise RuntimeError("backward: inputs is empty; leave it out to reach every leaf")
    _C.backward(
        _listed("backward", "tensors", tensors),
        _listed("backward", "gradients", grad_tensors, allows_none=True),
        bool(create_graph if retain_graph is None else retain_graph),
        bool(create_graph),
        targets,
    )


def grad(
    outputs: Tensors,
    inputs: Tensors,
    grad_outputs: Gradients = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool | None = None,
    is_grads_batched: bool = False,
    materialize_grads: bool = False,
) -> Any:
    """The summed gradients of `outputs` with respect to each of `inputs`: a tuple, or a dict if `inputs` is one.

    It changes no `grad`. An input that the outputs do not depend on is an error, unless `allow_unused` makes its
    gradient None or `materialize_grads` makes it zeros. With `is_grads_batched`, `grad_outputs` and the results have
    one more dimension, in front, and each index of it takes a pass of its own.
    """
    if materialize_grads and allow_unused is False:
        raise ValueError("grad: materialize_grads is for unused inputs, but allow_unused is False; leave that out")
    roots, targets = _listed("grad", "outputs", outputs), _listed("grad", "inputs", inputs)
    seeds = _listed("grad", "grad_outputs", grad_outputs, allows_none=True)
    retains = bool(create_graph if retain_graph is None else retain_graph)

    def run(seeds: list[Any], retains: bool) -> list[Any]:
        found = _C.grad(roots, targets, seeds, retains, bool(create_graph), bool(allow_unused or materialize_grads))
        return [
            wick.zeros_like(target, requires_grad=bool(create_graph)) if each is None and materialize_grads else each
            for each, target in zip(found, targets, strict=True)
        ]

    if is_grads_batched:
        if not seeds or any(seed is None or seed.dim() == 0 or len(seed) != len(seeds[0]) for seed in seeds):
            raise RuntimeError("grad: is_grads_batched needs grad_outputs; give them all one size in dimension 0")
        count = len(seeds[0])
        rows = [run([seed[i] for seed in seeds], retains or i < count - 1) for i in range(count)]
        with set_grad_enabled(bool(create_graph)):
            found = [None if column[0] is None else wick.stack(column) for column in zip(*rows, strict=True)]
    else:
        found = run(seeds, retains)
    return dict(zip(inputs, found, strict=True)) if isinstance(inputs, Mapping) else tuple(found)
