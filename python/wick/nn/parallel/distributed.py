"""`DistributedDataParallel` for one process."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence
from typing import Any

from wick.nn.modules.module import Module
from wick.nn.parallel.data_parallel import _OneDevice

__all__ = ["DistributedDataParallel"]


class DistributedDataParallel(_OneDevice):
    """Runs `module` in one process, where the options for exchanging gradients have no effect. More are an error."""

    def __init__(
        self,
        module: Module,
        device_ids: Sequence[Any] | None = None,
        output_device: Any = None,
        dim: int = 0,
        *exchange_args: Any,
        **exchange_options: Any,
    ) -> None:
        if (processes := os.environ.get("WORLD_SIZE", "1")) != "1":
            raise NotImplementedError(
                f"DistributedDataParallel: WORLD_SIZE is {processes}, but Wick's Python modules train in one process; "
                "start only one"
            )
        super().__init__(module, device_ids or (), output_device, dim)
        self.require_backward_grad_sync = True

    def no_sync(self) -> contextlib.AbstractContextManager[None]:
        """A scope in which gradients are not exchanged, as they never are with one process."""
        return contextlib.nullcontext()
