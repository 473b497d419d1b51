"""Averaged stochastic gradient descent (Polyak and Juditsky, 1992)."""

from __future__ import annotations

from wick import Tensor
from wick.optim._builtin import Group, PerParameterOptimizer, State, scalar, with_decay, zero_state
from wick.optim.optimizer import ParamsT


class ASGD(PerParameterOptimizer):
    """SGD with a decaying rate. From step `t0` on, the state "ax" is the mean of the parameter's values."""

    def __init__(
        self,
        params: ParamsT,
        lr: float | Tensor = 1e-2,
        lambd: float = 1e-4,
        alpha: float = 0.75,
        t0: float = 1e6,
        weight_decay: float = 0,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
        capturable: bool = False,
    ) -> None:
        super().__init__(
            params,
            lr=lr,
            lambd=lambd,
            alpha=alpha,
            t0=t0,
            weight_decay=weight_decay,
            foreach=foreach,
            maximize=maximize,
            differentiable=differentiable,
            capturable=capturable,
        )

    def _new_state(self, param: Tensor, group: Group) -> State:
        return zero_state(param, "ax") | {"eta": scalar(float(group["lr"])), "mu": scalar(1)}

    def _update(self, param: Tensor, grad: Tensor, state: State, group: Group) -> None:
        lr, step, eta = float(group["lr"]), float(state["step"]), float(state["eta"])
        grad = with_decay(grad, param, group)
        param.mul_(1 - group["lambd"] * eta).sub_(grad, alpha=eta)
        state["ax"].lerp_(param, float(state["mu"]))
        state["eta"].fill_(lr / (1 + group["lambd"] * lr * step) ** group["alpha"])
        state["mu"].fill_(1 / max(1, step - group["t0"]))
