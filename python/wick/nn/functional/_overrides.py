"""`__torch_function__` for the functions that call C++ outside the function table, which handles it itself."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

from wick.overrides import handle_torch_function, has_torch_function

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def overridable(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Lets subclasses of `Tensor` among the arguments, and active modes, take a call over."""

    @functools.wraps(function)
    def call(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        arguments = (*args, *kwargs.values())
        if has_torch_function(arguments):
            return cast(_Result, handle_torch_function(call, arguments, *args, **kwargs))
        return function(*args, **kwargs)

    return call
