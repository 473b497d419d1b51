"""Jacobians, Hessians and their products with vectors, for functions of a tensor or of a tuple of tensors.

Results have the nesting of the function's inputs and outputs. They have a history only with `create_graph`. Where an
output does not depend on an input the derivative is zeros, or with `strict` an error. Everything is computed by
backward passes, so `vectorize` and the strategies change nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import wick
from wick import Tensor
from wick.autograd.grad_mode import enable_grad

__all__ = ["hessian", "hvp", "jacobian", "jvp", "vhp", "vjp"]

Function = Callable[..., Any]
Tensors = tuple[Tensor, ...]


def _like(model: Any, values: Sequence[Any]) -> Any:
    return tuple(values) if isinstance(model, tuple) else values[0]


def _pull_back(outputs: Tensors, inputs: Tensors, seeds: Sequence[Tensor], create_graph: bool) -> list[Tensor | None]:
    """The gradient of each input, or None if it has none. The graph is kept."""
    pairs = [(output, seed) for output, seed in zip(outputs, seeds, strict=True) if output.requires_grad]
    if not pairs:
        return [None] * len(inputs)
    roots, seeds = zip(*pairs, strict=True)
    return list(wick.autograd.grad(roots, inputs, seeds, True, create_graph, allow_unused=True))


class _Call:
    """A function's graph, from inputs of its own to its outputs."""

    def __init__(self, caller: str, func: Function, inputs: Any, create_graph: bool, strict: bool) -> None:
        self.caller, self.create_graph, self.strict = caller, create_graph, strict
        self.arguments = inputs
        self.inputs = tuple(
            x.view_as(x) if create_graph and x.requires_grad else x.detach().requires_grad_()
            for x in self.tensors("input", inputs)
        )
        self.result = func(*self.inputs)
        self.outputs = self.tensors("output", self.result)
        if strict and not all(output.requires_grad for output in self.outputs):
            raise RuntimeError(f"{caller}: an output depends on no input; pass strict=False to get zeros")

    def tensors(self, role: str, values: Any) -> Tensors:
        listed = values if isinstance(values, tuple) else (values,)
        for value in listed:
            if not isinstance(value, Tensor):
                raise TypeError(
                    f"{self.caller}: an {role} is a {type(value).__name__}; use a tensor or a tuple of them"
                )
        return listed

    def vectors(self, v: Any, models: Tensors) -> Tensors:
        """`v`, which must have the shapes of the models, or else the number 1."""
        if v is None:
            if len(models) != 1 or models[0].numel() != 1:
                raise RuntimeError(f"{self.caller}: v may be left out only if it has one element; pass it")
            return (wick.ones_like(models[0]),)
        vectors = self.tensors("element of v", v)
        shapes, wanted = ([list(each.shape) for each in group] for group in (vectors, models))
        if shapes != wanted:
            raise RuntimeError(f"{self.caller}: v has the shapes {shapes}; give it {wanted}")
        return vectors

    def filled(self, derivatives: Sequence[Tensor | None], models: Tensors) -> Tensors:
        if self.strict and any(each is None for each in derivatives):
            raise RuntimeError(f"{self.caller}: an output is independent of an input; pass strict=False to get zeros")
        pairs = zip(derivatives, models, strict=True)
        return tuple(wick.zeros_like(model) if each is None else each for each, model in pairs)

    def finished(self, model: Any, values: Sequence[Tensor]) -> Any:
        return _like(model, [each if self.create_graph else each.detach() for each in values])

    def value(self) -> Any:
        return self.finished(self.result, self.outputs)

    def differentiate(self) -> None:
        """Replaces the output, which must be one number, with its gradient."""
        if isinstance(self.result, tuple) or self.result.numel() != 1:
            raise RuntimeError(f"{self.caller}: the function has several outputs; return one tensor of one element")
        gradients = _pull_back(self.outputs, self.inputs, [wick.ones_like(self.result)], create_graph=True)
        self.outputs = self.filled(gradients, self.inputs)
        self.result = _like(self.arguments, self.outputs)

    def vjp(self, v: Any) -> Any:
        products = _pull_back(self.outputs, self.inputs, self.vectors(v, self.outputs), self.create_graph)
        return self.finished(self.arguments, self.filled(products, self.inputs))

    def jvp(self, v: Any) -> Any:
        # The product of a vector and the Jacobian is linear in the vector, so its own Jacobian is the transpose.
        vectors = self.vectors(v, self.inputs)
        seeds = tuple(wick.zeros_like(y, requires_grad=y.is_floating_point() or y.is_complex()) for y in self.outputs)
        linear = self.filled(_pull_back(self.outputs, self.inputs, seeds, create_graph=True), self.inputs)
        found = iter(_pull_back(linear, tuple(s for s in seeds if s.requires_grad), vectors, self.create_graph))
        products = [next(found) if seed.requires_grad else None for seed in seeds]
        return self.finished(self.result, self.filled(products, self.outputs))

    def jacobian(self) -> Any:
        return _like(self.result, [self.finished(self.arguments, self.jacobians_of(y)) for y in self.outputs])

    def jacobians_of(self, output: Tensor) -> list[Tensor]:
        rows = []
        for index in range(output.numel()):
            seed = output.new_zeros(output.numel())
            seed[index] = 1
            gradients = _pull_back((output,), self.inputs, [seed.view(output.shape)], self.create_graph)
            rows.append(self.filled(gradients, self.inputs))
        return [
            (wick.stack([row[i] for row in rows]) if rows else x.new_zeros(0)).reshape((*output.shape, *x.shape))
            for i, x in enumerate(self.inputs)
        ]


