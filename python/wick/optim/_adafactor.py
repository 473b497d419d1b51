"""Adafactor (Shazeer and Stern, 2018)."""

from __future__ import annotations

import math

import wick
from wick import Tensor
from wick.optim._builtin import Group, PerParameterOptimizer, State, shrink, zero_state
from wick.optim.optimizer import ParamsT


def _rms(tensor: Tensor) -> Tensor:
    return wick.linalg.vector_norm(tensor) / math.sqrt(tensor.numel())


class Adafactor(PerParameterOptimizer):
    """Keeps a matrix's mean square gradient as a row times a column. Its steps are relative to the parameter's size."""

    def __init__(
        self,
        params: ParamsT,
        lr: float | Tensor = 1e-2,
        beta2_decay: float = -0.8,
        eps: tuple[float | None, float] = (None, 1e-3),
        d: float = 1.0,
        weight_decay: float = 0.0,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
    ) -> None:
        self._require(beta2_decay <= 0, "beta2_decay", beta2_decay, "be 0 or less")
        self._require((eps[0] or 0) >= 0 and eps[1] >= 0, "eps", eps, "have no negative number")
        self._require(d >= 1, "d", d, "be 1 or more")
        super().__init__(
            params,
            lr=lr,
            beta2_decay=beta2_decay,
            eps=eps,
            d=d,
            weight_decay=weight_decay,
            foreach=foreach,
            maximize=maximize,
        )

    def _new_state(self, param: Tensor, group: Group) -> State:
        if param.is_complex():
            raise RuntimeError("Adafactor: a parameter is complex; use another optimizer for it")
        if param.dim() < 2:
            return zero_state(param, "variance")
        *batch, rows, columns = param.shape
        return zero_state(param) | {
            "row_var": param.new_zeros((*batch, rows, 1)),
            "col_var": param.new_zeros((*batch, 1, columns)),
        }

    def _update(self, param: Tensor, grad: Tensor, state: State, group: Group) -> None:
        step = float(state["step"])
        least_grad, least_size = group["eps"]
        if least_grad is None:
            least_grad = wick.finfo(param.dtype).eps
        square, weight = grad * grad, step ** group["beta2_decay"]
        if param.dim() < 2:
            variance = state["variance"].lerp_(square, weight)
        else:
            rows = state["row_var"].lerp_(square.mean(-1, keepdim=True), weight)
            columns = state["col_var"].lerp_(square.mean(-2, keepdim=True), weight)
            variance = (rows * columns).div_(rows.mean(-2, keepdim=True).clamp_min_(least_grad))
        update = variance.clamp_min(least_grad**2).rsqrt_().mul_(grad)
        rate = _rms(param).clamp_min_(least_size) * min(float(group["lr"]), step**-0.5)
        shrink(param, group)
        param.addcmul_(update, rate / (_rms(update) / group["d"]).clamp_min_(1), value=-1)
