"""Stochastic gradient descent."""

from __future__ import annotations

from wick import _C, Tensor
from wick.optim._builtin import FusedOptimizer
from wick.optim.optimizer import ParamsT


class SGD(FusedOptimizer):
    """Stochastic gradient descent, with classical or Nesterov's momentum if asked."""

    _fused_step = _C.step_sgd

    def __init__(
        self,
        params: ParamsT,
        lr: float | Tensor = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        if nesterov and (momentum <= 0 or dampening != 0):
            raise ValueError(
                f"SGD: momentum is {momentum} and dampening {dampening}; nesterov needs some momentum and no dampening"
            )
        super().__init__(
            params,
            lr=lr,
            momentum=momentum,
            dampening=dampening,
            weight_decay=weight_decay,
            nesterov=nesterov,
            maximize=maximize,
            foreach=foreach,
            differentiable=differentiable,
            fused=fused,
        )
