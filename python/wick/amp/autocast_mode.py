"""Mixed precision: products and convolutions run in 16 bits, and the operators that need range run in float32."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import wick
from wick import _C, Tensor
from wick.autograd.grad_mode import _DecoratorContextManager

__all__ = ["autocast", "custom_bwd", "custom_fwd", "is_autocast_available"]

_DEVICE_TYPES = ("cpu", "cuda")
# No tensor is on one of these, so autocast for them is valid and has no effect.
_ABSENT_DEVICE_TYPES = ("hpu", "ipu", "maia", "mps", "mtia", "xla", "xpu")


def is_autocast_available(device_type: str) -> bool:
    """Whether `autocast` accepts this type of device."""
    return device_type in _DEVICE_TYPES + _ABSENT_DEVICE_TYPES


def _has_policy(caller: str, device_type: str) -> bool:
    if not isinstance(device_type, str):
        raise ValueError(f"{caller}: device_type is a {type(device_type).__name__}; pass a string, such as device.type")
    kind = device_type.partition(":")[0]
    if not is_autocast_available(kind):
        raise RuntimeError(f"{caller}: there is no autocast for {device_type!r}; pass 'cpu' or 'cuda'")
    return kind in _DEVICE_TYPES


def is_autocast_enabled(device_type: str = "cuda") -> bool:
    """Whether this thread has autocast on for a type of device."""
    return _has_policy("is_autocast_enabled", device_type) and _C.is_autocast_enabled(wick.device(device_type))


def set_autocast_enabled(device_type: str | bool, enabled: bool | None = None) -> None:
    """Turns this thread's autocast on or off for a type of device. A bool alone is for CUDA."""
    if isinstance(device_type, bool):
        set_autocast_enabled("cuda", device_type)
    elif _has_policy("set_autocast_enabled", device_type):
        _C.set_autocast_enabled(wick.device(device_type), bool(enabled))


def get_autocast_dtype(device_type: str) -> wick.dtype:
    """The dtype that autocast computes in: at first bfloat16 on the CPU, and float16 elsewhere."""
    has_policy = _has_policy("get_autocast_dtype", device_type)
    return _C.get_autocast_dtype(wick.device(device_type)) if has_policy else wick.float16


def set_autocast_dtype(device_type: str, dtype: wick.dtype) -> None:
    """Sets the dtype that this thread's autocast computes in on a type of device."""
    if _has_policy("set_autocast_dtype", device_type):
        _C.set_autocast_dtype(wick.device(device_type), dtype)


def is_autocast_cache_enabled() -> bool:
    """True: a weight is converted once in a context, and again if it changes, so the cache never alters a result."""
    return True


is_autocast_cpu_enabled = functools.partial(is_autocast_enabled, "cpu")
get_autocast_cpu_dtype = functools.partial(get_autocast_dtype, "cpu")
get_autocast_gpu_dtype = functools.partial(get_autocast_dtype, "cuda")


class autocast(_DecoratorContextManager):
    """A context or a decorator that turns mixed precision on or off, for this thread and one type of device.

    `dtype` is bfloat16 or float16, and by default `get_autocast_dtype(device_type)`. Run backward outside it.
    """

    def __init__(
        self,
        device_type: str,
        dtype: wick.dtype | None = None,
        enabled: bool = True,
        cache_enabled: bool | None = None,
    ) -> None:
        self._device = wick.device(device_type) if _has_policy("autocast", device_type) else None
        self.device = device_type
        self.fast_dtype = get_autocast_dtype(device_type) if dtype is None else dtype
        self._dtype = self.fast_dtype if self.fast_dtype in (wick.bfloat16, wick.float16) else None
        self._enabled = bool(enabled) and self._dtype is not None
        is_cuda = device_type.startswith("cuda")
        if enabled and is_cuda and not wick.cuda.is_available():
            warnings.warn("autocast: there is no GPU, so it stays off; pass the device type in use", stacklevel=2)
            self._enabled = False
        # Programs choose full precision on a GPU by passing float32.
        elif enabled and not self._enabled and not (is_cuda and dtype is wick.float32):
            warnings.warn(f"autocast: it cannot compute in {dtype}, so it stays off; pass bfloat16", stacklevel=2)

    def __enter__(self) -> autocast:
        if self._device is not None:
            _C.enter_autocast(self._device, self._dtype, self._enabled)
        return self

    def __exit__(self, *exception: Any) -> None:
        if self._device is not None:
            _C.leave_autocast()


def _cast(value: Any, device_type: str, dtype: wick.dtype) -> Any:
    """The value, with its floating tensors on that type of device converted, unless they are float64."""
    if isinstance(value, Tensor):
        is_eligible = value.is_floating_point() and value.dtype is not wick.float64 and value.device.type == device_type
        return value.to(dtype) if is_eligible else value
    if isinstance(value, Mapping):
        return {key: _cast(each, device_type, dtype) for key, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_cast(each, device_type, dtype) for each in value)
    return value


def custom_fwd(
    fwd: Callable[..., Any] | None = None, *, device_type: str, cast_inputs: wick.dtype | None = None
) -> Any:
    """Decorates the `forward` of a `Function`, to note the state of autocast for `custom_bwd`.

    With `cast_inputs`, a call under autocast converts the floating inputs to that dtype and runs with autocast off.
    """
    if fwd is None:
        return functools.partial(custom_fwd, device_type=device_type, cast_inputs=cast_inputs)

    @functools.wraps(fwd)
    def forward(ctx: Any, *args: Any, **kwargs: Any) -> Any:
        is_enabled = is_autocast_enabled(device_type)
        ctx._dtype = get_autocast_dtype(device_type)
        ctx._fwd_used_autocast = is_enabled and cast_inputs is None
        if not is_enabled or cast_inputs is None:
            return fwd(ctx, *args, **kwargs)
        with autocast(device_type, enabled=False):
            return fwd(ctx, *_cast(args, device_type, cast_inputs), **_cast(kwargs, device_type, cast_inputs))

    return forward


def custom_bwd(bwd: Callable[..., Any] | None = None, *, device_type: str) -> Any:
    """Decorates the `backward` of a `Function`, to run with the state of autocast that its `forward` had."""
    if bwd is None:
        return functools.partial(custom_bwd, device_type=device_type)

    @functools.wraps(bwd)
    def backward(ctx: Any, *gradients: Any) -> Any:
        with autocast(device_type, ctx._dtype, ctx._fwd_used_autocast):
            return bwd(ctx, *gradients)

    return backward
