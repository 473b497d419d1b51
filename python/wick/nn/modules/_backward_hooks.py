"""Puts a module's backward hooks into the graph, as identity functions on its inputs and on its outputs."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import wick
from wick import Tensor
from wick.autograd import Function
from wick.nn.modules._hooks import Hook
from wick.utils._pytree import tree_leaves

Gradients = tuple[Tensor | None, ...]


class BackwardHookFunction(Function):
    """The identity, whose gradients pass through `on_backward`."""

    @staticmethod
    def forward(ctx: Any, on_backward: Callable[[Gradients], Gradients], *tensors: Tensor) -> Any:
        ctx.set_materialize_grads(False)
        ctx.on_backward = on_backward
        return tensors

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor | None) -> Gradients:
        return None, *ctx.on_backward(gradients)


def _watch(values: Sequence[Any], on_backward: Callable[[Gradients], Gradients]) -> list[Any] | None:
    """The values, with those that need a gradient passed through the identity, or None if none does.

    `on_backward` gets and returns one gradient for each value, which is None for the others.
    """
    count = len(values)
    positions = [i for i, value in enumerate(values) if isinstance(value, Tensor) and value.requires_grad]
    if not positions or not wick.is_grad_enabled():
        return None

    def at_all_positions(gradients: Gradients) -> Gradients:
        known = dict(zip(positions, gradients, strict=True))
        results = on_backward(tuple(known.get(i) for i in range(count)))
        return tuple(results[i] for i in positions)

    outputs = BackwardHookFunction.apply(at_all_positions, *(values[i] for i in positions))
    watched = dict(zip(positions, outputs, strict=True))
    return [watched.get(i, value) for i, value in enumerate(values)]


def _last_node(output: Any) -> Any:
    """The node that made the first tensor of an output."""
    return next((leaf.grad_fn for leaf in tree_leaves(output) if isinstance(leaf, Tensor)), None)


class BackwardHooks:
    """The backward hooks of one call of a module."""

    def __init__(self, module: object, pre_hooks: list[Hook], hooks: list[Hook], legacy_hooks: list[Hook]) -> None:
        self.module = module
        self.pre_hooks = pre_hooks
        self.hooks = hooks
        self.legacy_hooks = legacy_hooks
        self.grad_output: Gradients | None = None

    def watch_inputs(self, args: tuple[Any, ...]) -> tuple[Any, ...]:
        """The arguments to call `forward` with."""
        watched = _watch(args, self._at_inputs) if self.hooks else None
        self.input_count = len(args)
        self.watches_inputs = watched is not None
        return args if watched is None else tuple(watched)

    def watch_outputs(self, output: Any) -> Any:
        """The result to give the caller."""
        if self.legacy_hooks and (node := _last_node(output)) is not None:
            for hook in self.legacy_hooks:
                node.register_hook(functools.partial(hook, self.module))
        if not self.hooks and not self.pre_hooks:
            return output
        is_tuple = isinstance(output, tuple)
        watched = _watch(output if is_tuple else (output,), self._at_outputs)
        if watched is None:
            return output
        if not is_tuple:
            return watched[0]
        return type(output)(*watched) if hasattr(output, "_fields") else type(output)(watched)

    def _at_outputs(self, grad_output: Gradients) -> Gradients:
        grad_output = self._run(self.pre_hooks, grad_output)
        if self.watches_inputs:
            self.grad_output = grad_output
        elif any(grad is not None for grad in self._run(self.hooks, (None,) * self.input_count, grad_output)):
            raise RuntimeError(
                f"{type(self.module).__name__}: a backward hook gave a gradient, but no input needs one; return None"
            )
        return grad_output

    def _at_inputs(self, grad_input: Gradients) -> Gradients:
        grad_output, self.grad_output = self.grad_output, None
        # A second derivative can reach the inputs without passing the outputs.
        return grad_input if grad_output is None else self._run(self.hooks, grad_input, grad_output)

    def _run(self, hooks: list[Hook], gradients: Gradients, *others: Gradients) -> Gradients:
        for hook in hooks:
            result = hook(self.module, gradients, *others)
            if result is None:
                continue
            if isinstance(result, Tensor) or len(result) != len(gradients):
                raise RuntimeError(
                    f"{type(self.module).__name__}: a backward hook got {len(gradients)} gradients; "
                    "return None or a tuple of as many"
                )
            gradients = tuple(result)
        return gradients
