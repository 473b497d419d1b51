"""The modes that say whether a thread records its operators. Each is a context manager and a decorator."""

from __future__ import annotations

import functools
from collections.abc import Callable, Generator
from typing import Any, TypeVar, cast, overload

from wick import _C

__all__ = ["enable_grad", "inference_mode", "no_grad", "set_grad_enabled", "set_multithreading_enabled"]

F = TypeVar("F", bound=Callable[..., Any])
Mode = TypeVar("Mode")

# `inspect.CO_GENERATOR`. That module is slow to import.
_GENERATOR_FLAG = 0x20


def _is_generator_function(function: Any) -> bool:
    while isinstance(function, functools.partial):
        function = function.func
    return hasattr(function, "__code__") and bool(function.__code__.co_flags & _GENERATOR_FLAG)


class _DecoratorContextManager:
    """A context that can also decorate a function. A generator is in it only while it runs, not while it waits."""

    def __enter__(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__}: it has no __enter__; define one")

    def __exit__(self, *exception: Any) -> None:
        raise NotImplementedError(f"{type(self).__name__}: it has no __exit__; define one")

    def clone(self) -> _DecoratorContextManager:
        """A context with the same settings, so that each call of a decorated function has its own."""
        copy = object.__new__(type(self))
        copy.__dict__.update(self.__dict__)
        return copy

    def __call__(self, function: F) -> F:
        def call(*args: Any, **kwargs: Any) -> Any:
            with self.clone():
                return function(*args, **kwargs)

        def generate(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            generator = function(*args, **kwargs)
            resume, value = generator.send, None
            while True:
                try:
                    with self.clone():
                        item = resume(value)
                except StopIteration as stop:
                    return stop.value
                try:
                    resume, value = generator.send, (yield item)
                except BaseException as error:
                    resume, value = generator.throw, error

        return cast(F, functools.wraps(function)(generate if _is_generator_function(function) else call))


class _GradMode(_DecoratorContextManager):
    mode: bool

    @overload
    def __new__(cls: type[Mode]) -> Mode: ...
    @overload
    def __new__(cls, orig_func: F) -> F: ...  # type: ignore[misc]
    def __new__(cls, orig_func: Any = None) -> Any:
        context = object.__new__(cls)
        return context if orig_func is None else context(orig_func)

    def __enter__(self) -> None:
        self.prev = _C.exchange_grad_mode(self.mode)

    def __exit__(self, *exception: Any) -> None:
        _C.exchange_grad_mode(self.prev)


class no_grad(_GradMode):
    """Stops recording operators on this thread, so that results need no gradient and nothing is saved for backward."""

    mode = False


class enable_grad(_GradMode):
    """Records operators on this thread again, within `no_grad`."""

    mode = True


class _Setting(_DecoratorContextManager):
    """Sets a mode as soon as it is made. As a context or a decorator it also restores the previous one."""

    def __init__(self, mode: Any) -> None:
        self.mode = mode
        self.prev = self._exchange(mode)

    def _exchange(self, mode: Any) -> Any:
        """Sets the mode, and returns the previous one."""

    def __enter__(self) -> None:
        self._exchange(self.mode)

    def __exit__(self, *exception: Any) -> None:
        self._exchange(self.prev)

    def clone(self) -> _DecoratorContextManager:
        copy = super().clone()
        _Setting.__init__(cast(_Setting, copy), self.mode)
        return copy

    def __call__(self, function: F) -> F:
        self.__exit__()
        return super().__call__(function)


class set_grad_enabled(_Setting):
    """Turns recording on or off at once. As a context or a decorator it also restores the previous mode."""

    def _exchange(self, mode: bool) -> bool:
        if not isinstance(mode, bool):
            raise TypeError(f"set_grad_enabled: mode is a {type(mode).__name__}; pass True or False")
        return _C.exchange_grad_mode(mode)


class inference_mode(_DecoratorContextManager):
    """`no_grad`, in which new tensors also answer true to `is_inference`. Afterwards they are ordinary tensors."""

    @overload
    def __new__(cls, mode: bool = True) -> inference_mode: ...
    @overload
    def __new__(cls, mode: F) -> F: ...  # type: ignore[misc]
    def __new__(cls, mode: Any = True) -> Any:
        return cls()(mode) if callable(mode) else object.__new__(cls)

    def __init__(self, mode: Any = True) -> None:
        self.mode = bool(mode)

    def __enter__(self) -> None:
        _C.enter_inference_mode(self.mode)

    def __exit__(self, *exception: Any) -> None:
        _C.leave_inference_mode()


class set_multithreading_enabled(_Setting):
    """Changes nothing, since a backward pass always runs on the thread that asks for it."""
