"""Layers, losses and containers, and `Module`, from which they all derive."""

from __future__ import annotations

from typing import Any

from wick.nn import (
    attention as attention,
    functional as functional,
    init as init,
    modules as modules,
    parallel as parallel,
    utils as utils,
)
from wick.nn.modules import *  # noqa: F403
from wick.nn.parallel import DataParallel as DataParallel
from wick.nn.parameter import (
    Buffer as Buffer,
    Parameter as Parameter,
    UninitializedBuffer as UninitializedBuffer,
    UninitializedParameter as UninitializedParameter,
)


def factory_kwargs(kwargs: dict[str, Any] | None) -> dict[str, Any]:
    """Merges a constructor's `device`, `dtype` and `memory_format` with those in its `factory_kwargs`."""
    given = dict(kwargs or {})
    nested = given.pop("factory_kwargs", {})
    if unknown := given.keys() - {"device", "dtype", "memory_format"}:
        raise TypeError(f"factory_kwargs: {sorted(unknown)} are not options of a tensor; leave them out")
    if repeated := given.keys() & nested.keys():
        raise TypeError(f"factory_kwargs: {sorted(repeated)} are given twice; give each once")
    return {**nested, **given}
