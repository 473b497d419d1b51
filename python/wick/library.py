"""Operators written in Python, which `wick.ops` then has by name."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial, update_wrapper
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

import wick
from wick import ops
from wick.autograd import Function

__all__ = ["CustomOpDef", "custom_op", "register_autograd"]


class CustomOpDef:
    """A function that autograd does not look into. Its derivative is what `register_autograd` gives."""

    def __init__(self, name: str, fn: Callable[..., Any]) -> None:
        from inspect import signature

        update_wrapper(self, fn)
        self.default = self
        self._name, self._fn, self._signature = name, fn, signature(fn)
        self.register_autograd(self._no_derivative)

    def _no_derivative(self, ctx: object, *gradients: object) -> None:
        raise RuntimeError(f"{self._name}: backward needs its derivative; give one with register_autograd")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        for argument in bound.args:
            is_list = isinstance(argument, (list, tuple))
            if is_list and wick.is_grad_enabled() and any(getattr(each, "requires_grad", False) for each in argument):
                raise NotImplementedError(f"{self._name}: Wick lacks gradients for a list of tensors; pass each alone")
        return self._function.apply(*bound.args, bound.kwargs)

    def register_autograd(
        self, backward: Callable[..., Any], /, *, setup_context: Callable[..., None] | None = None
    ) -> None:
        """Gives the derivative, as the two functions of an `autograd.Function` do."""

        def run_forward(ctx: Any, *arguments: Any) -> Any:
            *inputs, keywords = arguments
            output = self._fn(*inputs, **keywords)
            if setup_context and any(ctx.needs_input_grad):
                extra = {"keyword_only_inputs": keywords} if keywords else {}
                setup_context(ctx=ctx, inputs=tuple(inputs), output=output, **extra)
            return output

        def run_backward(ctx: Any, *gradients: Any) -> tuple[Any, ...]:
            results = backward(ctx, *gradients)
            return *(results if isinstance(results, tuple) else [results]), None

        methods = {"forward": staticmethod(run_forward), "backward": staticmethod(run_backward)}
        self._function: Any = type(self._name.replace("::", "_"), (Function,), methods)

    def register_fake(self, fn: Callable[..., Any], /) -> Callable[..., Any]:
        """Does nothing, since `compile` learns sizes by running the operator itself."""
        return fn


def custom_op(
    name: str,
    fn: Callable[..., Any] | None = None,
    /,
    *,
    mutates_args: str | Iterable[str],
    device_types: object = None,
    schema: str | None = None,
    tags: object = None,
) -> Any:
    """Makes `fn`, or the function that this decorates, the operator "namespace::name". The keywords are not needed."""
    if fn is None:
        return partial(custom_op, name, mutates_args=mutates_args)
    namespace, _, member = name.partition("::")
    if not member:
        raise ValueError(f"custom_op: {name!r} has no namespace; write 'namespace::name'")
    operator = CustomOpDef(name, fn)
    setattr(vars(ops).setdefault(namespace, SimpleNamespace()), member, operator)
    return operator


def register_autograd(
    op: CustomOpDef | str, backward: Callable[..., Any], /, *, setup_context: Callable[..., None] | None = None
) -> None:
    """`CustomOpDef.register_autograd` for an operator or its name."""
    operator: CustomOpDef = attrgetter(op.replace("::", "."))(ops) if isinstance(op, str) else op
    operator.register_autograd(backward, setup_context=setup_context)
