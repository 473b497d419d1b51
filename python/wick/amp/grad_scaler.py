"""Loss scaling, which keeps small gradients from vanishing in float16."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import wick
from wick import _C, Tensor

if TYPE_CHECKING:
    from wick.optim import Optimizer

__all__ = ["GradScaler"]

# Both the scale and its inverse must be normal numbers in float32.
_LARGEST_SCALE = 2.0**126
# The keys of a state dict, and their attributes.
_SAVED = {
    "scale": "_scale",
    "growth_factor": "_growth_factor",
    "backoff_factor": "_backoff_factor",
    "growth_interval": "_growth_interval",
    "_growth_tracker": "_growth_tracker",
}


class GradScaler:
    """Scales the loss up and the gradients back down, and skips the steps whose gradients overflow.

    After an overflow the scale is multiplied by `backoff_factor`, and after `growth_interval` updates without one by
    `growth_factor`. A scaler that is not enabled passes everything through.
    """

    def __init__(
        self,
        device: str = "cuda",
        init_scale: float = 2.0**16,
        growth_factor: float = 2.0,
        backoff_factor: float = 0.5,
        growth_interval: int = 2000,
        enabled: bool = True,
    ) -> None:
        if enabled and device == "cuda" and not wick.cuda.is_available():
            warnings.warn("GradScaler: there is no GPU, so it is disabled", stacklevel=2)
            enabled = False
        if enabled and not growth_factor > 1 > backoff_factor:
            raise AssertionError(
                f"GradScaler: growth_factor is {growth_factor} and backoff_factor is {backoff_factor}; "
                "make the first above 1 and the second below"
            )
        self._device = device
        self._enabled = enabled
        self._scale = float(init_scale)
        self._growth_factor = growth_factor
        self._backoff_factor = backoff_factor
        self._growth_interval = growth_interval
        self._growth_tracker = 0
        # By the ids of optimizers, since the last update: whether their gradients overflowed, and which have stepped.
        self._found_inf: dict[int, Tensor] = {}
        self._stepped: set[int] = set()

    def scale(self, outputs: Any) -> Any:
        """A tensor times the scale, or likewise each of several."""
        if not self._enabled:
            return outputs
        if isinstance(outputs, Tensor):
            # A float32 tensor, unlike a number, promotes a loss of 16 bits, which could not hold the product.
            return outputs * outputs.new_full((), self._scale, dtype=wick.float32)
        if not isinstance(outputs, Iterable) or isinstance(outputs, str):
            raise ValueError(f"GradScaler.scale: got a {type(outputs).__name__}; pass a tensor, or several")
        scaled = map(self.scale, outputs)
        return type(outputs)(scaled) if isinstance(outputs, list | tuple) else scaled

    def unscale_(self, optimizer: Optimizer) -> None:
        """Divides the optimizer's gradients by the scale. `step` does that too; call this to clip them before it."""
        if not self._enabled:
            return
        if id(optimizer) in self._found_inf:
            raise RuntimeError(
                "GradScaler.unscale_: this optimizer's gradients are unscaled already; call update first"
            )
        params = {id(param): param for group in optimizer.param_groups for param in group["params"]}
        grads = [grad for param in params.values() if (grad := param.grad) is not None]
        if any(grad.dtype == wick.float16 for grad in grads):
            raise ValueError(
                "GradScaler.unscale_: a parameter is float16, so its gradient would vanish again; "
                "keep it in float32 and use autocast"
            )
        self._found_inf[id(optimizer)] = _C.unscale_each(grads, 1 / self._scale)

    def step(self, optimizer: Optimizer, *args: Any, **kwargs: Any) -> Any:
        """Returns `optimizer.step(*args, **kwargs)` on unscaled gradients, or None if one is infinite or NaN."""
        if not self._enabled:
            return optimizer.step(*args, **kwargs)
        if "closure" in kwargs:
            raise RuntimeError(
                "GradScaler.step: a closure's gradients cannot be unscaled; compute them before the step"
            )
        if id(optimizer) in self._stepped:
            raise RuntimeError("GradScaler.step: this optimizer has taken its step already; call update first")
        if id(optimizer) not in self._found_inf:
            self.unscale_(optimizer)
        self._stepped.add(id(optimizer))
        return None if self._found_inf[id(optimizer)] else optimizer.step(*args, **kwargs)

    def update(self, new_scale: float | Tensor | None = None) -> None:
        """Adjusts the scale, or sets it. Call it once all the optimizers have stepped."""
        if not self._enabled:
            return
        if new_scale is not None:
            self._scale = float(new_scale)
        elif not self._found_inf:
            raise AssertionError("GradScaler.update: no gradients were checked since the last update; call step first")
        elif any(self._found_inf.values()):
            self._rescale(self._backoff_factor)
        elif self._growth_tracker + 1 >= self._growth_interval:
            self._rescale(self._growth_factor)
        else:
            self._growth_tracker += 1
        self._found_inf.clear()
        self._stepped.clear()

    def _rescale(self, factor: float) -> None:
        self._growth_tracker = 0
        if 1 / _LARGEST_SCALE <= self._scale * factor <= _LARGEST_SCALE:
            self._scale *= factor

    def is_enabled(self) -> bool:
        """Whether it scales at all."""
        return self._enabled

    def get_scale(self) -> float:
        """The present scale, which is 1 if the scaler is not enabled."""
        return self._scale if self._enabled else 1.0

    def get_growth_factor(self) -> float:
        """What the scale grows by."""
        return self._growth_factor

    def set_growth_factor(self, new_factor: float) -> None:
        """Sets what the scale grows by."""
        self._growth_factor = new_factor

    def get_backoff_factor(self) -> float:
        """What the scale is multiplied by after an overflow."""
        return self._backoff_factor

    def set_backoff_factor(self, new_factor: float) -> None:
        """Sets what the scale is multiplied by after an overflow."""
        self._backoff_factor = new_factor

    def get_growth_interval(self) -> int:
        """How many updates without an overflow make the scale grow."""
        return self._growth_interval

    def set_growth_interval(self, new_interval: int) -> None:
        """Sets how many updates without an overflow make the scale grow."""
        self._growth_interval = new_interval

    def state_dict(self) -> dict[str, Any]:
        """The scale, its options and its count of updates; or nothing, if the scaler is not enabled."""
        return {key: getattr(self, attribute) for key, attribute in _SAVED.items()} if self._enabled else {}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Takes over a `state_dict`, if the scaler is enabled."""
        if not self._enabled:
            return
        if not state_dict:
            raise RuntimeError(
                "GradScaler.load_state_dict: the state is empty, as a disabled scaler's is; do not load it"
            )
        vars(self).update({attribute: state_dict[key] for key, attribute in _SAVED.items()})
