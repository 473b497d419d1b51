"""RMSprop (Tieleman and Hinton, 2012)."""

from __future__ import annotations

from wick import _C, Tensor
from wick.optim._builtin import FusedOptimizer
from wick.optim.optimizer import ParamsT


class RMSprop(FusedOptimizer):
    """Divides the gradient by the root of its running mean square or, if `centered`, of its running variance."""

    _fused_step = _C.step_rmsprop

    def __init__(
        self,
        params: ParamsT,
        lr: float | Tensor = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum: float = 0,
        centered: bool = False,
        capturable: bool = False,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        super().__init__(
            params,
            lr=lr,
            momentum=momentum,
            alpha=alpha,
            eps=eps,
            centered=centered,
            weight_decay=weight_decay,
            capturable=capturable,
            foreach=foreach,
            maximize=maximize,
            differentiable=differentiable,
        )
