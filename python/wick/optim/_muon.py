"""Muon (Jordan and others, 2024)."""

from __future__ import annotations

import math
from collections.abc import Callable

import wick
from wick import Tensor
from wick.optim._builtin import Group, PerParameterOptimizer, State, shrink
from wick.optim.optimizer import ParamsT

# For each `adjust_lr_fn`, what the rate is multiplied by, given the numbers of rows and columns.
_RATE_FACTORS: dict[str | None, Callable[..., float]] = {
    **dict.fromkeys((None, "original"), lambda rows, columns: math.sqrt(max(1, rows / columns))),
    "match_rms_adamw": lambda rows, columns: 0.2 * math.sqrt(max(rows, columns)),
    "spectral_unclamped": lambda rows, columns: math.sqrt(rows / columns),
}


def _orthogonalized(matrix: Tensor, group: Group) -> Tensor:
    """Moves the singular values toward 1, by Newton-Schulz iterations in bfloat16."""
    if matrix.size(0) > matrix.size(1):
        return _orthogonalized(matrix.T, group).T
    linear, cubic, quintic = group["ns_coefficients"]
    matrix = matrix.bfloat16()
    matrix = matrix.div(matrix.norm().clamp_min(group["eps"]))
    for _ in range(group["ns_steps"]):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix


class Muon(PerParameterOptimizer):
    """Steps each matrix along its momentum, made nearly orthogonal. Give other parameters to another optimizer."""

    def __init__(
        self,
        params: ParamsT,
        lr: float | Tensor = 1e-3,
        weight_decay: float = 0.1,
        momentum: float = 0.95,
        nesterov: bool = True,
        ns_coefficients: tuple[float, float, float] = (3.4445, -4.775, 2.0315),
        eps: float = 1e-7,
        ns_steps: int = 5,
        adjust_lr_fn: str | None = None,
    ) -> None:
        self._require(adjust_lr_fn in _RATE_FACTORS, "adjust_lr_fn", adjust_lr_fn, f"be in {list(_RATE_FACTORS)}")
        super().__init__(
            params,
            lr=lr,
            weight_decay=weight_decay,
            momentum=momentum,
            nesterov=nesterov,
            ns_coefficients=ns_coefficients,
            eps=eps,
            ns_steps=ns_steps,
            adjust_lr_fn=adjust_lr_fn,
        )
        for group in self.param_groups:
            for param in group["params"]:
                self._require(param.dim() == 2, "the shape of a parameter", list(param.shape), "have 2 dimensions")

    def _new_state(self, param: Tensor, group: Group) -> State:
        if param.is_complex():
            raise RuntimeError("Muon: a parameter is complex; use another optimizer for it")
        return {"momentum_buffer": wick.zeros_like(param)}

    def _update(self, param: Tensor, grad: Tensor, state: State, group: Group) -> None:
        mean = state["momentum_buffer"].lerp_(grad, 1 - group["momentum"])
        update = _orthogonalized(grad.lerp(mean, group["momentum"]) if group["nesterov"] else mean, group)
        shrink(param, group)
        param.sub_(update, alpha=float(group["lr"]) * _RATE_FACTORS[group["adjust_lr_fn"]](*param.shape))
