"""The settings of the backends, as attributes of their modules and as the functions at the top of the package."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from wick import _C


def flag(get: Callable[[], bool], set: Callable[[bool], None]) -> Any:
    """An attribute that is a setting of the C++ library."""
    return property(lambda self: get(), lambda self, value: set(bool(value)))


def precision_flag(get: Callable[[], bool], set: Callable[[bool], None]) -> Any:
    """The same setting of TF32 under its newer name, whose values are strings."""

    def set_precision(self: object, precision: str) -> None:
        if precision not in ("ieee", "tf32", "none"):
            raise RuntimeError(f"fp32_precision: there is no precision {precision!r}; use 'ieee' or 'tf32'")
        set(precision == "tf32")

    return property(lambda self: "tf32" if get() else "ieee", set_precision)


@contextlib.contextmanager
def changed(owner: object, **values: object) -> Iterator[None]:
    """A context in which attributes have other values. None leaves one as it is."""
    previous = {name: getattr(owner, name) for name, value in values.items() if value is not None}
    try:
        for name in previous:
            setattr(owner, name, values[name])
        yield
    finally:
        for name, value in previous.items():
            setattr(owner, name, value)


# Only cuDNN has algorithms that are not deterministic, so the library has one switch for these.
_determinism = {"cudnn": False, "algorithms": False, "warn_only": False}
_lowered_precision = "high"


def _set_determinism(**switches: bool) -> None:
    _determinism.update(switches)
    _C.set_deterministic(_determinism["cudnn"] or _determinism["algorithms"])


cudnn_deterministic = flag(lambda: _determinism["cudnn"], lambda value: _set_determinism(cudnn=value))


def use_deterministic_algorithms(mode: bool, *, warn_only: bool = False) -> None:
    """Keeps cuDNN to algorithms that give the same bits in every run, as all other kernels do anyway."""
    _set_determinism(algorithms=bool(mode), warn_only=bool(warn_only))


def are_deterministic_algorithms_enabled() -> bool:
    """The `mode` that `use_deterministic_algorithms` was given."""
    return _determinism["algorithms"]


def is_deterministic_algorithms_warn_only_enabled() -> bool:
    """The `warn_only` that `use_deterministic_algorithms` was given."""
    return _determinism["warn_only"]


def set_float32_matmul_precision(precision: str) -> None:
    """With "high" or "medium", float32 matrix products on a GPU may use TF32. With "highest", as at first, not."""
    global _lowered_precision
    if precision not in ("highest", "high", "medium"):
        message = f"set_float32_matmul_precision: {precision!r} changes nothing; pass 'highest', 'high' or 'medium'"
        warnings.warn(message, stacklevel=2)
        return
    _lowered_precision = "medium" if precision == "medium" else "high"
    _C.set_matmul_allow_tf32(precision != "highest")


def get_float32_matmul_precision() -> str:
    """The precision of float32 matrix products: "highest", "high" or "medium"."""
    return _lowered_precision if _C.get_matmul_allow_tf32() else "highest"
