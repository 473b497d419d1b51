"""Activation checkpoints, which trade memory for a second forward pass during backward."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from wick import _C, Tensor
from wick._compile_state import compiling

__all__ = [
    "CheckpointError",
    "checkpoint",
    "checkpoint_sequential",
    "detach_variable",
    "noop_context_fn",
]

Context = contextlib.AbstractContextManager[Any]

#: What a function raises in backward if it does other work when it runs again.
CheckpointError = RuntimeError


def noop_context_fn() -> tuple[Context, Context]:
    """The default `context_fn`: no context for either run."""
    return contextlib.nullcontext(), contextlib.nullcontext()


def detach_variable(inputs: tuple[Any, ...]) -> tuple[Any, ...]:
    """The values, with each tensor replaced by a leaf that shares its memory and its `requires_grad`."""
    return tuple(x.detach().requires_grad_(x.requires_grad) if isinstance(x, Tensor) else x for x in inputs)


def checkpoint(
    function: Callable[..., Any],
    *args: Any,
    use_reentrant: bool | None = None,
    preserve_rng_state: bool = True,
    context_fn: Callable[[], tuple[Context, Context]] = noop_context_fn,
    determinism_check: str = "default",
    debug: bool = False,
    early_stop: bool = True,
    **kwargs: Any,
) -> Any:
    """Returns `function(*args, **kwargs)`, but keeps none of its activations: backward calls it again to get them.

    That call draws the same random numbers, has the same autocast state, and leaves buffers such as a batch norm's as
    they are. `context_fn` gives a context for the first call and one for the second. The other options change nothing,
    since the one implementation does all that either value of `use_reentrant` allows.
    """
    if not _C.is_grad_enabled():
        return function(*args, **kwargs)
    first_context, second_context = context_fn()
    level = compiling.level
    # The tensors are kept apart from the other arguments, as autograd saves any tensor.
    others: dict[int | str, Any] = {**dict(enumerate(args)), **kwargs}  # type: ignore[dict-item]
    keys = [key for key, value in others.items() if type(value) is Tensor]
    inputs = [others.pop(key) for key in keys]
    count, names = len(args), list(kwargs)
    results = []

    def first_run() -> None:
        with first_context:
            results.append(function(*args, **kwargs))

    def second_run(stand_ins: list[Tensor]) -> None:
        values = {**others, **dict(zip(keys, stand_ins, strict=True))}
        with second_context:
            again = functools.partial(function, *(values[i] for i in range(count)), **{n: values[n] for n in names})
            compiling.run(level, again)

    _C.run_checkpointed(inputs, first_run, second_run)
    return results.pop()


def _run_in_turn(functions: Sequence[Callable[[Any], Any]], value: Any) -> Any:
    for function in functions:
        value = function(value)
    return value


def checkpoint_sequential(
    functions: Iterable[Callable[[Any], Any]],
    segments: int,
    input: Any,
    use_reentrant: bool | None = None,
    **kwargs: Any,
) -> Any:
    """Runs a `Sequential`, or a list of functions, in `segments` parts. All but the last are checkpoints."""
    if unknown := kwargs.keys() - {"preserve_rng_state"}:
        raise ValueError(f"checkpoint_sequential: it has no option {', '.join(unknown)}; leave that out")
    layers = list(functions)
    if not 1 <= segments <= len(layers):
        raise ValueError(f"checkpoint_sequential: it got {segments} segments; pass from 1 to {len(layers)}")
    size = len(layers) // segments
    last = size * (segments - 1)
    for start in range(0, last, size):
        input = checkpoint(_run_in_turn, layers[start : start + size], input)
    return _run_in_turn(layers[last:], input)
