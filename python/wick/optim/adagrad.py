"""Adagrad (Duchi, Hazan and Singer, 2011)."""

from __future__ import annotations

import wick
from wick import _C, Tensor
from wick.functional import _as_reals
from wick.optim._builtin import FusedOptimizer, scalar
from wick.optim.optimizer import ParamsT


class Adagrad(FusedOptimizer):
    """Divides the gradient by the root of the sum of its squares so far."""

    _fused_step = _C.step_adagrad

    def __init__(
        self,
        params: ParamsT,
        lr: float | Tensor = 1e-2,
        lr_decay: float = 0,
        weight_decay: float = 0,
        initial_accumulator_value: float = 0,
        eps: float = 1e-10,
        foreach: bool | None = None,
        *,
        maximize: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        super().__init__(
            params,
            lr=lr,
            lr_decay=lr_decay,
            eps=eps,
            weight_decay=weight_decay,
            initial_accumulator_value=initial_accumulator_value,
            foreach=foreach,
            maximize=maximize,
            differentiable=differentiable,
            fused=fused,
        )
        # The state exists from the start, so that it can be shared between processes.
        for group in self.param_groups:
            for param in group["params"]:
                total = wick.empty_like(param, dtype=self._state_dtype(param))
                _as_reals(total).fill_(group["initial_accumulator_value"])
                self.state[param] = {"step": scalar(0), "sum": total}

    def share_memory(self) -> None:
        """Moves the sums of squares to memory that other processes can share."""
        for state in self.state.values():
            state["sum"].share_memory_()
