"""Rectified Adam (Liu and others, 2020)."""

from __future__ import annotations

import math

from wick import Tensor
from wick.optim._builtin import Group, PerParameterOptimizer, State, with_decay, zero_state
from wick.optim.optimizer import ParamsT

# The divisor has a finite variance above 4. PyTorch waits until 5.
_SHORTEST_AVERAGE = 5


class RAdam(PerParameterOptimizer):
    """Adam that makes up for the noise in its early divisors, and does without the very first ones."""

    def __init__(
        self,
        params: ParamsT,
        lr: float | Tensor = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        decoupled_weight_decay: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
    ) -> None:
        super().__init__(
            params,
            lr=lr,
            betas=betas,
            eps=eps,
            weight_decay=weight_decay,
            maximize=maximize,
            foreach=foreach,
            capturable=capturable,
            decoupled_weight_decay=decoupled_weight_decay,
            differentiable=differentiable,
        )

    def _new_state(self, param: Tensor, group: Group) -> State:
        return zero_state(param, "exp_avg", "exp_avg_sq")

    def _update(self, param: Tensor, grad: Tensor, state: State, group: Group) -> None:
        beta1, beta2 = group["betas"]
        step = float(state["step"])
        grad = with_decay(grad, param, group)
        mean = state["exp_avg"].lerp_(grad, 1 - beta1)
        mean_square = state["exp_avg_sq"].mul_(beta2).addcmul_(grad, grad, value=1 - beta2)
        rate = float(group["lr"]) / (1 - beta1**step)
        # The length of the plain moving average that `mean_square` resembles: in the limit, and now.
        limit = 2 / (1 - beta2) - 1
        length = limit - 2 * step * beta2**step / (1 - beta2**step)
        if length <= _SHORTEST_AVERAGE:
            param.sub_(mean, alpha=rate)
            return
        rectifier = (length - 4) * (length - 2) * limit / ((limit - 4) * (limit - 2) * length)
        rate *= math.sqrt(rectifier * (1 - beta2**step))
        param.addcdiv_(mean, mean_square.sqrt().add_(group["eps"]), value=-rate)