def _check_strategy(caller: str, strategy: str) -> None:
    if strategy not in ("reverse-mode", "forward-mode"):
        raise AssertionError(f"{caller}: the strategy is {strategy!r}; pass 'reverse-mode' or 'forward-mode'")


@enable_grad()
def vjp(func: Function, inputs: Any, v: Any = None, create_graph: bool = False, strict: bool = False) -> Any:
    """The function's value, and the product of `v` and its Jacobian."""
    call = _Call("vjp", func, inputs, create_graph, strict)
    return call.value(), call.vjp(v)


@enable_grad()
def jvp(func: Function, inputs: Any, v: Any = None, create_graph: bool = False, strict: bool = False) -> Any:
    """The function's value, and the product of its Jacobian and `v`."""
    call = _Call("jvp", func, inputs, create_graph, strict)
    return call.value(), call.jvp(v)


@enable_grad()
def jacobian(
    func: Function,
    inputs: Any,
    create_graph: bool = False,
    strict: bool = False,
    vectorize: bool = False,
    strategy: str = "reverse-mode",
) -> Any:
    """For each output and each input, the derivatives, whose sizes are the output's followed by the input's."""
    _check_strategy("jacobian", strategy)
    return _Call("jacobian", func, inputs, create_graph, strict).jacobian()


@enable_grad()
def hessian(
    func: Function,
    inputs: Any,
    create_graph: bool = False,
    strict: bool = False,
    vectorize: bool = False,
    outer_jacobian_strategy: str = "reverse-mode",
) -> Any:
    """For each pair of inputs, the second derivatives of a function that gives one number."""
    _check_strategy("hessian", outer_jacobian_strategy)
    call = _Call("hessian", func, inputs, create_graph, strict)
    call.differentiate()
    return call.jacobian()


@enable_grad()
def vhp(func: Function, inputs: Any, v: Any = None, create_graph: bool = False, strict: bool = False) -> Any:
    """The value of a function that gives one number, and the product of `v` and its Hessian."""
    call = _Call("vhp", func, inputs, create_graph, strict)
    value = call.value()
    call.differentiate()
    return value, call.vjp(v)


@enable_grad()
def hvp(func: Function, inputs: Any, v: Any = None, create_graph: bool = False, strict: bool = False) -> Any:
    """The value of a function that gives one number, and the product of its Hessian and `v`."""
    call = _Call("hvp", func, inputs, create_graph, strict)
    value = call.value()
    call.differentiate()
    return value, call.jvp(v)
