"""Function transforms: gradients and Jacobians of plain functions, and `vmap`, which here is a loop.

Arguments and results may be tensors, or tuples, lists and dictionaries of them.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import wick
from wick import Tensor
from wick.nn import Module
from wick.nn.utils import stateless
from wick.utils._pytree import tree_flatten, tree_leaves, tree_map, tree_unflatten

__all__ = [
    "functional_call",
    "grad",
    "grad_and_value",
    "hessian",
    "jacfwd",
    "jacrev",
    "jvp",
    "stack_module_state",
    "vjp",
    "vmap",
]

Function = Callable[..., Any]
Argnums = int | tuple[int, ...]


def functional_call(
    module: Module,
    parameter_and_buffer_dicts: dict[str, Tensor] | Sequence[dict[str, Tensor]],
    args: Any = None,
    kwargs: dict[str, Any] | None = None,
    *,
    tie_weights: bool = True,
    strict: bool = False,
) -> Any:
    """Calls the module with the tensors of one or more dictionaries in the places that their keys name."""
    if isinstance(parameter_and_buffer_dicts, dict):
        tensors = parameter_and_buffer_dicts
    else:
        tensors = {name: tensor for part in parameter_and_buffer_dicts for name, tensor in part.items()}
        if len(tensors) != sum(map(len, parameter_and_buffer_dicts)):
            raise ValueError("functional_call: a name is in several of the dictionaries; give each once")
    return stateless.functional_call(module, tensors, args, kwargs, tie_weights=tie_weights, strict=strict)


def stack_module_state(models: Sequence[Module]) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    """The parameters and the buffers of modules of one class, each stacked along a new first dimension."""
    if len({(type(model), model.training) for model in models}) != 1:
        raise RuntimeError("stack_module_state: pass one or more modules, all of one class and in one mode")

    def stack(*tensors: Tensor) -> Tensor:
        return wick.stack(tensors).detach().requires_grad_(tensors[0].requires_grad)

    states = [(dict(model.named_parameters()), dict(model.named_buffers())) for model in models]
    parameters, buffers = tree_map(stack, *states)
    return parameters, buffers


def _needs_history(results: list[Any]) -> bool:
    """Whether a gradient could flow from the results to a leaf other than the variables of finished transforms."""
    tensors = [result for result in results if isinstance(result, Tensor) and result.requires_grad]
    nodes = [wick.autograd.graph.get_gradient_edge(tensor).node for tensor in tensors]
    seen = set(nodes)
    while nodes:
        node = nodes.pop()
        earlier = {each for each, _ in node.next_functions if each is not None}
        if not earlier and not hasattr(getattr(node, "variable", None), "_is_finished_variable"):
            return True
        nodes += earlier - seen
        seen |= earlier
    return False


def _variable(primal: Any) -> Tensor:
    """An alias to differentiate by, so that other uses of the same tensor count as constants."""
    if not isinstance(primal, Tensor):
        raise ValueError(f"func: cannot differentiate by a {type(primal).__name__}; pass tensors")
    return primal.view_as(primal) if primal.requires_grad else primal.detach().requires_grad_()


def vjp(func: Function, *primals: Any, has_aux: bool = False) -> Any:
    """`func(*primals)`, and a function that multiplies cotangents by its Jacobian. With `has_aux`, the aux follows."""
    with wick.enable_grad():
        variables = tree_map(_variable, primals)
        result = func(*variables)
    if has_aux and not (isinstance(result, tuple) and len(result) == 2):
        raise RuntimeError(f"func: the function returned a {type(result).__name__}; with has_aux, return (output, aux)")
    inputs, input_spec = tree_flatten(variables)
    outputs = tree_leaves(result[0] if has_aux else result)
    for variable in inputs:
        variable._is_finished_variable = True
    # Results have a history only if something outside, such as a weight or an outer transform, needs a gradient.
    is_nested = _needs_history(tree_leaves(result))

    def multiply(cotangents: Any, retain_graph: bool = True, create_graph: bool | None = None) -> Any:
        pairs = [pair for pair in zip(outputs, tree_leaves(cotangents), strict=True) if pair[0].requires_grad]
        if not pairs:
            return tree_map(wick.zeros_like, variables)
        if create_graph is None:
            create_graph = wick.is_grad_enabled() and (is_nested or any(seed.requires_grad for _, seed in pairs))
        roots, seeds = zip(*pairs, strict=True)
        grads = wick.autograd.grad(roots, inputs, seeds, retain_graph or create_graph, create_graph, allow_unused=True)
        dense = [wick.zeros_like(x) if grad is None else grad for x, grad in zip(inputs, grads, strict=True)]
        return tree_unflatten(dense, input_spec)

    if not (is_nested and wick.is_grad_enabled()):
        result = tree_map(lambda leaf: leaf.detach() if isinstance(leaf, Tensor) else leaf, result)
    return (result[0], multiply, result[1]) if has_aux else (result, multiply)


def _vjp_by(argnums: Argnums, has_aux: bool, func: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """`vjp` by the arguments that `argnums` names. For one number, its function gives one gradient and not a tuple."""
    numbers = (argnums,) if isinstance(argnums, int) else argnums
    positions = [number % len(args) for number in numbers if -len(args) <= number < len(args)]
    if not numbers or len(set(positions)) != len(numbers):
        raise RuntimeError(f"func: argnums is {argnums} for {len(args)} arguments; name some of them, each once")

    def of_chosen(*chosen: Any) -> Any:
        replaced = dict(zip(positions, chosen, strict=True))
        return func(*(replaced.get(i, arg) for i, arg in enumerate(args)), **kwargs)

    output, multiply, *aux = vjp(of_chosen, *(args[i] for i in positions), has_aux=has_aux)
    return output, (lambda seed: multiply(seed)[0]) if isinstance(argnums, int) else multiply, aux


def grad_and_value(func: Function, argnums: Argnums = 0, has_aux: bool = False) -> Function:
    """A function that gives the gradient of the scalar `func` by the arguments `argnums`, and what `func` returns."""

    @functools.wraps(func)
    def transformed(*args: Any, **kwargs: Any) -> Any:
        value, multiply, aux = _vjp_by(argnums, has_aux, func, args, kwargs)
        if not isinstance(value, Tensor) or value.dim() != 0:
            found = list(value.shape) if isinstance(value, Tensor) else type(value).__name__
            raise RuntimeError(f"grad: the function returned {found}; return a scalar tensor, or use vjp or jacrev")
        return multiply(wick.ones_like(value)), (value, *aux) if has_aux else value

    return transformed


def grad(func: Function, argnums: Argnums = 0, has_aux: bool = False) -> Function:
    """A function that gives the gradient of the scalar `func`. With `has_aux`, `func` and it return the aux second."""
    with_value = grad_and_value(func, argnums, has_aux)

    @functools.wraps(func)
    def transformed(*args: Any, **kwargs: Any) -> Any:
        gradient, value = with_value(*args, **kwargs)
        return (gradient, value[1]) if has_aux else gradient

    return transformed


def jacrev(func: Function, argnums: Argnums = 0, *, has_aux: bool = False, chunk_size: int | None = None) -> Function:
    """A function that gives the Jacobian of `func`, one row at a time."""

    @functools.wraps(func)
    def transformed(*args: Any, **kwargs: Any) -> Any:
        result, multiply, aux = _vjp_by(argnums, has_aux, func, args, kwargs)
        outputs, spec = tree_flatten(result)

        def block(index: int, output: Tensor) -> Any:
            def row(element: int) -> Any:
                seeds = [each.new_zeros(each.shape) for each in outputs]
                seeds[index].view(-1)[element : element + 1] = 1
                return multiply(seeds)

            def joined(*parts: Tensor) -> Tensor:
                return wick.stack(parts)[: output.numel()].reshape((*output.shape, *parts[0].shape))

            # An empty output needs one row too, for the shapes.
            return tree_map(joined, *map(row, range(max(output.numel(), 1))))

        jacobian = tree_unflatten([block(*each) for each in enumerate(outputs)], spec)
        return (jacobian, *aux) if has_aux else jacobian

    return transformed


def jacfwd(func: Function, argnums: Argnums = 0, has_aux: bool = False, *, randomness: str = "error") -> Function:
    """The same as `jacrev`, as Wick has no forward mode. It calls `func` once, so `randomness` is never "different"."""
    if randomness == "different":
        raise NotImplementedError("jacfwd: all columns come from one call; pass randomness='same'")
    return jacrev(func, argnums, has_aux=has_aux)


def hessian(func: Function, argnums: Argnums = 0) -> Function:
    """A function that gives the second derivatives of `func`."""
    return jacrev(jacrev(func, argnums), argnums)


def jvp(func: Function, primals: tuple[Any, ...], tangents: tuple[Any, ...], *, has_aux: bool = False) -> Any:
    """`func(*primals)`, and its Jacobian times the tangents. That is the transpose of the linear map of `vjp`."""
    output, multiply, *aux = vjp(func, *primals, has_aux=has_aux)
    _, transposed = vjp(multiply, tree_map(wick.zeros_like, output))
    return output, *transposed(tangents), *aux


def _spread(dims: Any, tree: Any) -> list[int | None]:
    """A dimension for each leaf of the tree, of which `dims` has the upper levels."""
    if dims is None or isinstance(dims, int):
        return [dims] * len(tree_leaves(tree))
    if not isinstance(tree, dict | tuple | list) or len(dims) != len(tree):
        raise ValueError(f"vmap: the dimensions {dims} do not have the structure of the values; give one for each")
    pairs = ((dims[key], tree[key]) for key in (tree if isinstance(tree, dict) else range(len(tree))))
    return [dim for pair in pairs for dim in _spread(*pair)]


def _batch_size(leaves: list[Any], dims: list[int | None]) -> int:
    sizes = set()
    for leaf, dim in zip(leaves, dims, strict=True):
        if dim is None:
            continue
        if not isinstance(leaf, Tensor) or not -leaf.dim() <= dim < leaf.dim():
            found = list(leaf.shape) if isinstance(leaf, Tensor) else type(leaf).__name__
            raise ValueError(f"vmap: an argument {found} has no dimension {dim}; give it None in in_dims")
        sizes.add(leaf.size(dim))
    if len(sizes) != 1 or 0 in sizes:
        raise ValueError(f"vmap: the mapped dimensions have the sizes {sorted(sizes)}; give them one that is not 0")
    return sizes.pop()


def vmap(
    func: Function, in_dims: Any = 0, out_dims: Any = 0, randomness: str = "error", *, chunk_size: int | None = None
) -> Function:
    """A function that calls `func` on each slice along `in_dims`, and stacks the results along `out_dims`.

    The calls draw random numbers that are "different" or the "same"; by default drawing any is an "error".
    """
    if randomness not in ("error", "different", "same"):
        raise RuntimeError(f"vmap: randomness is '{randomness}'; use 'error', 'different' or 'same'")

    @functools.wraps(func)
    def mapped(*args: Any, **kwargs: Any) -> Any:
        leaves, spec = tree_flatten(args)
        dims = _spread(in_dims, args)
        size = _batch_size(leaves, dims)
        state = wick.get_rng_state()
        results = []
        for i in range(size):
            if randomness == "same":
                wick.set_rng_state(state)
            slices = [leaf if dim is None else leaf.select(dim, i) for leaf, dim in zip(leaves, dims, strict=True)]
            results.append(func(*tree_unflatten(slices, spec), **kwargs))
        if randomness == "error" and not wick.get_rng_state().equal(state):
            raise RuntimeError("vmap: the function drew random numbers; pass randomness='different' or 'same'")
        is_single = isinstance(results[0], Tensor) and isinstance(out_dims, tuple)
        stack_dims = _spread(out_dims, (results[0],) if is_single else results[0])
        columns = zip(stack_dims, zip(*map(tree_leaves, results), strict=True), strict=True)
        stacked = [parts[0] if dim is None else wick.stack(parts, dim) for dim, parts in columns]
        return tree_unflatten(stacked, tree_flatten(results[0])[1])

    return mapped
