"""Resilient backpropagation (Riedmiller and Braun, 1993)."""

from __future__ import annotations

import wick
from wick import Tensor
from wick.functional import _as_reals
from wick.optim._builtin import Group, PerParameterOptimizer, State, zero_state
from wick.optim.optimizer import ParamsT


class Rprop(PerParameterOptimizer):
    """Follows the gradient's sign, with a step for each element that grows while that sign holds."""

    def __init__(
        self,
        params: ParamsT,
        lr: float | Tensor = 1e-2,
        etas: tuple[float, float] = (0.5, 1.2),
        step_sizes: tuple[float, float] = (1e-6, 50),
        *,
        capturable: bool = False,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        self._require(0 < etas[0] < 1 < etas[1], "etas", etas, "be a number in (0, 1) and one above 1")
        super().__init__(
            params,
            lr=lr,
            etas=etas,
            step_sizes=step_sizes,
            foreach=foreach,
            maximize=maximize,
            differentiable=differentiable,
            capturable=capturable,
        )

    def _new_state(self, param: Tensor, group: Group) -> State:
        state = zero_state(param, "prev", "step_size")
        _as_reals(state["step_size"]).fill_(float(group["lr"]))
        return state

    def _update(self, param: Tensor, grad: Tensor, state: State, group: Group) -> None:
        decrease, increase = group["etas"]
        agreement = grad * state["prev"]
        has_turned = agreement < 0
        factor = wick.ones_like(grad).masked_fill_(agreement > 0, increase).masked_fill_(has_turned, decrease)
        step_size = state["step_size"].mul_(factor).clamp_(*group["step_sizes"])
        direction = state["prev"].copy_(grad).masked_fill_(has_turned, 0).sign()
        param.addcmul_(direction, step_size, value=-1)
