"""The settings of PyTorch's tracer. Wick has no such tracer, so they only hold their values; any other may be added."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

accumulated_cache_size_limit = accumulated_recompile_limit = 256
assume_static_by_default = automatic_dynamic_shapes = optimize_ddp = True
cache_size_limit = recompile_limit = 8
capture_dynamic_output_shape_ops = capture_scalar_outputs = suppress_errors = verbose = False


@contextlib.contextmanager
def patch(arg1: str | dict[str, Any] | None = None, arg2: Any = None, **kwargs: Any) -> Iterator[None]:
    """Changes settings within a context or a decorated call: a name and a value, a dictionary, or keywords."""
    changes = {**({arg1: arg2} if isinstance(arg1, str) else arg1 or {}), **kwargs}
    previous = {name: globals().get(name) for name in changes}
    globals().update(changes)
    try:
        yield
    finally:
        globals().update(previous)
