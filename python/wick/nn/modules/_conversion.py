"""Moving a module's tensors to another device, dtype or memory format."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import wick
from wick import Tensor
from wick.nn.parameter import Parameter, is_lazy

M = TypeVar("M", bound="ConversionMethods")


def _parse_to(*args: Any, **kwargs: Any) -> tuple[Any, wick.dtype | None, bool, Any]:
    """The device, dtype, `non_blocking` and memory format in the arguments of `Module.to`."""
    names = ["device", "dtype", "non_blocking"]
    if "tensor" in kwargs:
        args = (kwargs.pop("tensor"), *args)
    if args and isinstance(args[0], Tensor):
        args = (args[0].device, args[0].dtype, *args[1:])
    elif args and isinstance(args[0], wick.dtype | type):
        del names[0]
    positional = dict(zip(names, args, strict=False))
    if len(args) > len(names) or kwargs.keys() - ({"device", *names, "memory_format"} - positional.keys()):
        raise TypeError(
            f"Module.to: got {args} and {kwargs}; pass a device, a dtype or a tensor, non_blocking and memory_format"
        )
    given = positional | kwargs
    device = None if given.get("device") is None else wick.device(given["device"])
    # A tensor gives Python's `float` its meaning as a dtype.
    dtype = None if given.get("dtype") is None else wick.empty(0, dtype=given["dtype"], device="meta").dtype
    return device, dtype, given.get("non_blocking", False), given.get("memory_format")


# Libraries that override `Module.to` look for it in `_C._nn`, which is this module.
vars(wick._C.aten)["_parse_to"] = _parse_to


def _converted(parameter: Parameter, fn: Callable[[Tensor], Tensor]) -> Parameter:
    """Converts a parameter and its gradient, in place if it can, so that optimizers and tied weights follow."""
    with wick.no_grad():
        data = fn(parameter)
        grad = None if parameter.grad is None else fn(parameter.grad)
    if data.is_meta and not parameter.is_meta and not is_lazy(parameter):
        # Whoever else holds the parameter would lose its values.
        parameter = Parameter(data, parameter.requires_grad)
    elif data is not parameter:
        parameter.grad = None
        parameter.data = data
    if grad is not None:
        parameter.grad = grad
    return parameter


def _cast_floating(module: M, dtype: wick.dtype) -> M:
    return module._apply(lambda tensor: tensor.to(dtype) if tensor.is_floating_point() else tensor)


class ConversionMethods:
    """The part of `Module` that converts its tensors. Each method works in place, and returns the module."""

    _parameters: dict[str, Parameter | None]
    _buffers: dict[str, Tensor | None]
    children: Callable[[], Any]

    def _apply(self: M, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> M:
        if recurse:
            for child in self.children():
                child._apply(fn)
        for name, parameter in self._parameters.items():
            if parameter is not None:
                self._parameters[name] = _converted(parameter, fn)
        for name, buffer in self._buffers.items():
            if buffer is None:
                continue
            if is_lazy(buffer):
                buffer.data = fn(buffer)
            else:
                self._buffers[name] = fn(buffer)
        return self

    def to(self: M, *args: Any, **kwargs: Any) -> M:
        """Takes the arguments of `Tensor.to`. A dtype applies to floating and complex tensors only."""
        device, dtype, non_blocking, memory_format = _parse_to(*args, **kwargs)
        if dtype is not None and not (dtype.is_floating_point or dtype.is_complex):
            raise TypeError(f"Module.to: parameters cannot be {dtype}; pass a floating or complex dtype")

        def convert(tensor: Tensor) -> Tensor:
            if tensor.is_meta and device is not None and device.type != "meta":
                raise NotImplementedError(
                    f"Module.to: a tensor on the meta device has no values to move to {device}; use to_empty"
                )
            is_inexact = tensor.is_floating_point() or tensor.is_complex()
            has_format = memory_format is not None and len(tensor.size()) in (4, 5)
            return tensor.to(
                device=device,
                dtype=dtype if is_inexact else None,
                non_blocking=non_blocking,
                memory_format=memory_format if has_format else wick.preserve_format,
            )

        return self._apply(convert)

    def to_empty(self: M, *, device: Any, recurse: bool = True) -> M:
        """Gives the tensors new memory on `device`, with arbitrary elements. It works from the meta device too."""
        return self._apply(lambda tensor: wick.empty_like(tensor, device=device), recurse=recurse)

    def cpu(self: M) -> M:
        """Moves the tensors to the CPU."""
        return self._apply(lambda tensor: tensor.cpu())

    def cuda(self: M, device: Any = None) -> M:
        """Moves the tensors to a GPU, by default the current one."""
        return self._apply(lambda tensor: tensor.cuda(device))

    def share_memory(self: M) -> M:
        """Moves the tensors to memory that other processes can share."""
        return self._apply(lambda tensor: tensor.share_memory_())

    def type(self: M, dst_type: Any) -> M:
        """Casts all tensors, the integer ones too."""
        return self._apply(lambda tensor: tensor.type(dst_type))

    def float(self: M) -> M:
        """Casts the floating tensors to float32."""
        return _cast_floating(self, wick.float32)

    def double(self: M) -> M:
        """Casts the floating tensors to float64."""
        return _cast_floating(self, wick.float64)

    def half(self: M) -> M:
        """Casts the floating tensors to float16."""
        return _cast_floating(self, wick.float16)

    def bfloat16(self: M) -> M:
        """Casts the floating tensors to bfloat16."""
        return _cast_floating(self, wick.bfloat16)
