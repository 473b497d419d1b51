"""Adam (Kingma and Ba, 2015)."""

from __future__ import annotations

from wick import _C, Tensor
from wick.optim._builtin import FusedOptimizer
from wick.optim.optimizer import ParamsT


class Adam(FusedOptimizer):
    """Divides a running mean of the gradient by the root of a running mean of its square.

    With `amsgrad`, the divisor is the largest so far. With `decoupled_weight_decay`, this is `AdamW`.
    """

    _fused_step = _C.step_adam

    def __init__(
        self,
        params: ParamsT,
        lr: float | Tensor = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        amsgrad: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
        decoupled_weight_decay: bool = False,
    ) -> None:
        super().__init__(
            params,
            lr=lr,
            betas=tuple(betas),
            eps=eps,
            weight_decay=weight_decay,
            amsgrad=amsgrad,
            maximize=maximize,
            foreach=foreach,
            capturable=capturable,
            differentiable=differentiable,
            fused=fused,
            decoupled_weight_decay=decoupled_weight_decay,
        )
