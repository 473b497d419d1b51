"""Functions whose gradient is written by hand."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from wick import _C, Tensor
from wick.autograd.grad_mode import no_grad

__all__ = ["BackwardCFunction", "Function", "FunctionCtx", "InplaceFunction", "once_differentiable"]


def _as_tuple(values: Any) -> tuple[Any, ...]:
    return values if isinstance(values, tuple) else (values,)


def _tensors_or_none(caller: str, values: Sequence[Any], error: type[Exception] = TypeError) -> Sequence[Tensor | None]:
    for position, value in enumerate(values):
        if value is not None and not isinstance(value, Tensor):
            raise error(f"{caller}: value {position} is a {type(value).__name__}; give a tensor or None")
    return values


class FunctionCtx:
    """The `ctx` that one call's `forward` shares with its `backward`. It takes any attribute."""

    #: For each argument of the call, whether it is a tensor that requires grad.
    needs_input_grad: tuple[bool, ...] = ()
    to_save: Sequence[Tensor | None] = ()
    dirty_tensors: Sequence[Tensor | None] = ()
    non_differentiable: Sequence[Tensor | None] = ()
    materialize_grads = True

    def save_for_backward(self, *tensors: Tensor | None) -> None:
        """Keeps tensors for `saved_tensors`, which raises if one of them has been changed in place since."""
        self.to_save = tensors

    def save_for_forward(self, *tensors: Tensor | None) -> None:
        """Keeps nothing, since Wick has no forward mode that could ask for them."""

    def mark_dirty(self, *args: Tensor) -> None:
        """Names the inputs that `forward` changed in place. It must return them."""
        self.dirty_tensors = _tensors_or_none("mark_dirty", args)

    def mark_non_differentiable(self, *args: Tensor) -> None:
        """Names the outputs that have no gradient."""
        self.non_differentiable = _tensors_or_none("mark_non_differentiable", args)

    def set_materialize_grads(self, value: bool) -> None:
        """Sets whether `backward` gets zeros, as it does by default, or None for an output that went unused."""
        self.materialize_grads = bool(value)


class BackwardCFunction(FunctionCtx):
    """A `ctx` with its place in the graph. Each `Function` has a subclass of it."""

    _forward_cls: ClassVar[type[Function]]
    _state: _C.FunctionState
    _is_tensor_output: list[bool]
    #: The saved tensors that `backward` must get as the very same objects, so that it can reach their `grad` and their
    #: attributes. None stands for any other. Only a leaf may be held so, as a history could lead back to this node.
    _saved_leaves: Sequence[Tensor | None] = ()

    @property
    def saved_tensors(self) -> tuple[Any, ...]:
        """The tensors that were given to `save_for_backward`."""
        pairs = zip(self._saved_leaves, self._state.saved_tensors(), strict=False)
        return tuple([unpacked if leaf is None else leaf for leaf, unpacked in pairs])

    saved_variables = saved_tensors

    def _run(self, args: tuple[Any, ...], forward: Callable[[], Any]) -> Any:
        result: Any = None

        def run_forward(state: _C.FunctionState) -> tuple[Any, ...]:
            nonlocal result
            self._state = state
            result = forward()
            tensors = [each if isinstance(each, Tensor) else None for each in _as_tuple(result)]
            self.to_save = _tensors_or_none("save_for_backward", self.to_save) if records else ()
            return tensors, self.to_save, self.dirty_tensors, self.non_differentiable, self.materialize_grads

        self.needs_input_grad = tuple([isinstance(arg, Tensor) and arg.requires_grad for arg in args])
        records = _C.is_grad_enabled() and any(self.needs_input_grad)
        tensors = _C.apply_function(self._forward_cls.__name__, self, args, run_forward)
        self._is_tensor_output = [tensor is not None for tensor in tensors]
        self._saved_leaves = [
            each if each is not None and (each.requires_grad or type(each) is not Tensor) and each.is_leaf else None
            for each in self.to_save
        ]
        self.to_save = self.dirty_tensors = self.non_differentiable = ()
        outputs = [
            other if tensor is None else tensor for tensor, other in zip(tensors, _as_tuple(result), strict=True)
        ]
        return tuple(outputs) if isinstance(result, tuple) else outputs[0]

    def _run_backward(self, gradients: list[Tensor | None]) -> Sequence[Tensor | None]:
        """The graph calls this, with a gradient for each output."""
        function = self._forward_cls
        backward = function.backward if function.vjp is Function.vjp else function.vjp
        given = [each if is_tensor else None for each, is_tensor in zip(gradients, self._is_tensor_output, strict=True)]
        return _tensors_or_none(f"{function.__name__}.backward", _as_tuple(backward(self, *given)), RuntimeError)


