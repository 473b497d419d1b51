"""Averages of a model's weights: stochastic weight averaging (SWA), and exponential moving averages (EMA)."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from typing import Any, Literal, TypeAlias

import wick
from wick import Tensor
from wick.nn import Module
from wick.nn.modules.batchnorm import _BatchNorm
from wick.optim.lr_scheduler import LRScheduler
from wick.optim.lr_scheduler._base import per_group
from wick.optim.optimizer import Optimizer

__all__ = [
    "SWALR",
    "AveragedModel",
    "get_ema_avg_fn",
    "get_ema_multi_avg_fn",
    "get_swa_avg_fn",
    "get_swa_multi_avg_fn",
    "update_bn",
]

# Both take the average, the latest value, and how many values the average has. The second works on lists, in place.
AvgFn: TypeAlias = Callable[[Tensor, Tensor, Tensor | int], Tensor]
MultiAvgFn: TypeAlias = Callable[[Sequence[Tensor], Sequence[Tensor], Tensor | int], None]


def _moved_toward(average: Tensor, latest: Tensor, weight: float) -> Tensor:
    if average.is_floating_point() or average.is_complex():
        return average.lerp(latest, weight)
    return average + (latest - average) * weight


def _in_place(avg_fn: AvgFn) -> MultiAvgFn:
    def update(averages: Sequence[Tensor], latest: Sequence[Tensor], count: Tensor | int) -> None:
        with wick.no_grad():
            for average, value in zip(averages, latest, strict=True):
                average.copy_(avg_fn(average, value, count))

    return update


def get_ema_avg_fn(decay: float = 0.999) -> AvgFn:
    """An `avg_fn` that gives the latest value the weight `1 - decay`."""
    if not 0 <= decay <= 1:
        raise ValueError(f"get_ema_avg_fn: decay is {decay}; it must be from 0 to 1")
    return lambda average, latest, count: _moved_toward(average, latest, 1 - decay)


def get_swa_avg_fn() -> AvgFn:
    """An `avg_fn` that gives all values the same weight."""
    return lambda average, latest, count: _moved_toward(average, latest, 1 / (int(count) + 1))


def get_ema_multi_avg_fn(decay: float = 0.999) -> MultiAvgFn:
    """`get_ema_avg_fn` as a `multi_avg_fn`."""
    return _in_place(get_ema_avg_fn(decay))


def get_swa_multi_avg_fn() -> MultiAvgFn:
    """`get_swa_avg_fn` as a `multi_avg_fn`."""
    return _in_place(get_swa_avg_fn())


class AveragedModel(Module):
    """A copy of a model that holds an average of its weights. Buffers are copied or, with `use_buffers`, averaged."""

    n_averaged: Tensor

    def __init__(
        self,
        model: Module,
        device: int | str | wick.device | None = None,
        avg_fn: AvgFn | None = None,
        multi_avg_fn: MultiAvgFn | None = None,
        use_buffers: bool = False,
    ) -> None:
        super().__init__()
        if avg_fn is not None and multi_avg_fn is not None:
            raise AssertionError("AveragedModel: both avg_fn and multi_avg_fn are given; pass at most one")
        self.module = deepcopy(model) if device is None else deepcopy(model).to(device)
        self.register_buffer("n_averaged", wick.tensor(0, device=device))
        self.avg_fn = avg_fn
        self.multi_avg_fn = multi_avg_fn
        self.use_buffers = use_buffers

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        """Runs the averaged model."""
        return self.module(*args, **kwargs)

    def update_parameters(self, model: Module) -> None:
        """Adds the model's present weights to the average."""
        parameters: list[tuple[Tensor, Tensor]] = list(zip(self.module.parameters(), model.parameters(), strict=True))
        buffers = list(zip(self.module.buffers(), model.buffers(), strict=True))
        averaged, copied = (parameters + buffers, []) if self.use_buffers else (parameters, buffers)
        with wick.no_grad():
            if self.n_averaged > 0:
                update = self.multi_avg_fn or _in_place(self.avg_fn or get_swa_avg_fn())
                update([own for own, _ in averaged], [new.to(own.device) for own, new in averaged], self.n_averaged)
            else:
                copied += averaged
            for own, new in copied:
                own.copy_(new)
            self.n_averaged += 1


def update_bn(loader: Iterable[Any], model: Module, device: int | str | wick.device | None = None) -> None:
    """Computes the batch norms' statistics afresh, over a loader of inputs or of tuples that start with one."""
    momenta = {module: module.momentum for module in model.modules() if isinstance(module, _BatchNorm)}
    if not momenta:
        return
    was_training = model.training
    for norm in momenta:
        norm.reset_running_stats()
        norm.momentum = None
    try:
        model.train()
        with wick.no_grad():
            for batch in loader:
                inputs = batch[0] if isinstance(batch, list | tuple) else batch
                model(inputs if device is None else inputs.to(device))
    finally:
        for norm, momentum in momenta.items():
            norm.momentum = momentum
        model.train(was_training)


class SWALR(LRScheduler):
    """Takes each rate to `swa_lr` over `anneal_epochs`, and holds it there."""

    def __init__(
        self,
        optimizer: Optimizer,
        swa_lr: float | Sequence[float],
        anneal_epochs: int = 10,
        anneal_strategy: Literal["cos", "linear"] = "cos",
        last_epoch: int = -1,
    ) -> None:
        self._require(anneal_strategy in ("cos", "linear"), "anneal_strategy", anneal_strategy, "be 'cos' or 'linear'")
        self._require(
            isinstance(anneal_epochs, int) and anneal_epochs >= 0, "anneal_epochs", anneal_epochs, "be a count"
        )
        for group, rate in zip(optimizer.param_groups, per_group(optimizer, "swa_lr", swa_lr), strict=True):
            group["swa_lr"] = rate
        self._anneal_strategy = anneal_strategy
        self.anneal_epochs = anneal_epochs
        super().__init__(optimizer, last_epoch)

    def _remaining(self, step: int) -> float:
        """How much of the way to `swa_lr` is left after that many steps."""
        progress = min(max(step / self.anneal_epochs, 0), 1) if self.anneal_epochs else 1
        return 1 - progress if self._anneal_strategy == "linear" else (1 + math.cos(math.pi * progress)) / 2

    def get_lr(self) -> list[Any]:
        step = self._step_count - 1
        before = self._remaining(step - 1)
        factor = self._remaining(step) / before if before else 0
        return [group["swa_lr"] + (group["lr"] - group["swa_lr"]) * factor for group in self.optimizer.param_groups]
