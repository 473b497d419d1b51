"""`DataParallel` on one GPU, or on none."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any

import wick
from wick.nn.modules.module import Module

__all__ = ["DataParallel", "data_parallel"]


def _moved(values: Any, gpu: int | None) -> Any:
    """Nested values with their tensors on a GPU, if one is named."""
    if gpu is None:
        return values
    from wick.utils._pytree import tree_map

    return tree_map(lambda value: value.cuda(gpu) if isinstance(value, wick.Tensor) else value, values)


def _gpu_index(device: Any) -> int:
    index = device if isinstance(device, int) else wick.device(device).index
    return wick.cuda.current_device() if index is None else index


class _OneDevice(Module):
    """Calls `module`, with its inputs on the GPU in `device_ids` if there is one."""

    output_device: int | None = None

    def __init__(self, module: Module, device_ids: Sequence[Any], output_device: Any, dim: int) -> None:
        super().__init__()
        if len(device_ids) > 1:
            warnings.warn(
                f"{type(self).__name__}: Wick uses only the first of the GPUs {list(device_ids)}", stacklevel=3
            )
        self.module = module
        self.dim = dim
        self.device_ids = [_gpu_index(device) for device in device_ids]
        if device_ids and output_device is not None:
            self.output_device = _gpu_index(output_device)

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        """The module's result."""
        inputs, kwargs = _moved((inputs, kwargs), self.device_ids[0] if self.device_ids else None)
        return _moved(self.module(*inputs, **kwargs), self.output_device)


class DataParallel(_OneDevice):
    """Runs `module` on the whole batch on the first GPU in `device_ids`, or where it is if there is no GPU."""

    def __init__(
        self, module: Module, device_ids: Sequence[Any] | None = None, output_device: Any = None, dim: int = 0
    ) -> None:
        if not wick.cuda.is_available():
            device_ids = ()
        elif device_ids is None:
            device_ids = range(wick.cuda.device_count())
        super().__init__(module, device_ids, output_device, dim)
        if self.device_ids:
            module.cuda(self.device_ids[0])


def data_parallel(
    module: Module,
    inputs: Any,
    device_ids: Sequence[Any] | None = None,
    output_device: Any = None,
    dim: int = 0,
    module_kwargs: dict[str, Any] | None = None,
) -> Any:
    """Calls `module` once through `DataParallel`."""
    if not isinstance(inputs, tuple):
        inputs = () if inputs is None else (inputs,)
    return DataParallel(module, device_ids, output_device, dim)(*inputs, **(module_kwargs or {}))
