"""What Wick's own optimizers share."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, ClassVar, TypeAlias

import wick
from wick import Tensor
from wick.functional import _as_reals
from wick.optim.optimizer import Optimizer, ParamsT

Group: TypeAlias = dict[str, Any]
State: TypeAlias = dict[str, Any]

_NOT_NEGATIVE = (
    "lr",
    "eps",
    "weight_decay",
    "momentum",
    "alpha",
    "rho",
    "lr_decay",
    "momentum_decay",
    "initial_accumulator_value",
)
# The entries of a state that are one number. They stay on the CPU, in float32 at least.
_SCALARS = ("step", "mu_product", "eta", "mu")


def scalar(value: float) -> Tensor:
    """A number as a state holds it."""
    is_double = wick.get_default_dtype() == wick.float64
    return wick.tensor(value, dtype=wick.float64 if is_double else wick.float32, device="cpu")


def with_decay(grad: Tensor, param: Tensor, group: Group) -> Tensor:
    """The gradient with that of the weight decay added. If the decay is decoupled, it shrinks `param` instead."""
    if group["weight_decay"] == 0:
        return grad
    if group.get("decoupled_weight_decay"):
        shrink(param, group)
        return grad
    return grad.add(param, alpha=group["weight_decay"])


def shrink(param: Tensor, group: Group) -> None:
    """Applies decoupled weight decay."""
    param.mul_(1 - float(group["lr"]) * group["weight_decay"])


class BuiltinOptimizer(Optimizer):
    """Checks the usual options, and steps each group in turn.

    `foreach`, `fused` and `capturable` choose among PyTorch's implementations. They are kept, and change nothing.
    """

    def __init__(self, params: ParamsT, **defaults: Any) -> None:
        self._check_defaults(defaults)
        super().__init__(params, defaults)

    def _check_defaults(self, defaults: dict[str, Any]) -> None:
        for option in _NOT_NEGATIVE:
            value = defaults.get(option)
            if isinstance(value, Tensor):
                self._require(value.numel() == 1, option, value, "have one element")
            if value is not None and not isinstance(value, tuple | list):
                self._require(value >= 0, option, value, "be 0 or more")
        if (betas := defaults.get("betas")) is not None:
            self._require(
                len(betas) == 2 and all(0 <= beta < 1 for beta in betas), "betas", betas, "be two numbers in [0, 1)"
            )
        if defaults.get("differentiable"):
            raise NotImplementedError(
                f"{type(self).__name__}: Wick cannot differentiate a step; write the update in tensor operations"
            )

    def _require(self, holds: Any, option: str, value: object, demand: str) -> None:
        if not holds:
            raise ValueError(f"{type(self).__name__}: {option} is {value!r}; it must {demand}")

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        # Older checkpoints lack some options, and hold plain numbers.
        for group in self.param_groups:
            for option in self.defaults.keys() - group.keys() - {"differentiable"}:
                group[option] = self.defaults[option]
            for kept in (self.state.get(param, {}) for param in group["params"]):
                kept.update({key: scalar(kept[key]) for key in _SCALARS if isinstance(kept.get(key), int | float)})

    def _fitted_tensor(self, tensor: Tensor, param: Tensor, key: Hashable) -> Tensor:
        return tensor.cpu() if key in _SCALARS else tensor.to(param.device, self._state_dtype(param))

    def _state_dtype(self, param: Tensor) -> wick.dtype:
        return param.dtype

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Updates the parameters that have gradients. A closure runs first, and its result is returned."""
        loss = None
        if closure is not None:
            with wick.enable_grad():
                loss = closure()
        for group in self.param_groups:
            self._step_group(group)
        return loss

    def _step_group(self, group: Group) -> None:
        raise NotImplementedError


class FusedOptimizer(BuiltinOptimizer):
    """An optimizer that updates a whole group in one call of the library. Its state has at least 32 bits."""

    _fused_step: ClassVar[Callable[[Group, Any], None]]

    def _state_dtype(self, param: Tensor) -> wick.dtype:
        return wick.promote_types(param.dtype, wick.float32)

    def _step_group(self, group: Group) -> None:
        type(self)._fused_step(group, self.state)


class PerParameterOptimizer(BuiltinOptimizer):
    """An optimizer whose update is written in tensor operations. Each part of a complex number is a parameter."""

    def _new_state(self, param: Tensor, group: Group) -> State:
        raise NotImplementedError

    def _update(self, param: Tensor, grad: Tensor, state: State, group: Group) -> None:
        """Updates a real parameter and its state's tensors in place. "step" counts this step already."""
        raise NotImplementedError

    def _step_group(self, group: Group) -> None:
        with wick.no_grad():
            for param in group["params"]:
                if (grad := param.grad) is None:
                    continue
                state = self.state[param]
                if not state:
                    state.update(self._new_state(param, group))
                if "step" in state:
                    state["step"] += 1
                if param.is_complex():
                    param, grad = _as_reals(param), _as_reals(grad.resolve_conj())
                    state = {key: _as_reals(value) for key, value in state.items()}
                self._update(param, -grad if group.get("maximize") else grad, state, group)


def zero_state(param: Tensor, *keys: str) -> State:
    """A count of steps, and zeros of the parameter's shape under each key."""
    return {"step": scalar(0)} | {key: wick.zeros_like(param) for key in keys}
