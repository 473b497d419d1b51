"""NAdam (Dozat, 2016)."""

from __future__ import annotations

from wick import Tensor
from wick.optim._builtin import Group, PerParameterOptimizer, State, scalar, with_decay, zero_state
from wick.optim.optimizer import ParamsT


class NAdam(PerParameterOptimizer):
    """Adam with Nesterov's momentum, which warms up at the pace `momentum_decay`."""

    def __init__(
        self,
        params: ParamsT,
        lr: float | Tensor = 2e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum_decay: float = 4e-3,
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
            momentum_decay=momentum_decay,
            decoupled_weight_decay=decoupled_weight_decay,
            maximize=maximize,
            foreach=foreach,
            capturable=capturable,
            differentiable=differentiable,
        )

    def _new_state(self, param: Tensor, group: Group) -> State:
        return zero_state(param, "exp_avg", "exp_avg_sq") | {"mu_product": scalar(1)}

    def _update(self, param: Tensor, grad: Tensor, state: State, group: Group) -> None:
        beta1, beta2 = group["betas"]
        lr, step = float(group["lr"]), float(state["step"])
        mu, next_mu = (beta1 * (1 - 0.96 ** (each * group["momentum_decay"]) / 2) for each in (step, step + 1))
        product = float(state["mu_product"].mul_(mu))
        grad = with_decay(grad, param, group)
        mean = state["exp_avg"].lerp_(grad, 1 - beta1)
        mean_square = state["exp_avg_sq"].mul_(beta2).addcmul_(grad, grad, value=1 - beta2)
        divisor = mean_square.div(1 - beta2**step).sqrt_().add_(group["eps"])
        param.addcdiv_(grad, divisor, value=-lr * (1 - mu) / (1 - product))
        param.addcdiv_(mean, divisor, value=-lr * next_mu / (1 - product * next_mu))
