"""Limited-memory BFGS (Liu and Nocedal, 1989)."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

import wick
from wick import _C, Tensor
from wick.optim._builtin import BuiltinOptimizer, Group
from wick.optim.optimizer import ParamsT


class LBFGS(BuiltinOptimizer):
    """A quasi-Newton method for one group of parameters, on one device. A step makes up to `max_iter` iterations.

    `line_search_fn` is "strong_wolfe", or None for steps of the length `lr`.
    """

    def __init__(
        self,
        params: ParamsT,
        lr: float | Tensor = 1,
        max_iter: int = 20,
        max_eval: int | None = None,
        tolerance_grad: float = 1e-7,
        tolerance_change: float = 1e-9,
        history_size: int = 100,
        line_search_fn: str | None = None,
        *,
        maximize: bool = False,
    ) -> None:
        if max_eval is None:
            max_eval = max_iter * 5 // 4
        super().__init__(
            params,
            lr=lr,
            max_iter=max_iter,
            max_eval=max_eval,
            tolerance_grad=tolerance_grad,
            tolerance_change=tolerance_change,
            history_size=history_size,
            line_search_fn=line_search_fn,
            maximize=maximize,
        )
        self._the_group()

    def _the_group(self) -> Group:
        self._require(len(self.param_groups) == 1, "the number of parameter groups", len(self.param_groups), "be 1")
        return self.param_groups[0]

    def _fitted_tensor(self, tensor: Tensor, param: Tensor, key: Hashable) -> Tensor:
        # The state spans all the parameters, and the library converts it to their common dtype.
        return tensor.to(param.device)

    def step(self, closure: Callable[[], Any]) -> Any:  # type: ignore[override]
        """Calls the closure many times, for the loss and its gradients, and returns the first loss."""
        group = self._the_group()
        first_loss = None
        negated: list[Tensor] = []

        def flip_signs() -> None:
            with wick.no_grad():
                for grad in negated:
                    grad.neg_()

        def objective() -> float:
            nonlocal first_loss
            flip_signs()
            negated.clear()
            loss = closure()
            if first_loss is None:
                first_loss = loss
            value = float(loss.detach() if isinstance(loss, Tensor) else loss)
            if not group["maximize"]:
                return value
            # The library minimises. The program gets its own gradients back before it runs again.
            negated.extend(param.grad for param in group["params"] if param.grad is not None)
            flip_signs()
            return -value

        try:
            _C.step_lbfgs(group, self.state[group["params"][0]], objective)
        finally:
            flip_signs()
        return first_loss
