"""Schedulers that multiply the rates by a function of the epoch."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from wick.optim.lr_scheduler._base import LRScheduler, attributes_of, per_group
from wick.optim.optimizer import Optimizer

Factor: TypeAlias = Callable[[int], float]


class _WithLambdas(LRScheduler):
    def __init__(self, optimizer: Optimizer, lr_lambda: Factor | Sequence[Factor], last_epoch: int = -1) -> None:
        self._attach(optimizer)
        self.lr_lambdas: list[Factor] = per_group(optimizer, "lr_lambda", lr_lambda)
        for function in self.lr_lambdas:
            if not callable(function):
                raise TypeError(f"{type(self).__name__}: lr_lambda is {function!r}; pass a function of the epoch")
        super().__init__(optimizer, last_epoch)

    def _scaled(self, rates: list[Any]) -> list[Any]:
        return [rate * factor(self.last_epoch) for rate, factor in zip(rates, self.lr_lambdas, strict=False)]

    def state_dict(self) -> dict[str, Any]:
        """The state. Of a callable object it has the attributes, and of a function nothing."""
        return super().state_dict() | {"lr_lambdas": [attributes_of(function) for function in self.lr_lambdas]}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        for function, attributes in zip(self.lr_lambdas, state_dict["lr_lambdas"], strict=True):
            if attributes:
                vars(function).update(attributes)
        super().load_state_dict(state_dict | {"lr_lambdas": self.lr_lambdas})


class LambdaLR(_WithLambdas):
    """Sets each rate to the initial one times `lr_lambda(epoch)`."""

    def get_lr(self) -> list[Any]:
        return self._scaled(self.base_lrs)


class MultiplicativeLR(_WithLambdas):
    """Multiplies each rate by `lr_lambda(epoch)` at every step."""

    def get_lr(self) -> list[Any]:
        rates = self._values_of("lr")
        return rates if self._is_initial else self._scaled(rates)


class _Chainable(LRScheduler):
    """Works from the present rates, so that several schedulers can share an optimizer."""

    def _factor(self, epoch: int) -> float:
        """The rate at that epoch, over the initial rate."""
        raise NotImplementedError

    def _change(self, epoch: int) -> float:
        """The rate at that epoch, over the rate before it."""
        if epoch == 0:
            return self._factor(0)
        before = self._factor(epoch - 1)
        return 1 if self._is_initial or before == 0 else self._factor(epoch) / before

    def get_lr(self) -> list[Any]:
        change = self._change(self.last_epoch)
        return [group["lr"] * change for group in self.optimizer.param_groups]

    def _get_closed_form_lr(self) -> list[Any]:
        return [rate * self._factor(self.last_epoch) for rate in self.base_lrs]


class StepLR(_Chainable):
    """Multiplies the rates by `gamma` every `step_size` epochs."""

    def __init__(self, optimizer: Optimizer, step_size: int, gamma: float = 0.1, last_epoch: int = -1) -> None:
        self.step_size = step_size
        self.gamma = gamma
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        return self.gamma ** (epoch // self.step_size)

    def _change(self, epoch: int) -> float:
        return self.gamma if epoch != 0 and epoch % self.step_size == 0 else 1


class MultiStepLR(_Chainable):
    """Multiplies the rates by `gamma` at each of the milestones."""

    def __init__(
        self, optimizer: Optimizer, milestones: Iterable[int], gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        self.milestones = Counter(milestones)
        self.gamma = gamma
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        return self.gamma ** sum(milestone <= epoch for milestone in self.milestones.elements())

    def _change(self, epoch: int) -> float:
        return self.gamma ** self.milestones.get(epoch, 0)


class ExponentialLR(_Chainable):
    """Multiplies the rates by `gamma` every epoch."""

    def __init__(self, optimizer: Optimizer, gamma: float, last_epoch: int = -1) -> None:
        self.gamma = gamma
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        return self.gamma**epoch

    def _change(self, epoch: int) -> float:
        return 1 if self._is_initial else self.gamma


class ConstantLR(_Chainable):
    """Scales the rates by `factor` for the first `total_iters` epochs."""

    def __init__(
        self, optimizer: Optimizer, factor: float = 1.0 / 3, total_iters: int = 5, last_epoch: int = -1
    ) -> None:
        self._require(0 <= factor <= 1, "factor", factor, "be from 0 to 1")
        self.factor = factor
        self.total_iters = total_iters
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        return self.factor if epoch < self.total_iters else 1

    def _change(self, epoch: int) -> float:
        if epoch == 0:
            return self.factor
        return 1 / self.factor if epoch == self.total_iters else 1


class LinearLR(_Chainable):
    """Scales the rates by a factor that goes from `start_factor` to `end_factor` over `total_iters` epochs."""

    def __init__(
        self,
        optimizer: Optimizer,
        start_factor: float = 1.0 / 3,
        end_factor: float = 1.0,
        total_iters: int = 5,
        last_epoch: int = -1,
    ) -> None:
        self._require(0 < start_factor <= 1, "start_factor", start_factor, "be above 0 and at most 1")
        self._require(0 <= end_factor <= 1, "end_factor", end_factor, "be from 0 to 1")
        self.start_factor = start_factor
        self.end_factor = end_factor
        self.total_iters = total_iters
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        progress = _progress(epoch, self.total_iters)
        return self.start_factor * (1 - progress) + self.end_factor * progress


class PolynomialLR(_Chainable):
    """Takes the rates to 0 over `total_iters` epochs, along the remaining fraction to the given `power`."""

    def __init__(self, optimizer: Optimizer, total_iters: int = 5, power: float = 1.0, last_epoch: int = -1) -> None:
        self.total_iters = total_iters
        self.power = power
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        return float((1 - _progress(epoch, self.total_iters)) ** self.power)


def _progress(epoch: int, total: int) -> float:
    return min(epoch / total, 1) if total else 0
