"""Adadelta (Zeiler, 2012)."""

from __future__ import annotations

from wick import Tensor
from wick.optim._builtin import Group, PerParameterOptimizer, State, with_decay, zero_state
from wick.optim.optimizer import ParamsT


class Adadelta(PerParameterOptimizer):
    """Scales the gradient by the ratio of two running root mean squares: of the updates, and of the gradients."""

    def __init__(
        self,
        params: ParamsT,
        lr: float | Tensor = 1.0,
        rho: float = 0.9,
        eps: float = 1e-6,
        weight_decay: float = 0,
        foreach: bool | None = None,
        *,
        capturable: bool = False,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        self._require(rho <= 1, "rho", rho, "be at most 1")
        super().__init__(
            params,
            lr=lr,
            rho=rho,
            eps=eps,
            weight_decay=weight_decay,
            maximize=maximize,
            capturable=capturable,
            foreach=foreach,
            differentiable=differentiable,
        )

    def _new_state(self, param: Tensor, group: Group) -> State:
        return zero_state(param, "square_avg", "acc_delta")

    def _update(self, param: Tensor, grad: Tensor, state: State, group: Group) -> None:
        rho, eps = group["rho"], group["eps"]
        grad = with_decay(grad, param, group)
        grad_rms = state["square_avg"].mul_(rho).addcmul_(grad, grad, value=1 - rho).add(eps).sqrt_()
        delta = state["acc_delta"].add(eps).sqrt_().div_(grad_rms).mul_(grad)
        state["acc_delta"].mul_(rho).addcmul_(delta, delta, value=1 - rho)
        param.sub_(delta, alpha=float(group["lr"]))
