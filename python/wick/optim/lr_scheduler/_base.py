"""The base class of schedulers."""

from __future__ import annotations

import types
import warnings
from collections.abc import Iterable
from typing import Any

from wick import Tensor
from wick.optim.optimizer import Optimizer


def per_group(optimizer: Optimizer, name: str, value: Any) -> list[Any]:
    """One value for each parameter group, from a list of them or from one for all."""
    count = len(optimizer.param_groups)
    if not isinstance(value, list | tuple):
        return [_snapshot(value) for _ in range(count)]
    if len(value) != count:
        raise ValueError(
            f"{name}: there are {len(value)} values for {count} parameter groups; pass one, or one for each"
        )
    return [_snapshot(each) for each in value]


def attributes_of(function: object) -> dict[str, Any] | None:
    """What a state dict keeps of a callable: an object's attributes, and nothing of a function."""
    if isinstance(function, types.FunctionType | types.MethodType) or not hasattr(function, "__dict__"):
        return None
    return vars(function).copy()


def _snapshot(value: Any) -> Any:
    return value.clone() if isinstance(value, Tensor) else value


class LRScheduler:
    """Sets an optimizer's rates at each `step`. A subclass defines `get_lr`.

    To resume, pass the last epoch that was finished, with an optimizer whose groups have an "initial_lr".
    """

    _get_lr_called_within_step = False
    _is_initial = False

    def __init__(self, optimizer: Optimizer, last_epoch: int = -1) -> None:
        self._attach(optimizer)
        for index, group in enumerate(optimizer.param_groups):
            if last_epoch == -1:
                group.setdefault("initial_lr", _snapshot(group["lr"]))
            elif "initial_lr" not in group:
                raise KeyError(
                    f"{type(self).__name__}: group {index} has no 'initial_lr'; to resume, load the optimizer first"
                )
        self.base_lrs = self._values_of("initial_lr")
        self.last_epoch = last_epoch
        self._initial_step()

    def get_lr(self) -> list[Any]:
        """Computes each group's rate for `last_epoch`. This is for `step`; to read the rates, use `get_last_lr`."""
        raise NotImplementedError(f"{type(self).__name__}: there is no get_lr method; define one")

    def get_last_lr(self) -> list[Any]:
        """The rates that were set last, one for each group."""
        return self._last_lr

    def step(self, epoch: Any = None) -> None:
        """Goes on to the next epoch, or to the given one. Call it after the optimizer's step."""
        if self._step_count == 1 and not getattr(self.optimizer, "_opt_called", True):
            warnings.warn(
                f"{type(self).__name__}: its step came before the optimizer's, which skips the first rate; swap them",
                stacklevel=2,
            )
        self._step_count += 1
        self._update_lr(epoch)

    def state_dict(self) -> dict[str, Any]:
        """All the attributes but the optimizer."""
        return {key: value for key, value in vars(self).items() if key != "optimizer"}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Takes over a `state_dict`. The present rates are in the optimizer's state, so load that too."""
        vars(self).update(state_dict)

    def _attach(self, optimizer: Optimizer) -> None:
        if not isinstance(optimizer, Optimizer):
            raise TypeError(f"{type(self).__name__}: the optimizer is a {type(optimizer).__name__}; pass an Optimizer")
        self.optimizer = optimizer

    def _require(self, holds: Any, option: str, value: object, demand: str) -> None:
        if not holds:
            raise ValueError(f"{type(self).__name__}: {option} is {value!r}; it must {demand}")

    def _initial_step(self) -> None:
        self._step_count = 0
        self._is_initial = True
        try:
            self.step()
        finally:
            self._is_initial = False

    def _update_lr(self, epoch: Any = None) -> None:
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        compute = self.get_lr if epoch is None else getattr(self, "_get_closed_form_lr", self.get_lr)
        self._get_lr_called_within_step = True
        try:
            self._set_rates(compute())
        finally:
            self._get_lr_called_within_step = False

    def _set_rates(self, rates: Iterable[Any]) -> None:
        # A group that was added after the scheduler may have no rate here. It then keeps its own.
        for group, rate in zip(self.optimizer.param_groups, rates, strict=False):
            if isinstance(group["lr"], Tensor):
                group["lr"].fill_(float(rate))
            else:
                group["lr"] = rate
        self._last_lr = self._values_of("lr")

    def _values_of(self, option: str) -> list[Any]:
        return [_snapshot(group[option]) for group in self.optimizer.param_groups]


class _LRScheduler(LRScheduler):
    """The older name of `LRScheduler`."""
