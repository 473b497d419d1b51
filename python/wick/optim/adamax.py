"""Adamax (Kingma and Ba, 2015)."""

from __future__ import annotations

from wick import Tensor
from wick.optim._builtin import Group, PerParameterOptimizer, State, with_decay, zero_state
from wick.optim.optimizer import ParamsT


class Adamax(PerParameterOptimizer):
    """Adam with a decaying maximum of the gradient's size in place of its root mean square."""

    def __init__(
        self,
        params: ParamsT,
        lr: float | Tensor = 2e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        foreach: bool | None = None,
        *,
        maximize: bool = False,
        differentiable: bool = False,
        capturable: bool = False,
    ) -> None:
        super().__init__(
            params,
            lr=lr,
            betas=betas,
            eps=eps,
            weight_decay=weight_decay,
            foreach=foreach,
            maximize=maximize,
            differentiable=differentiable,
            capturable=capturable,
        )

    def _new_state(self, param: Tensor, group: Group) -> State:
        return zero_state(param, "exp_avg", "exp_inf")

    def _update(self, param: Tensor, grad: Tensor, state: State, group: Group) -> None:
        beta1, beta2 = group["betas"]
        grad = with_decay(grad, param, group)
        mean = state["exp_avg"].lerp_(grad, 1 - beta1)
        peak = state["exp_inf"].mul_(beta2).clamp_min_(grad.abs().add_(group["eps"]))
        param.addcdiv_(mean, peak, value=-float(group["lr"]) / (1 - beta1 ** float(state["step"])))
