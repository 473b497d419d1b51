"""`__torch_function__`, with which a class takes over the functions that its objects are passed to."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from wick import _C
from wick._tensor import Tensor


class DisableTorchFunctionSubclass:
    """Within this block, functions treat every tensor as a plain one."""

    def __enter__(self) -> None:
        self._before = _C.set_overrides_enabled(False)

    def __exit__(self, *error: object) -> None:
        _C.set_overrides_enabled(self._before)


def has_torch_function(relevant_args: Iterable[object]) -> bool:
    """Whether any of them would take over a function."""
    return any(map(_C.has_override, relevant_args))


def has_torch_function_variadic(*relevant_args: object) -> bool:
    """`has_torch_function` of the arguments."""
    return has_torch_function(relevant_args)


has_torch_function_unary = _C.has_override


def is_tensor_like(inp: object) -> bool:
    """Whether it is a tensor, or of a class that has a `__torch_function__`."""
    return hasattr(type(inp), "__torch_function__")


def handle_torch_function(
    public_api: Callable[..., Any], relevant_args: Iterable[Any], *args: Any, **kwargs: Any
) -> Any:
    """Passes a call of `public_api` to the `__torch_function__` of those arguments that have one."""
    return _dispatch(public_api, filter(_C.has_override, relevant_args), args, kwargs)


def _dispatch(
    function: Callable[..., Any], overriding: Iterable[Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    # One argument of each class is asked, from left to right, but a subclass comes before its bases.
    asked: list[Any] = []
    for argument in overriding:
        if type(argument) not in map(type, asked):
            bases = (position for position, other in enumerate(asked) if isinstance(argument, type(other)))
            asked.insert(next(bases, len(asked)), argument)
    types = tuple(map(type, asked))
    for argument in asked:
        result = argument.__torch_function__(function, types, args, kwargs)
        if result is not NotImplemented:
            return result
    names = ", ".join(each.__name__ for each in types)
    raise TypeError(f"{function.__name__}: no __torch_function__ of {names} handles it; convert them to tensors")


def _convert(result: Any, cls: type[Tensor]) -> Any:
    """Gives the tensors in a function's result the class `cls`."""
    if isinstance(result, Tensor):
        return result if isinstance(result, cls) else result.as_subclass(cls)
    if isinstance(result, (tuple, list)):
        return type(result)([_convert(each, cls) for each in result])
    return result


# Subclasses written for PyTorch find it there.
vars(_C).update(
    DisableTorchFunction=DisableTorchFunctionSubclass, DisableTorchFunctionSubclass=DisableTorchFunctionSubclass
)