class Function:
    """The base of a function with a hand-written gradient. Call `apply` on the class.

    A subclass has the static methods `forward(ctx, *args)` and `backward(ctx, *gradients)`, which gets a gradient for
    each output and returns one, or None, for each argument. If it also has `setup_context(ctx, args, output)`, then
    `forward` takes no `ctx`.
    """

    _backward_cls: ClassVar[type[BackwardCFunction]]
    generate_vmap_rule = False

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        members = {"_forward_cls": cls, "__module__": cls.__module__}
        cls._backward_cls = type(f"{cls.__name__}Backward", (BackwardCFunction,), members)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        name = type(self).__name__
        raise RuntimeError(f"{name}: an instance of a Function cannot be called; call {name}.apply")

    @staticmethod
    def forward(*args: Any, **kwargs: Any) -> Any:
        """Computes the outputs, with gradients off."""
        raise NotImplementedError("Function: the subclass has no forward; define it as a static method")

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> Any:
        """Fills `ctx` after a `forward` that takes none."""
        raise NotImplementedError("Function: the subclass has no setup_context; define it as a static method")

    @staticmethod
    def backward(ctx: Any, *grad_outputs: Any) -> Any:
        """Computes the gradient of each argument. It may be called `vjp` instead."""
        raise NotImplementedError(f"{type(ctx).__name__}: the function has no backward; define it as a static method")

    vjp = backward

    @classmethod
    def apply(cls, *args: Any, **kwargs: Any) -> Any:
        """Calls `forward`, and records the call for `backward`."""
        ctx = cls._backward_cls()
        if cls.setup_context is Function.setup_context:
            if kwargs:
                args, kwargs = _bind(cls.forward, (ctx, *args), kwargs, with_defaults=False)
                args = args[1:]
            return ctx._run(args, lambda: cls.forward(ctx, *args, **kwargs))

        args, kwargs = _bind(cls.forward, args, kwargs, with_defaults=True)

        def forward() -> Any:
            output = cls.forward(*args, **kwargs)
            cls.setup_context(ctx, args, output)
            return output

        return ctx._run(args, forward)


@functools.lru_cache
def _signature(function: Callable[..., Any]) -> Any:
    import inspect

    return inspect.signature(function)


def _bind(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any], with_defaults: bool
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """The arguments by position, as far as they have one, since gradients go by position."""
    bound = _signature(function).bind(*args, **kwargs)
    if with_defaults or bound.kwargs:
        bound.apply_defaults()
    for name, value in bound.kwargs.items():
        if isinstance(value, Tensor) and value.requires_grad:
            raise TypeError(f"apply: {name} requires grad but has no position; make it a positional parameter")
    return bound.args, bound.kwargs


class InplaceFunction(Function):
    """An old base class, which only adds an attribute."""

    def __init__(self, inplace: bool = False) -> None:
        self.inplace = inplace


class _NotDifferentiable(Function):
    @staticmethod
    def forward(ctx: Any, *values: Any) -> Any:
        return values

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> Any:
        raise RuntimeError("backward: a function marked once_differentiable has no second derivative; remove that mark")


def once_differentiable(fn: Callable[..., Any]) -> Callable[..., Any]:
    """Decorates a `backward` that autograd cannot follow, so that differentiating its results raises."""

    @functools.wraps(fn)
    def backward(ctx: Any, *gradients: Any) -> Any:
        with no_grad():
            results = fn(ctx, *gradients)
        if not _C.is_grad_enabled():
            return results
        # The incoming gradients are inputs too, so that a second pass which needs them meets the error.
        count = len(_as_tuple(results))
        return _NotDifferentiable.apply(*_as_tuple(results), *gradients)[:count]

    return backward
